import { expect, test } from "vitest";
import { tryOf } from "@/test/history";
import { attempt, verification } from "@/test/records";

const plain = attempt("a");
const round = (number: number, status?: string, fields = {}) =>
  verification("a", "passed", {
    round: number,
    issues: status ? [{ key: "leak", severity: "critical", status }] : [],
    ...fields,
  });
const by = (id: string) => ({ verifier: { id, kind: "model" } });

test.each([
  ["a plain failure", [attempt("a", { result: "failed" })], []],
  ["an attempt marked critical", [attempt("a", { critical: true }), round(1)], ["marked_critical open"]],
  ["a security stop", [attempt("a", { stopReason: "security_blocked" })], ["security_blocked open"]],
  ["a critical issue", [plain, round(1, "open")], ["critical_issue open"]],
  ["a high issue", [plain, round(1, undefined, { issues: [{ key: "leak", severity: "high" }] })], []],
  ["one issue in two rounds", [plain, round(1, "open"), round(2, "open")], ["critical_issue open"]],
  [
    "an issue that a later round resolves",
    [plain, round(1, "open"), round(2, "resolved")],
    ["critical_issue cleared"],
  ],
  ["an issue that a later round leaves out", [plain, round(2), round(1, "open")], ["critical_issue cleared"]],
  ["an issue that arrives resolved", [plain, round(1, "resolved")], ["critical_issue cleared"]],
  [
    "an issue that another verifier does not see",
    [plain, round(1, "open"), round(2, "resolved", by("other"))],
    ["critical_issue open", "critical_issue cleared"],
  ],
  [
    "an issue and its denial under one round number",
    [plain, round(1, "open"), round(1, "resolved")],
    ["critical_issue open"],
  ],
  [
    "an issue that comes back",
    [plain, round(1, "open"), round(2, "resolved"), round(3, "open"), round(4, "open")],
    ["critical_issue cleared", "critical_issue open"],
  ],
  ["an issue that the agent itself reports", [plain, round(1, "open", by("coder"))], []],
])("the critical events of %s", (_, records, events) => {
  const found = tryOf(records).criticalEvents.map(
    ({ code, cleared }) => `${code} ${cleared ? "cleared" : "open"}`,
  );
  expect(found).toEqual(events);
});
