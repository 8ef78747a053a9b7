import { decodeBuffer } from "encoding-sniffer";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { type SourceFile, unreadable } from "@/server/integrations/formats/reading";
import {
  type Case,
  countCase,
  hasFailed,
  isTroubled,
  type Report,
  toReport,
} from "@/server/integrations/formats/tests/report";
import { HOUR, type Micros, micros, parseTime } from "@/server/lib/time";

type Result = { tag: string; type: string; message: string; body: string };
type OpenCase = { tag: SaxesTagPlain; depth: number; results: Result[] };

const SUITES = new Set(["testsuites", "testsuite"]);
const RESULTS = new Set(["error", "failure", "skipped", "flakyFailure", "flakyError"]);
// What the attributes `status` and `result` say of a case that has no result inside it. Any other word is a skip.
const STATED = new Map<string, Case["status"]>([
  ...["", "run", "completed", "passed", "pass", "success", "ok"].map((word) => [word, "passed"] as const),
  ...["failed", "fail", "failure"].map((word) => [word, "failed"] as const),
  ...["error", "errored"].map((word) => [word, "error"] as const),
]);
const CHARACTER_REFERENCE = /&#(x[\da-f]+|\d+);/gi;
// What a crash leaves of a disk's block, where any number of cases may have stood.
const LOST_BLOCK = "\0".repeat(512);
const DAMAGED = "the file has NUL characters in place of its XML, so it is damaged. Write the report again.";
const RUNNER_TITLE = /^(?:pytest|Mocha Tests)$/;
// How pytest writes a colour code.
const SPELLED_COLOUR = /#x1B\[[\d;]*m/g;
const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
const LOAD_FAILURE =
  /^(?:collection failure|\(unhandled error\)|\[(?:build|setup) failed\])$|Test suite failed to run/;
const DEPTH_MAX = 256;
const WESTMOST_ZONE = 12 * HOUR;
// Tools that want repeatable output write year 1 or 1970.
const PLACEHOLDERS_END = micros("2000-01-01T00:00:00Z");

/** By the byte order mark, then the declaration, as XML has it. */
export function xmlText(bytes: Uint8Array): string {
  return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
    defaultEncoding: "utf-8",
  });
}

/**
 * Counts the cases themselves, because the totals in the headers are often wrong. An import needs only
 * the troubled cases. A run keeps them all, and lets a `todo` fail, as its runner does.
 */
export function parseReport({ path, bytes }: SourceFile, use: "import" | "run" = "import"): Report {
  const text = mendXml(xmlText(bytes));
  const report = toReport([]);
  const { counts } = report;
  // Test output often holds colour codes, which XML 1.0 forbids even as references.
  const parser = new SaxesParser({ xmlns: false, defaultXMLVersion: "1.1", forceXMLVersion: true });
  const open: SaxesTagPlain[] = [];
  const cases: OpenCase[] = [];
  const claimed = { byRoot: Number.NaN, bySuites: 0, failures: false, unlisted: false };
  let testsBeforeSuite = 0;
  let result: Result | undefined;

  const refuse = (complaint: string): never => {
    throw unreadable(path, complaint, parser.line);
  };
  const onText = (part: string): void => {
    if (result) result.body += part;
    else if (part.includes("\0") && SUITES.has(open.at(-1)?.name ?? "")) refuse(DAMAGED);
  };

  parser.on("error", ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, "");
    // A raw colour code or a NUL in a test's output changes no result.
    if (cause === "disallowed character") return;
    refuse(`the XML is malformed or cut off (${cause}). Let the tests finish, and write the report again.`);
  });
  parser.on("doctype", (doctype) => {
    if (doctype.includes("<!ENTITY")) refuse("XML entities from a DTD are refused. Remove the DOCTYPE.");
  });
  parser.on("text", onText);
  parser.on("cdata", onText);

  parser.on("opentag", (tag) => {
    const { name, attributes } = tag;
    if (open.length === 0 && !SUITES.has(name)) {
      refuse(`not a JUnit report: its root is <${name.slice(0, 60)}>, not <testsuites> or <testsuite>.`);
    }
    if (open.length >= DEPTH_MAX) refuse(`the XML nests deeper than the limit of ${DEPTH_MAX}.`);

    const current = cases.at(-1);
    if (name === "testcase") {
      cases.push({ tag, depth: open.length, results: [] });
    } else if (SUITES.has(name)) {
      if (open.length === 0) claimed.byRoot = Number.parseInt(attributes.tests ?? "", 10);
      if (open.length === 1) claimed.bySuites += Number.parseInt(attributes.tests ?? "", 10);
      if (open.length === 1) testsBeforeSuite = counts.tests;
      claimed.failures ||= Number(attributes.failures) > 0 || Number(attributes.errors) > 0;
      const began = latestReading(attributes.timestamp ?? "");
      if (began !== null) report.ranBy = Math.max(report.ranBy ?? 0, began);
    } else if (current?.depth === open.length - 1 && RESULTS.has(name)) {
      result = { tag: name, type: attributes.type ?? "", message: attributes.message ?? "", body: "" };
      current.results.push(result);
    } else if (open.at(-1)?.name === "testsuite" && (name === "error" || name === "failure")) {
      report.suiteErrors++;
    }
    open.push(tag);
  });

  parser.on("closetag", ({ name, attributes }) => {
    open.pop();
    if (open.length === 1 && SUITES.has(name))
      claimed.unlisted ||= Number(attributes.tests) > counts.tests - testsBeforeSuite;
    if (name === result?.tag) result = undefined;
    const finished = name === "testcase" ? cases.pop() : undefined;
    if (!finished) return;
    const isTodo = use === "run" && finished.results.some(({ type }) => type === "todo");
    const each = toCase(finished, isTodo ? "skipped" : readStatus(finished), open);
    countCase(counts, each.status);
    if (use === "run" || isTroubled(each)) report.cases.push(each);
    const seconds = parseSeconds(attributes.time ?? "");
    if (seconds !== null) report.durationMs = (report.durationMs ?? 0) + seconds * 1000;
  });

  parser.write(text).close();
  // A failure may print as many NULs as it likes, since what they could hide would leave the report a failure.
  if (counts.failed + counts.errors === 0 && text.includes(LOST_BLOCK)) throw unreadable(path, DAMAGED);

  const total = Number.isNaN(claimed.byRoot) ? claimed.bySuites : claimed.byRoot;
  // One suite without a count leaves no total, and the others then speak for themselves.
  const unlisted = Number.isNaN(total) ? claimed.unlisted : total > counts.tests;
  report.hidesFailures = claimed.failures && unlisted && counts.flaky === 0;
  if (total > 0 && total !== counts.tests) {
    report.warnings.push(
      `${path}: its header says ${total} tests, but it lists ${counts.tests}. Counted those.`,
    );
  }
  return report;
}

