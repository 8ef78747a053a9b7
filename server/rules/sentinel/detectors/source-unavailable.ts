import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const sourceUnavailable: Detector<Subjects["source"]> = {
  name: "source_unavailable",
  section: "stale",
  detect({ name, state, notes, entry }): Observation | null {
    if (state !== "unavailable") return null;
    return {
      severity: "high",
      title: `${name} cannot be read`,
      reason: "source_unavailable",
      detail: notes[0] ?? null,
      causes: ["unavailable"],
      evidence: [entry],
      context: {},
      covers: null,
    };
  },
};
