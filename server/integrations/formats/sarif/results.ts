import type { Severity } from "@/server/contract/fields";
import type { Component, Level, Reference, Result, Rule, Run } from "./log";

/** A result, with all that it refers to looked up. */
export type Resolved = {
  /** Results that share this are told apart by their order. */
  identity: string;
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
    const rule = find({ ...result.rule, id, index: result.rule?.index ?? result.ruleIndex });
    const kind = result.kind ?? "fail";
    const configured = (rule && overrides.get(rule)) ?? rule?.defaultConfiguration?.level;
    const level = kind === "fail" ? (result.level ?? configured ?? "warning") : "none";
    const suppressed = (result.suppressions ?? []).some(
      ({ status }) => (status ?? "accepted") === "accepted",
    );
    const found = {
      rule: id || rule?.id || null,
      message: readMessage(result, rule, run.tool.driver),
      ...readLocation(result, run, root),
    };
    const prints = [result.fingerprints, result.partialFingerprints].find((each) =>
      Object.values(each ?? {}).some((print) => print && print !== NO_FINGERPRINT),
    );
    return {
      ...found,
      identity: JSON.stringify([
        found.rule,
        prints ? Object.entries(prints).sort() : [found.file, found.message],
      ]),
      level,
      suppressed,
      open: !suppressed && kind !== "pass" && kind !== "notapplicable" && result.baselineState !== "absent",
      severity: (kind === "fail" ? scored(rule ?? result) : null) ?? SEVERITY_OF_LEVEL[level],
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

function readLocation(result: Result, run: Run, root: string | null): Pick<Resolved, "file" | "line"> {
  const { artifactLocation: artifact, region } = result.locations?.[0]?.physicalLocation ?? {};
  const uri = artifact?.uri ?? run.artifacts?.[artifact?.index ?? -1]?.location?.uri ?? null;
  const line = region?.startLine ?? 0;
  return {
    file: root && uri?.startsWith(`${root}/`) ? uri.slice(root.length + 1) : uri,
    line: line > 0 ? line : null,
  };
}
