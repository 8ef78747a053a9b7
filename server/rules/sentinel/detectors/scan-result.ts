import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const scanResult: Detector<Subjects["scan"]> = {
  name: "scan_result",
  section: "regression",
  detect({
    tool,
    resource,
    result: { severity, rule, file, line, message },
    open,
    baseline,
    entry,
  }): Observation | null {
    if (!open) return null;
    const quiet = baseline && severity !== "critical";
    return {
      severity,
      title: `${tool} reports ${rule ?? "a result"}${file ? ` in ${file}` : ""}`,
      reason: quiet ? "scan_baseline" : "scan_result",
      detail: [line && `Line ${line}`, message].filter(Boolean).join(": ") || null,
      causes: ["reported"],
      evidence: [entry],
      context: { resource },
      covers: quiet ? null : { resource },
      quiet,
    };
  },
};
