import type { Part } from "@/server/contract/records/mission";
import type { GateVerdict } from "@/server/contract/records/mission/checks";
import { keepTrueSentences } from "./mission";

export type PhaseGate = { phase: string; stated: GateVerdict | null; computed: GateVerdict; flags: string[] };

/** A count that is absent is not zero. */
export function phaseGate({ name, metrics, risks, actions, recommended }: Part<"phase">): PhaseGate {
  const counts = [metrics?.testsFailed, metrics?.lintErrors, metrics?.typeErrors];
  const clear =
    [...counts, metrics?.drift].every((count) => count === 0) &&
    !risks.some(({ severity }) => severity === "high" || severity === "critical") &&
    !actions.some(({ outcome }) => outcome === "uncertain");
  const computed = clear ? "continue" : counts.some(Boolean) ? "loop_back" : "escalate";
  const flags = keepTrueSentences([
    [
      recommended && recommended !== computed,
      `The report recommends ${recommended}, and its own figures give ${computed}.`,
    ],
    [
      clear && actions.some(({ outcome }) => outcome === "fail"),
      "The gate continues although an action failed.",
    ],
  ]);
  return { phase: name, stated: recommended, computed, flags };
}
