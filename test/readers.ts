import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { MissionFormat } from "@/server/contract/records/mission/folder";
import { readAgentOutput } from "@/server/integrations/agents/output";
import { fromCheckRuns } from "@/server/integrations/forges/github/checks";
import { readPull } from "@/server/integrations/forges/github/pulls";
import type { CheckRun } from "@/server/integrations/forges/github/types";
import { readWorkflowRuns } from "@/server/integrations/forges/github/workflows";
import { readEvidence } from "@/server/integrations/formats/evidence";
import { goalRecord, readGoalFiles } from "@/server/integrations/formats/goal-files";
import { readJunit } from "@/server/integrations/formats/junit/proof";
import { readMissionFolder } from "@/server/integrations/formats/missions";
import { joinReadings, Notes, type Reading } from "@/server/integrations/formats/reading";
import { readSarif } from "@/server/integrations/formats/sarif/read";
import { readHistory } from "@/server/integrations/git/history";
import { formatTime } from "@/server/lib/time";
import * as samples from "./samples";

export type Reader = {
  /** A usual input has this many of `unit`. */
  usual: number;
  unit: string;
  sample(count: number): samples.Sample;
  /** Reads a folder that holds a sample. */
  read(folder: string): Reading;
  /** A program gives the input its shape, so only these fields are in people's hands. */
  freeText?: string[];
};

const project = "shop";
const now = Date.now() * 1000;
const occurredAt = formatTime(now);

const filesIn = (folder: string) =>
  readdirSync(folder).map((path) => ({ path, bytes: readFileSync(join(folder, path)) }));
const textIn = (folder: string) => filesIn(folder)[0]!.bytes.toString();
const evidence = (folder: string) => joinReadings(filesIn(folder).map((file) => readEvidence(file)));

function missions(format: MissionFormat, sample: Reader["sample"]): Reader {
  const read = (folder: string) => readMissionFolder(folder, format, { project, now });
  return { usual: 50, unit: "tasks", sample, read };
}

function github(folder: string): Reading {
  const stories: ReturnType<typeof JSON.parse>[] = JSON.parse(textIn(folder));
  const repository = { id: 1, full_name: "acme/shop", default_branch: "main" };
  const context = { project, resource: "acme/shop", repository };
  const notes = new Notes();
  const records = stories.flatMap(({ pull, checks, reviews }) => {
    const story = {
      pull,
      reviews,
      commits: [],
      checks: new Map([[pull.head.sha, { checks: fromCheckRuns(checks, []), runs: [] }]]),
      wanted: checks.map(({ name }: CheckRun) => ({ name })),
      queued: [],
      approvals: [],
      owners: new Map(),
    };
    return readPull(story, { agent: "copilot", model: null }, context, notes).records;
  });
  const runs = stories.map(({ run }) => run);
  return { records: [...records, ...readWorkflowRuns(runs, context, notes)], notes: notes.all() };
}

/** As `ewb run` takes it into its attempt. */
function agentOutput(folder: string): Reading {
  const { model, toolVersion, ...report } = readAgentOutput(textIn(folder)).report;
  const notes = new Notes();
  const fit = (name?: string) => (name ? notes.name(name, "a name") : null);
  const cohort = { capability: "fix-bug", agent: "coder", model: fit(model) };
  const attempt = { type: "attempt", project, id: "a", occurredAt, cohort, result: "completed" } as const;
  return { records: [{ ...attempt, toolVersion: fit(toolVersion), ...report }], notes: notes.all() };
}

/** Every reader, for the property tests and the benchmark. A new one belongs here. */
export const READERS: Record<string, Reader> = {
  NDJSON: { usual: 5_000, unit: "records", sample: samples.ndjson, read: evidence },
  JSON: { usual: 5_000, unit: "records", sample: samples.jsonArray, read: evidence },
  JUnit: {
    usual: 20_000,
    unit: "cases",
    sample: samples.junit,
    read: (folder) => readJunit(filesIn(folder), { project, goal: "unit", writtenAt: now }),
  },
  SARIF: {
    usual: 2_000,
    unit: "results",
    sample: samples.sarif,
    read: (folder) =>
      readSarif(filesIn(folder), { project, occurredAt, resource: null, commit: null, root: null }),
  },
  Git: {
    usual: 5_000,
    unit: "commits",
    sample: samples.commits,
    read: (folder) =>
      readHistory(JSON.parse(textIn(folder)), {
        project,
        now,
        resource: null,
        agents: {},
        owners: new Map(),
      }),
    freeText: ["author", "message"],
  },
  GitHub: {
    usual: 500,
    unit: "pull requests",
    sample: samples.pulls,
    read: github,
    freeText: ["title", "name", "path"],
  },
  "Agent output": { usual: 5_000, unit: "events", sample: samples.agentOutput, read: agentOutput },
  "Goal files": {
    usual: 20,
    unit: "goals",
    sample: samples.goalFiles,
    read: (folder) => {
      const place = { project, resource: "api", branch: "main" };
      return {
        records: readGoalFiles(filesIn(folder)).map((goal) => goalRecord(goal, place, occurredAt)),
        notes: [],
      };
    },
  },
  Geas: missions("geas", samples.geas),
  Guild: missions("guild", samples.guild),
  Wazir: missions("wazir", samples.wazir),
  Collect: missions("collect", samples.collect),
};