/** Puts right what runners write and XML forbids: an empty line before the declaration, and `&#0;` and its like. */
function mendXml(text: string): string {
  return text.replace(/^(\s+)(<\?xml[^>]*>)/, "$2$1").replace(CHARACTER_REFERENCE, (reference, digits) => {
    const code = Number(`0${digits}`);
    const isForbidden =
      code === 0 || (code >= 0xd800 && code <= 0xdfff) || code === 0xfffe || code === 0xffff;
    return isForbidden ? "\uFFFD" : reference;
  });
}

function toCase({ tag, results }: OpenCase, status: Case["status"], open: SaxesTagPlain[]): Case {
  const { name, classname, file } = tag.attributes;
  const suites = open.filter((each) => each.name === "testsuite").map(({ attributes }) => attributes.name);
  const groups = suites
    .filter((title = "") => title !== classname && title !== file && !RUNNER_TITLE.test(title))
    .join(" › ");
  const each: Case = {
    name: name || "(unnamed)",
    suite: classname || suites.at(-1) || "",
    groups: groups || undefined,
    file,
    status,
  };
  if (!isTroubled(each)) return each;
  const told = results
    .filter(({ tag }) => tag !== "skipped")
    .map(({ message, body }) => ({
      message: message.replace(SPELLED_COLOUR, ""),
      body: body.replace(SPELLED_COLOUR, ""),
    }));
  const message = told.map(({ message, body }) => message.trim() || body.trim()).find(Boolean) ?? "";
  // Node drops the line breaks of a message.
  const squeezed = (text: string): string => text.replaceAll("\n", "");
  const output = told
    .map(({ message, body }) =>
      (squeezed(body).includes(squeezed(message)) ? body : `${message}\n${body}`).trim(),
    )
    .join("\n");
  return { ...each, message, output, unloaded: hasFailed(each) && standsForFile(each, message) };
}

/** Runners invent one case for a file that does not load. */
function standsForFile({ name, suite }: Case, message: string): boolean {
  if (SCRIPT_FILE.test(name)) return name === suite || message === "test failed";
  return LOAD_FAILURE.test(name) || LOAD_FAILURE.test(message);
}

function readStatus({ tag, results }: OpenCase): Case["status"] {
  const has = (name: string): boolean => results.some((result) => result.tag === name);
  if (has("error")) return "error";
  if (has("failure")) return "failed";
  if (has("skipped")) return "skipped";
  const stated = [tag.attributes.status, tag.attributes.result]
    .map((word = "") => STATED.get(word.trim().toLowerCase()) ?? "skipped")
    .find((status) => status !== "passed");
  if (stated) return stated;
  return has("flakyFailure") || has("flakyError") ? "flaky" : "passed";
}

/** Beside a dot, commas group thousands. Alone, a comma is the decimal mark. */
function parseSeconds(text: string): number | null {
  const seconds = Number(text.includes(".") ? text.replaceAll(",", "") : text.replace(",", "."));
  return text.trim() && seconds >= 0 && seconds < 1e7 ? seconds : null;
}

/** Most tools write local time without its zone, which only bounds the instant. */
function latestReading(timestamp: string): Micros | null {
  const exact = timestamp.endsWith(" GMT") ? Date.parse(timestamp) * 1000 : parseTime(timestamp);
  const time = exact ?? (parseTime(`${timestamp}Z`) ?? 0) + WESTMOST_ZONE;
  return time > PLACEHOLDERS_END ? time : null;
}
