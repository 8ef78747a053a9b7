// Sample input for each reader, of any size. Every file is valid, and is read without a note.
import { sha256 } from "@/server/contract/ids";
import { micros } from "@/server/lib/time";
import { attempt, goal, judgement, proof, stamped, verification } from "./records";

export type Sample = Record<string, string>;

const AT = "2026-03-04T12:00:00Z";

const each = <Item>(count: number, make: (n: number) => Item) =>
  Array.from({ length: count }, (_, n) => make(n));
const lines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const hash = (n: number) => sha256(String(n)).slice(0, 40);

/** What is not text is written as JSON, which is YAML too. */
function files(...groups: Record<string, unknown>[]): Sample {
  const written = (content: unknown) => (typeof content === "string" ? content : JSON.stringify(content));
  return Object.fromEntries(
    groups.flatMap(Object.entries).map(([path, content]) => [path, written(content)]),
  );
}

export function records(count: number) {
  const story = (n: number) => [
    attempt(`a${n}`, { title: `Change ${n}`, commit: hash(n), links: [{ kind: "issue", ref: `#${n}` }] }),
    verification(`a${n}`, "passed", { id: `v${n}` }),
    judgement(`a${n}`, "accepted", { id: `j${n}` }),
    goal(`goal-${n}`, { cadence: n % 100 ? null : "0 * * * *", freshFor: "P7D" }),
    proof(`goal-${n}`, hash(n), "failed", { id: `p${n}`, durationMs: 40, payload: "Expected 3, got 4" }),
  ];
  return stamped(each(Math.ceil(count / 5), story), "shop", micros(AT));
}

export const ndjson = (count: number) => files({ "records.ndjson": lines(records(count)) });
export const jsonArray = (count: number) =>
  files({ "records.json": JSON.stringify(records(count), null, 2) });

/** One case in fifty fails, and one in fifty is skipped. */
export function junitReport(cases: number, suite = "cart") {
  const stack = `Error: expected 3, got 4\n${"    at total (src/cart.js:12:7)\n".repeat(8)}`;
  const inside = [`<failure message="expected 3, got 4">${stack}</failure>`, "<skipped/>"];
  const testCase = (n: number) =>
    `  <testcase classname="shop.${suite}" name="adds up basket ${n}" time="0.012">${inside[n % 50] ?? ""}</testcase>\n`;
  const head = `<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="${suite}" tests="${cases}" timestamp="${AT}">`;
  return `${head}\n${each(cases, testCase).join("")}</testsuite>\n`;
}

export const junit = (count: number) => files({ "report.xml": junitReport(count) });

export function sarif(count: number) {
  const rules = each(3, (n) => ({
    id: `rule-${n}`,
    messageStrings: { found: { text: "{0} is never used" } },
    defaultConfiguration: { level: "error" },
    properties: { "security-severity": "7.5" },
  }));
  const result = (n: number) => ({
    ruleId: `rule-${n % 3}`,
    ruleIndex: n % 3,
    message: { id: "found", arguments: [`name${n}`] },
    locations: [{ physicalLocation: { artifactLocation: { uri: `src/${n}.js` }, region: { startLine: 7 } } }],
    partialFingerprints: { line: hash(n) },
  });
  const run = {
    tool: { driver: { name: "Sample", version: "1.0", rules } },
    automationDetails: { id: "lint/1" },
    versionControlProvenance: [{ revisionId: hash(0) }],
    invocations: [{ executionSuccessful: true, endTimeUtc: AT }],
    results: each(count, result),
  };
  return files({ "scan.sarif": { version: "2.1.0", runs: [run] } });
}

export function commits(count: number) {
  const commit = (n: number) => ({
    hash: hash(n),
    time: micros(AT) + n * 1e6,
    author: "Sample <sample@example.com>",
    message:
      n % 20 === 1
        ? `Revert "Change ${n - 1}"\n\nThis reverts commit ${hash(n - 1)}.`
        : `Change ${n} (#${n})\n\nCo-Authored-By: Claude Large <noreply@anthropic.com>`,
  });
  return files({ "commits.json": each(count, commit) });
}

export function pulls(count: number) {
  const times = { created_at: AT, updated_at: AT, closed_at: AT, merged_at: AT };
  const common = {
    ...times,
    status: "completed",
    conclusion: "success",
    html_url: "https://github.example/1",
  };
  const story = (n: number) => ({
    pull: { ...common, number: n, title: `Change ${n}`, merge_commit_sha: hash(-n), head: { sha: hash(n) } },
    checks: each(3, (id) => ({ ...common, id, name: `job ${id}`, started_at: AT, completed_at: AT })),
    reviews: [{ state: "APPROVED", submitted_at: AT, user: { login: "sample" } }],
    run: { ...common, id: n, path: ".github/workflows/ci.yml", head_sha: hash(-n) },
  });
  return files({ "pulls.json": each(count, story) });
}

export function agentOutput(count: number) {
  const start = { type: "system", subtype: "init", model: "large", claude_code_version: "2.1.0" };
  const turn = (n: number) => ({ type: "assistant", message: { content: `Step ${n}. `.repeat(40) } });
  const modelUsage = { large: { costUSD: 0.4, outputTokens: 900 } };
  const end = { type: "result", subtype: "success", is_error: false, total_cost_usd: 0.4, modelUsage };
  return files({ "output.jsonl": lines([start, ...each(count, turn), end]) });
}

