import { stripVTControlCharacters } from "node:util";
import { type Case, type Report, toReport } from "./report";

const TARGET = /^ +(?=Running .*\(.*\)$|Doc-tests )/m;
const PROGRAM = /^Running (?:unittests )?(\S+) \(.*?([^/]+?)(?:-[0-9a-f]{16})?\)$|^Doc-tests (\S+)/;
const RESULT = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b/gm;
const STATUSES: Record<string, Case["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

/** Reads what `cargo test` prints, with both of its streams in order. Stable Rust writes no report. */
export function parseCargoOutput(printed: string): Report {
  const [, ...targets] = stripVTControlCharacters(printed).replaceAll("\r\n", "\n").split(TARGET);
  return toReport(targets.flatMap(parseTarget));
}

function parseTarget(printed: string): Case[] {
  const [, path, program, documented] = PROGRAM.exec(printed.slice(0, printed.indexOf("\n"))) ?? [];
  const suite = documented ? `${documented} doctests` : (program ?? "");
  // For unit tests the path is only the crate's root.
  const file = path?.startsWith("tests/") ? path : undefined;
  const [results = "", details = ""] = printed.split(/^failures:$/m);
  const outputs = new Map(
    details.split(/^---- /m).map((part) => {
      const end = part.indexOf(" stdout ----\n");
      return [part.slice(0, end), part.slice(part.indexOf("\n")).trim()];
    }),
  );
  const cases = [...results.matchAll(RESULT)].map(
    ([, name = "", result = ""]): Case => ({
      // A doctest's name holds its line, which any edit above it moves.
      name: name.replace(/ \(line \d+\)$/, ""),
      suite,
      file,
      status: STATUSES[result] ?? "failed",
      output: outputs.get(name),
    }),
  );
  const crashed = /^error: test failed/m.test(printed) && !/^test result: /m.test(printed);
  if (!crashed) return cases;
  const output = printed.slice(printed.indexOf("\n")).replace(RESULT, "").trim();
  return [...cases, { name: file ?? suite, suite, file, status: "error", output, unloaded: true }];
}
