import * as z from "zod";
import { readJson } from "@/server/integrations/formats/json";
import type { SourceFile } from "@/server/integrations/formats/reading";
import { type Case, hasFailed, type Report, toReport } from "./report";

const Assertion = z.object({
  title: z.string(),
  ancestorTitles: z.array(z.string()),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
  invocations: z.number().nullish(),
});

const Results = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(Assertion),
    }),
  ),
});

/** Reads what `jest --json` writes. Jest writes no JUnit without a plugin. */
export function parseJestReport(source: SourceFile): Report {
  const cases = readJson(Results, source).testResults.flatMap((result): Case[] => {
    const file = result.name;
    const own = result.assertionResults.map((assertion) => toCase(file, assertion));
    if (result.status !== "failed" || own.some(hasFailed)) return own;
    const output = (result.message ?? "").replace(/^.*Test suite failed to run.*\n/, "").trim();
    return [...own, { name: file, suite: file, file, status: "error", output, unloaded: true }];
  });
  return toReport(cases);
}

function toCase(file: string, assertion: z.output<typeof Assertion>): Case {
  const { title, ancestorTitles, status, failureMessages, invocations } = assertion;
  const groups = ancestorTitles.join(" › ");
  const passed = (invocations ?? 1) > 1 ? "flaky" : "passed";
  return {
    name: title,
    suite: groups || file,
    groups,
    file,
    status: status === "passed" ? passed : status === "failed" ? "failed" : "skipped",
    output: failureMessages?.join("\n") || undefined,
  };
}
