import * as z from "zod";
import { oneOf } from "@/server/contract/fields";

const Level = oneOf(["error", "warning", "note", "none"]);
export type Level = z.output<typeof Level>;

const Words = z.string().nullish();
const Index = z.int().nullish();
const Strings = z.record(z.string(), z.object({ text: Words })).nullish();
const Prints = z.record(z.string(), z.string()).nullish();
const Properties = z.object({ "security-severity": z.union([z.string(), z.number()]).nullish() }).nullish();
const Configuration = z.object({ level: Level.nullish() }).nullish();
const Notifications = z.array(z.object({ level: Words })).nullish();

const Reference = z.object({
  id: Words,
  guid: Words,
  index: Index,
  toolComponent: z.object({ name: Words, guid: Words, index: Index }).nullish(),
});
export type Reference = z.output<typeof Reference>;

const Rule = z.object({
  id: Words,
  guid: Words,
  shortDescription: z.object({ text: Words }).nullish(),
  messageStrings: Strings,
  defaultConfiguration: Configuration,
  properties: Properties,
});
export type Rule = z.output<typeof Rule>;

const Component = z.object({
  name: z.string().trim().min(1),
  guid: Words,
  version: Words,
  semanticVersion: Words,
  rules: z.array(Rule).nullish(),
  globalMessageStrings: Strings,
});
export type Component = z.output<typeof Component>;

const Artifact = z.object({ uri: Words, index: Index }).nullish();

const Result = z.object({
  ruleId: Words,
  ruleIndex: Index,
  rule: Reference.nullish(),
  kind: oneOf(["fail", "pass", "open", "review", "informational", "notapplicable"]).nullish(),
  level: Level.nullish(),
  baselineState: oneOf(["new", "unchanged", "updated", "absent"]).nullish(),
  message: z.object({ text: Words, id: Words, arguments: z.array(z.string()).nullish() }).nullish(),
  locations: z
    .array(
      z.object({
        physicalLocation: z
          .object({
            artifactLocation: Artifact,
            region: z.object({ startLine: z.int32().nullish() }).nullish(),
          })
          .nullish(),
      }),
    )
    .nullish(),
  fingerprints: Prints,
  partialFingerprints: Prints,
  suppressions: z
    .array(z.object({ status: oneOf(["accepted", "underreview", "rejected"]).nullish() }))
    .nullish(),
  properties: Properties,
});
export type Result = z.output<typeof Result>;

const Run = z.object({
  tool: z.object({ driver: Component, extensions: z.array(Component).nullish() }),
  automationDetails: z.object({ id: Words }).nullish(),
  versionControlProvenance: z.array(z.object({ revisionId: Words })).nullish(),
  invocations: z
    .array(
      z.object({
        executionSuccessful: z.boolean().nullish(),
        endTimeUtc: Words,
        toolExecutionNotifications: Notifications,
        toolConfigurationNotifications: Notifications,
        ruleConfigurationOverrides: z
          .array(z.object({ descriptor: Reference, configuration: Configuration }))
          .nullish(),
      }),
    )
    .nullish(),
  artifacts: z.array(z.object({ location: Artifact })).nullish(),
  results: z.array(Result).nullish(),
});
export type Run = z.output<typeof Run>;
export type Invocation = NonNullable<Run["invocations"]>[number];

/** The parts of SARIF 2.1.0 that a scan needs. */
export const Log = z.object({ version: z.literal("2.1.0"), runs: z.array(Run) });
