import * as z from "zod";
import { type Case, type Report, toReport } from "./report";

const Event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});
type Event = z.output<typeof Event>;

/** What a package has printed so far, outside any test and for each test that has not ended. */
type Running = { output: string; tests: Map<string, string>; hasFailure: boolean };

const STATUSES: Record<string, Case["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };
const PROGRESS = /^\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:PASS|FAIL|SKIP):|(?:PASS|FAIL|ok)\s)/;
// Before Go 1.24 a build's errors, and its result, are plain lines among the events.
const PLAIN_BUILD_FAILURE = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/;

/** Reads what `go test -json` prints. */
export function parseGoOutput(printed: string): Report {
  const cases: Case[] = [];
  const packages = new Map<string, Running>();
  const builds = new Map<string | undefined, string>();
  const noteBuild = (path: string | undefined, text: string): unknown =>
    builds.set(path, (builds.get(path) ?? "") + text);

  for (const [line] of printed.matchAll(/.+/g)) {
    const event = parseEvent(line);
    if (!event) {
      const suite = PLAIN_BUILD_FAILURE.exec(line)?.[1];
      if (suite) cases.push(unloadedPackage(suite, builds.get(undefined)));
      else noteBuild(undefined, `${line}\n`);
    } else if (!event.Package) noteBuild(event.ImportPath, event.Output ?? "");
    else {
      const running = packages.get(event.Package) ?? { output: "", tests: new Map(), hasFailure: false };
      packages.set(event.Package, running);
      if (event.Test) cases.push(...followTest(running, event.Package, event.Test, event));
      else cases.push(...followPackage(running, event.Package, event, builds.get(event.FailedBuild)));
    }
  }
  return toReport(cases);
}

function followTest(running: Running, suite: string, name: string, { Action, Output }: Event): Case[] {
  const output = (running.tests.get(name) ?? "") + withoutProgress(Output);
  const status = STATUSES[Action];
  if (!status) {
    if (Action === "run" || running.tests.has(name)) running.tests.set(name, output);
    return [];
  }
  running.tests.delete(name);
  running.hasFailure ||= status === "failed";
  return [{ name, suite, status, output: status === "failed" ? output : undefined }];
}

function followPackage(running: Running, suite: string, event: Event, build: string | undefined): Case[] {
  running.output += withoutProgress(event.Output);
  if (event.Action !== "fail") return [];
  // A test that exits the process, or that is running when the time is up, gets no result of its own.
  const cutShort = [...running.tests].map(
    ([name, output]): Case => ({ name, suite, status: "failed", output: output + running.output }),
  );
  if (running.hasFailure || cutShort.length > 0) return cutShort;
  return [unloadedPackage(suite, running.output || build)];
}

function unloadedPackage(suite: string, output: string | undefined): Case {
  return { name: suite, suite, status: "error", output: output?.replace(/^#.*\n/gm, ""), unloaded: true };
}

function withoutProgress(text = ""): string {
  return PROGRESS.test(text) ? "" : text;
}

function parseEvent(line: string): Event | undefined {
  try {
    return line.startsWith("{") ? Event.parse(JSON.parse(line)) : undefined;
  } catch {
    return undefined;
  }
}