export function goalFiles(count: number) {
  const fields = { command: ["npm", "test"], junit: "out/*.xml", cadence: "0 * * * *", timeout: "PT5M" };
  return files(...each(count, (n) => ({ [`${n}.json`]: { key: `goal-${n}`, severity: "high", ...fields } })));
}

export function geas(tasks: number) {
  const mission = ".geas/missions/mission-20260304-a";
  const event = (n: number) => ({ timestamp: AT, event_type: "task_started", task_id: `task-${n}` });
  return files(
    {
      [`${mission}/spec.json`]: { mission: "Add search", created_at: AT },
      [`${mission}/evolution/debt-register.json`]: {
        items: each(tasks, (n) => ({ debt_id: `D${n}`, title: "Slow", severity: "normal", status: "open" })),
        rollup_by_severity: { normal: tasks },
      },
      ".geas/state/events.jsonl": lines(each(tasks, event)),
      ".geas/state/health-check.json": { signals: [{ name: "memory_bloat", value: 0 }] },
    },
    ...each(tasks, (n) => ({
      [`${mission}/tasks/task-${n}/contract.json`]: { title: `Part ${n}`, status: "passed", updated_at: AT },
      [`${mission}/tasks/task-${n}/record.json`]: {
        self_check: { confidence: 2 },
        gate_result: { verdict: "fail", blocking_dimensions: ["quality"] },
        verdict: { verdict: "iterate" },
      },
      [`${mission}/tasks/task-${n}/evidence/qa.json`]: { agent: "qa", role: "reviewer", verdict: "approved" },
    })),
  );
}

export function guild(tasks: number) {
  const run = ".guild/runs/run-20260304-a";
  const lane = (n: number) => `## Lane: qa\n\n- task-id: T${n}\n- owner: qa\n- depends-on: [T0]\n\n`;
  const envelope = '```guild.handoff.v2\n{"status": "done", "issues": ["Slow"]}\n```';
  return files(
    {
      ".guild/plan/search.md": each(tasks, lane).join(""),
      ".guild/reflections/run-20260304-a.md": "---\nsignificance: low\ncodex_review: RAN\n---\n",
      [`${run}/run.yaml`]: `status: closed\nstarted_at: ${AT}\n`,
      [`${run}/run-state.json`]: { plan_slug: "search", lanes: { T0: { status: "done" } } },
      [`${run}/summary.md`]: "---\nerrors: 1\ntier_violations: 2\n---\n",
      [`${run}/verify.md`]: "Overall status: fail\n\n1. Tests: ✓ fine\n2. Scope: ✗ too wide\n",
    },
    ...each(tasks, (n) => ({
      [`${run}/handoffs/qa-T${n}.md`]: `---\ntask_id: T${n}\nspecialist: qa\n---\n## changed_files\n- \`a.ts\`: new\n\n${envelope}\n`,
      [`${run}/review/G-lane-T${n}/result-1.json`]: {
        verdict: "issues",
        findings: [{ id: "F1", severity: "major", title: "Leaks" }],
      },
    })),
  );
}

export function wazir(tasks: number) {
  const run = ".wazir/runs/run-20260304-120000";
  return files(
    {
      [`${run}/run-config.yaml`]: "depth: quick\ncompleted_at: null\n",
      [`${run}/clarified/execution-plan.md`]: each(tasks, (n) => `## Task ${n + 1}: Index\n\n`).join(""),
      [`${run}/completion/final-review/pass-1-internal.md`]:
        "# Pass 1\n\n| Dimension | Score |\n|-|-|\n| Correctness | 8/10 |\n\n- F1: [CRITICAL] Tokens are logged\n\n**Total: 65/70**\n",
      [`${run}/reports/phase-executor-report.json`]: { phase: "executor", metrics: { tests: { passed: 3 } } },
    },
    ...each(tasks, (n) => ({
      [`${run}/artifacts/proof-task-${n + 1}.json`]: {
        task_id: `task-${n + 1}`,
        evidence: [],
        status: "pass",
      },
      [`${run}/reviews/execute-task-${n + 1}-review-pass-1.md`]: "- [Internal] blocking: No tests\n",
    })),
  );
}

export function collect(tasks: number) {
  const workload = ".agent/prompts/search-20260304";
  const output = (n: number) => `${workload}/outputs/terminal-b/task-${n}`;
  const text = "# Task\n\n> **Worker:** terminal-b\n\n## Summary\n\nBuilt the index.\n";
  const phase = (n: number) =>
    `  phase${n}:\n    nativeTaskId: "${n}"\n    status: completed\n    owner: terminal_b\n    completedAt: ${AT}\n`;
  return files(
    { [`${workload}/_progress.yaml`]: `phases:\n${each(tasks, phase).join("")}` },
    ...each(tasks, (n) => ({
      [`${output(n)}-report.md`]: text,
      [`${output(n)}-manifest.yaml`]: `metadata:\n  task_id: ${n}\noutputs:\n  - path: ${output(n)}-report.md\n    hash: "${sha256(text)}"\n`,
    })),
  );
}
