const MASK = "[masked]";

// Every repeat is bounded or starts at a fixed prefix, so hostile text costs linear time.
// V8 takes stack for each character that `x{8,}` matches, and none for `x{8}x*`.
const PATTERNS: readonly [RegExp, string][] = [
  [/-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{1,40}-----|$)/g, MASK],
  [/\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|ewb_|whsec_)[\w+/=-]{20}[\w+/=-]*/g, MASK],
  [/(?<![\w-])(?:sk-(?=[\w-]{0,80}\w{16})|[rs]k_(?:live|test)_|AIza)[\w-]{20}[\w-]*/g, MASK],
  [/\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g, MASK],
  [/(?<![\w-])eyJ[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]*/g, MASK],
  [/\b(Authorization["']?: ?["']?(?:Bearer|Basic|token)) [\w.~+/=-]{8}[\w.~+/=-]*/gi, `$1 ${MASK}`],
  // Outside a header, a plain word after it is prose.
  [/\b([Bb]earer|BEARER) (?![A-Z]?[a-z-]{1,24}\.?(?![\w.~+/=-]))[\w.~+/=-]{12}[\w.~+/=-]*/g, `$1 ${MASK}`],
  [/:\/\/[^\s/@:]{0,256}(?::[^\s/]{1,256})?@/g, `://${MASK}@`],
  [
    /((?:password|passwd|secret|token|(?:api|access|private|secret)[_-]?key|[?&]sig(?:nature)?)(?:["']? ?= ?|["']: ?|: ?(?=["']|[^\s]{0,40}\d)))(?:"[^"\n]{4,512}"|'[^'\n]{4,512}'|[^\s"'&,;]{4}[^\s"'&,;]*)/gi,
    `$1${MASK}`,
  ],
  [/(?<![\w.~-])\/(?:home|Users)\/[^\s/"':]+|(?<![\w.~-])\/root(?![\w.-])/g, "~"],
  [/\b[A-Z]:[\\/]{1,2}Users[\\/]{1,2}[^\s\\/"':]+/gi, "~"],
];

const SUSPECT = new RegExp(PATTERNS.map(([pattern]) => pattern.source).join("|"), "i");

/** Takes well-known kinds of secret, and home directories, out of text that is about to be kept for good. */
export function mask(text: string): string {
  if (!SUSPECT.test(text)) return text;
  return PATTERNS.reduce((masked, [pattern, replacement]) => masked.replace(pattern, replacement), text);
}

/** Masks every string inside a JSON value. */
export function maskAll<Value>(value: Value): Value {
  if (typeof value === "string") return mask(value) as Value;
  if (Array.isArray(value)) return value.map(maskAll) as Value;
  if (value === null || typeof value !== "object") return value;
  const masked = { ...value };
  for (const key in masked) masked[key] = maskAll(masked[key]);
  return masked;
}
