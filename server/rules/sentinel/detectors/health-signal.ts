import type { Observation } from "@/db/schema/sentinel";
import { words } from "@/server/contract/wording";
import type { Detector } from "@/server/rules/sentinel/detector";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const healthSignal: Detector<Subjects["signal"]> = {
  name: "health_signal",
  section: "regression",
  detect({ signal, series: { name, newest } }): Observation | null {
    if (!signal.triggered || !newest) return null;
    return {
      severity: "medium",
      title: `The signal “${words(signal.name)}” is triggered${name ? ` in ${name}` : ""}`,
      reason: signal.name,
      detail: signal.detail,
      causes: ["triggered"],
      evidence: [newest.entry],
      context: { mission: newest.key },
      covers: null,
    };
  },
};
