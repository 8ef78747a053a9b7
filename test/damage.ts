import fc from "fast-check";

/** `PROPERTY_SEED` tries other inputs than the suite's. */
export function seededRuns(numRuns: number) {
  return { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns, endOnFailure: true };
}

const ODD_NUMBERS = "0 -0 -1 0.5 1e-320 1e21 1e308 1e999 -1e999 2147483647 2147483648 9007199254740993".split(
  " ",
);
const ODD_TIMES = [
  ...["0000-00-00T00:00:00Z", "0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "1970-01-01T00:00:00Z"],
  ...["2026-02-30T12:00:00Z", "2016-12-31T23:59:60Z", "2026-03-01T24:00:00+23:59", "01/02/2026"],
  ...[
    "2255-06-05T23:47:34Z",
    "9999-12-31T23:59:59Z",
    "+275760-09-13T00:00:00Z",
    "Fri, 31 Dec 9999 23:59:59 GMT",
  ],
  ...["P99Y", "PT0S", "0 0 30 2 *"],
];
const ODD_WORDS = [
  ...["", " ", "\0", "a\0b", "\ud800", "a\udc00", "\ufeff", "\u202e", "\x1b[2J", "\r\n", "İß", "😀"],
  ...[
    "__proto__",
    "constructor",
    "toString",
    "null",
    "NaN",
    "Infinity",
    "$&",
    "%",
    "\\",
    "'",
    '"',
    "(",
    "{0}",
  ],
  ...["..", "../..", "/", "&#0;", "&#xD800;", "&nbsp;", "<![CDATA[", "*a", "&a [*a]", "!!binary a", "---"],
  ...["x".repeat(256), "語".repeat(256), "😀".repeat(300), "é ".repeat(9_000), "token=abcd ".repeat(23)],
];

export const oddText = fc.oneof(
  { arbitrary: fc.constantFrom(...ODD_WORDS, ...ODD_TIMES, ...ODD_NUMBERS), weight: 9 },
  fc.string({ unit: "binary" }),
);

/** As text, since no value is written as `1e999`, or with `__proto__` for its own key. */
const oddJson = fc.oneof(
  { arbitrary: oddText.map((text) => JSON.stringify(text)), weight: 5 },
  { arbitrary: fc.constantFrom(...ODD_NUMBERS), weight: 2 },
  fc.constantFrom("null", "true", "[]", "{}", "[null]", "[[]]", '{"__proto__":{"a":1}}', '{"toString":1}'),
  fc.json({ maxDepth: 2 }),
);

const JSON_VALUES = /(?<=[:,[]\s*)(?:"(?:[^"\\]|\\.)*"|[\w.-]+|\[[^[\]{}]*\]|\{[^[\]{}]*\})(?=\s*[,\]}])/g;
const JSON_KEYS = /"\w+"(?=:)/g;
const TEXT_VALUES = /(?<==")[^"]*|(?<=: |- |# |\| ).+|(?<=>)[^<\n]+/g;
const WORDS = /[\w.-]+/g;

function replacing(text: string, parts: RegExp, by: fc.Arbitrary<string>) {
  const found = [...text.matchAll(parts)];
  if (found.length === 0) return by;
  return fc
    .tuple(fc.noBias(fc.constantFrom(...found)), by)
    .map(([{ index, 0: old }, odd]) => text.slice(0, index) + odd + text.slice(index + old.length));
}

/** The JSON with one odd value or key. It is still JSON. */
export function damagedJson(json: string) {
  const keys = oddText.map((key) => JSON.stringify(key));
  return fc.oneof(
    { arbitrary: replacing(json, JSON_VALUES, oddJson), weight: 8 },
    replacing(json, JSON_KEYS, keys),
  );
}

/** The JSON with odd text in one of these fields. */
export function damagedFields(json: string, fields: string[]) {
  const values = new RegExp(`(?<="(?:${fields.join("|")})":)"(?:[^"\\\\]|\\\\.)*"`, "g");
  return replacing(
    json,
    values,
    oddText.map((text) => JSON.stringify(text)),
  );
}

/** Mostly the file with one odd part, which gets past the parser. Else it is cut, spliced or replaced by noise. */
export function damagedFile(text: string): fc.Arbitrary<string | Uint8Array> {
  const place = fc.noBias(fc.nat(text.length));
  return fc.oneof(
    { arbitrary: /^[[{]/.test(text) ? damagedJson(text) : replacing(text, TEXT_VALUES, oddText), weight: 12 },
    { arbitrary: replacing(text, WORDS, oddText), weight: 3 },
    fc.tuple(place, place).map(([end, start]) => text.slice(0, end) + text.slice(start)),
    place.map((end) => text.slice(0, end)),
    fc.uint8Array(),
    oddJson,
  );
}
