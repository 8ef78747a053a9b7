// Test runners say much, and a person needs a few lines of it.

import { stripVTControlCharacters } from "node:util";
import { mask } from "@/server/lib/mask";

const READ_LENGTH_MAX = 20_000;
const LINES_MAX = 14;
const LINE_LENGTH_MAX = 300;
const TRACE_LENGTH_MAX = 8;

const STACK_START =
  /\n\s*(?:at \S.*[:)]\d*(?: \{)?(?:\n|$)|❯ |stack backtrace:|note: run with|goroutine \d)|\]? \{\n\s+code: 'ERR_TEST_FAILURE'/;
const STACK_LINE = /^\s*at \S.*[:)]\d*(?: \{)?$/;
const NODE_WRAPPING = /^\[?Error \[ERR_TEST_FAILURE\]: /;
const NODE_FILE_FAILURE = "test failed";
const PYTEST_LINE = /^E {3}(.*)/gm;

/** What failed, without the stack. The output has the lines that the message may have lost. */
export function summarizeFailure(message: string, output: string): string {
  if (message === NODE_FILE_FAILURE)
    return "The file did not load, or it ended with an error. The report does not say why.";
  const [short = "", long = ""] = [message, output].map((text) =>
    stripVTControlCharacters(text.slice(0, READ_LENGTH_MAX)).trim(),
  );
  const marked = [...stripVTControlCharacters(output.slice(-READ_LENGTH_MAX)).matchAll(PYTEST_LINE)].map(
    ([, line]) => line,
  );
  const [beforeStack = ""] = long.replace(NODE_WRAPPING, "").split(STACK_START);
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  const saysAll =
    squeezed(short).startsWith(squeezed(beforeStack)) || squeezed(beforeStack).includes(squeezed(short));
  const lines = splitLines(
    marked.length > 0 ? marked.join("\n") : beforeStack && saysAll ? beforeStack : short,
  );
  return fit(lines.length > LINES_MAX ? [...lines.slice(0, LINES_MAX), "…"] : lines);
}

export function endOfOutput(output: string): string {
  const lines = splitLines(stripVTControlCharacters(output.slice(-READ_LENGTH_MAX)));
  return fit(lines.filter((line) => !STACK_LINE.test(line)).slice(-LINES_MAX));
}

export function listTracePlaces(output: string): string[] {
  const places = output.slice(0, READ_LENGTH_MAX).match(/(?<![\w./@-])[\w./@-]+\.\w+:\d+/g) ?? [];
  return [...new Set(places.filter((place) => !/node_modules|site-packages|^\//.test(place)))].slice(
    0,
    TRACE_LENGTH_MAX,
  );
}

function splitLines(text: string): string[] {
  return text
    .split(/\r?\n/)
    .map((line) => line.trimEnd())
    .filter(Boolean);
}

/** A report goes to pull requests and logs, so secrets are masked. */
function fit(lines: string[]): string {
  const indent = Math.min(...lines.map((line) => line.search(/\S/)));
  return mask(lines.map((line) => line.slice(indent)).join("\n"))
    .split("\n")
    .map((line) => (line.length > LINE_LENGTH_MAX ? `${line.slice(0, LINE_LENGTH_MAX)}…` : line))
    .join("\n");
}
