import { unescape as decodePercents } from "node:querystring";
import type { Severity } from "@/server/contract/fields";
import type { Component, Level, Reference, Result, Rule, Run } from "./log";

/** A result, with all that it refers to looked up. */
export type Resolved = {
  /** Results that share this are told apart by their order. */
  identity: string;
  /** What release 0.1.0 knew it by: a partial fingerprint without its file, or a path with its escapes. */
  formerIdentity: string;
  level: Level;
  suppressed: boolean;
  open: boolean;
  severity: Severity;
  rule: string | null;
  message: string | null;
  file: string | null;
  line: number | null;
};

const SEVERITY_OF_LEVEL: Record<Level, Severity> = {
  error: "high",
  warning: "medium",
  note: "low",
  none: "low",
};

// What Semgrep writes in place of a fingerprint when nobody is signed in.
const NO_FINGERPRINT = "requires login";

/** `root` is the folder that was scanned, as a URL. Files under it are named from there. */
export function resolveResults(run: Run, root: string | null): Resolved[] {
  const find = ruleFinder(run);
  const overrides = new Map(
    (run.invocations ?? [])
      .flatMap((invocation) => invocation.ruleConfigurationOverrides ?? [])
      .map(({ descriptor, configuration }) => [find(descriptor), configuration?.level]),
  );

  return (run.results ?? []).map((result) => {
    const id = result.rule?.id ?? result.ruleId;
    const reference = { ...result.rule, id, index: result.rule?.index ?? result.ruleIndex };
    // An id may add one part to its rule's, as `r/sub` does.
    const rule = find(reference) ?? find({ ...reference, id: id?.split("/").slice(0, -1).join("/") });
    const kind = result.kind ?? "fail";
    const configured = (rule && overrides.get(rule)) ?? rule?.defaultConfiguration?.level;
    const level = kind === "fail" ? (result.level ?? configured ?? "warning") : "none";
    const suppressed = (result.suppressions ?? []).some(
      ({ status }) => (status ?? "accepted") === "accepted",
    );
    const { uri, line } = readLocation(result, run);
    const found = {
      rule: id || rule?.id || null,
      message: readMessage(result, rule, run.tool.driver),
      file: uri && pathFrom(root && decodePercents(root), decodePercents(uri)),
      line,
    };
    const whole = listPrints(result.fingerprints);
    const partial = listPrints(result.partialFingerprints);
    return {
      ...found,
      identity: JSON.stringify([found.rule, whole ?? [found.file, partial ?? found.message]]),
      formerIdentity: JSON.stringify([
        found.rule,
        whole ?? partial ?? [uri && pathFrom(root, uri), found.message],
      ]),
      level,
      suppressed,
      open: !suppressed && kind !== "pass" && kind !== "notapplicable" && result.baselineState !== "absent",
      severity:
        (kind === "fail" ? (scored(result) ?? (rule && scored(rule))) : null) ?? SEVERITY_OF_LEVEL[level],
    };
  });
}

function ruleFinder({ tool }: Run): (reference: Reference) => Rule | undefined {
  const components = [tool.driver, ...(tool.extensions ?? [])];
  const named = new Map(
    components.map((component) => [
      component,
      new Map(component.rules?.flatMap((rule) => [[rule.guid, rule] as const, [rule.id, rule] as const])),
    ]),
  );
  return ({ toolComponent: wanted, index, guid, id }) => {
    const component =
      tool.extensions?.[wanted?.index ?? -1] ??
      components.find((each) => (wanted?.guid ? each.guid === wanted.guid : each.name === wanted?.name)) ??
      tool.driver;
    const byName = (name: string | null | undefined): Rule | undefined =>
      name ? named.get(component)?.get(name) : undefined;
    return component.rules?.[index ?? -1] ?? byName(guid) ?? byName(id);
  };
}

function listPrints(prints: Result["fingerprints"]): [string, string][] | null {
  const entries = Object.entries(prints ?? {});
  return entries.some(([, print]) => print && print !== NO_FINGERPRINT) ? entries.sort() : null;
}

function scored({ properties }: Rule | Result): Severity | null {
  const score = Number.parseFloat(String(properties?.["security-severity"]));
  if (Number.isNaN(score)) return null;
  if (score >= 9) return "critical";
  if (score >= 7) return "high";
  return score >= 4 ? "medium" : "low";
}

function readMessage({ message }: Result, rule: Rule | undefined, driver: Component): string | null {
  const id = message?.id ?? "";
  const template =
    message?.text ??
    rule?.messageStrings?.[id]?.text ??
    driver.globalMessageStrings?.[id]?.text ??
    rule?.shortDescription?.text;
  return template?.replace(/\{(\d+)\}/g, (whole, index) => message?.arguments?.[index] ?? whole) ?? null;
}

function readLocation(result: Result, run: Run): { uri: string | null; line: number | null } {
  const { artifactLocation: artifact, region } = result.locations?.[0]?.physicalLocation ?? {};
  const uri = artifact?.uri ?? run.artifacts?.[artifact?.index ?? -1]?.location?.uri ?? null;
  const line = region?.startLine ?? 0;
  return { uri, line: line > 0 ? line : null };
}

function pathFrom(root: string | null, path: string): string {
  return root && path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
}
