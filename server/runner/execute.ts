import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import type { GoalFile } from "@/server/contract/jobs";
import { FILE_BYTES_MAX } from "@/server/contract/limits";
import { Problem } from "@/server/contract/problem";
import { LOCAL_FOLDER } from "@/server/integrations/formats/goal-files";
import { parseReport } from "@/server/integrations/formats/junit/report";
import { type SourceFile, unreadable } from "@/server/integrations/formats/reading";
import { parseCargoOutput } from "@/server/integrations/formats/tests/cargo";
import { parseGoOutput } from "@/server/integrations/formats/tests/go";
import { parseJestReport } from "@/server/integrations/formats/tests/jest";
import { completeFromOutput } from "@/server/integrations/formats/tests/printed";
import { type Report, toReport } from "@/server/integrations/formats/tests/report";
import { type Ending, type ProcessOptions, runProcess } from "@/server/integrations/process/process";
import { parseDuration } from "@/server/lib/time";

export type RunPlace = Pick<ProcessOptions, "cwd" | "run" | "signal" | "env">;

/** What came of running a goal, before anything is made of it. */
export type Execution = Ending & {
  /** Where it ended. */
  stage: "setup" | "command";
  reports: Report[];
  /** Why a report that the goal promises is not there to be read. */
  noReport: string | null;
  /** The coverage files that this run wrote. */
  coverage: string[];
  durationMs: number;
};

/** One that has no reader here holds coverage. */
type ReportFile = { path: string; writtenAt: number; parse?: (file: SourceFile) => Report };

const OUTPUT_READERS = { go: parseGoOutput, cargo: parseCargoOutput };
// Node gives a child a pipe for each stream, which would lose their order.
const WITH_ONE_STREAM = ["sh", "-c", 'exec "$@" 2>&1', "sh"];

export function promisesReport({ junit, jest, output }: Partial<GoalFile>): boolean {
  return Boolean(junit || jest || output);
}

/** Runs a goal's setup and then its command, within one time limit. */
export async function executeGoal(
  goal: GoalFile,
  place: RunPlace,
  afterSetup?: () => Promise<void>,
): Promise<Execution> {
  const started = performance.now();
  const elapsedMs = (): number => Math.round(performance.now() - started);
  const limitMs = (parseDuration(goal.timeout) ?? 0) / 1000;
  const unread = { reports: [], noReport: null, coverage: [] };
  if (JSON.stringify(goal).includes(LOCAL_FOLDER)) await makeLocalFolder(place.cwd);

  if (goal.setup) {
    const setup = await runProcess(goal.setup, { ...place, timeoutMs: limitMs });
    if (setup.fault || setup.code !== 0)
      return { ...setup, ...unread, stage: "setup", durationMs: elapsedMs() };
    await afterSetup?.();
  }
  const earlier = new Map(
    (await findReports(goal, place.cwd)).map(({ path, writtenAt }) => [path, writtenAt]),
  );
  const ending = await runProcess(goal.output ? [...WITH_ONE_STREAM, ...goal.command] : goal.command, {
    ...place,
    timeoutMs: goal.setup ? Math.max(1, limitMs - elapsedMs()) : limitMs,
    wholeOutput: Boolean(goal.output),
  });
  // A report that an earlier run left behind proves nothing about this one.
  const written = (await findReports(goal, place.cwd)).filter(
    ({ path, writtenAt }) => earlier.get(path) !== writtenAt,
  );
  const coverage = written.filter(({ parse }) => !parse).map(({ path }) => path);
  const ended = { ...ending, ...unread, coverage, stage: "command" as const, durationMs: elapsedMs() };
  if (!promisesReport(goal) || ending.code === null) return ended;
  if (goal.output) return { ...ended, ...readOutput(goal.output, ending) };
  if (written.length === coverage.length)
    return { ...ended, noReport: `It wrote no report that matches ${goal.junit ?? goal.jest}.` };
  return { ...ended, ...(await readReports(written, place.cwd, ending.output)) };
}

export async function findReports({ junit, jest, coverage }: GoalFile, cwd: string): Promise<ReportFile[]> {
  const find = async (pattern: GoalFile["junit"], parse?: ReportFile["parse"]): Promise<ReportFile[]> => {
    if (!pattern) return [];
    const ignore = ["**/.git", "**/node_modules"].filter(
      (folder) => !pattern.includes(`${folder.slice(3)}/`),
    );
    const paths = await glob(pattern, { cwd, ignore, dot: true, followSymbolicLinks: false });
    return Promise.all(
      paths.sort().map(async (path) => ({ path, parse, writtenAt: (await stat(join(cwd, path))).ctimeMs })),
    );
  };
  const measured = await find(coverage);
  const tests = [
    ...(await find(junit, (file) => parseReport(file, "run"))),
    ...(await find(jest, parseJestReport)),
  ];
  const others = new Set(measured.map(({ path }) => path));
  return [...tests.filter(({ path }) => !others.has(path)), ...measured];
}

export async function loadReport(cwd: string, path: string): Promise<SourceFile> {
  if ((await stat(join(cwd, path))).size > FILE_BYTES_MAX)
    throw unreadable(path, `the file is over the limit of ${FILE_BYTES_MAX / 2 ** 20} MiB.`);
  return { path, bytes: await readFile(join(cwd, path)) };
}

async function makeLocalFolder(cwd: string): Promise<void> {
  await mkdir(join(cwd, LOCAL_FOLDER), { recursive: true });
  await writeFile(join(cwd, LOCAL_FOLDER, ".gitignore"), "*\n");
}

function readOutput(format: keyof typeof OUTPUT_READERS, { code, output }: Ending): Partial<Execution> {
  const report = OUTPUT_READERS[format](output);
  if (report.cases.length === 0 && code !== 0) return { noReport: "It ran no test." };
  // Go's events are no reading for a person, and each failure has its own output.
  return { reports: [report], output: format === "go" ? output.replace(/^\{".*\n?/gm, "") : output };
}

async function readReports(files: ReportFile[], cwd: string, output: string): Promise<Partial<Execution>> {
  const reports = [];
  try {
    for (const { path, parse } of files) if (parse) reports.push(parse(await loadReport(cwd, path)));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { noReport: error.message };
  }
  const { explain, unlisted } = completeFromOutput(output);
  const explained = reports.map((report) => ({ ...report, cases: report.cases.map(explain) }));
  const listed = new Set(
    reports.flatMap(({ cases }) => cases.filter(({ unloaded }) => unloaded).map(({ file }) => file)),
  );
  return { reports: [...explained, toReport(unlisted.filter(({ file }) => !listed.has(file)))] };
}
