import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const providerUnready: Detector<Subjects["model"]> = {
  name: "provider_unready",
  section: "blocked",
  detect({ cohort }): Observation | null {
    const { provider, dimensions } = cohort;
    if (!provider?.failed || provider.backfilled) return null;
    return {
      severity: "medium",
      title: `The provider of ${dimensions.model ?? "an unnamed model"} is not answering`,
      reason: "provider_unready",
      detail: null,
      causes: ["unready"],
      evidence: [provider.entry],
      context: cohortContext(cohort),
      covers: null,
    };
  },
};
