import type { Observation } from "@/db/schema/sentinel";
import { SKIP_STREAK_MAX } from "@/server/rules/missions/series";
import type { Detector } from "@/server/rules/sentinel/detector";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const reviewSkipped: Detector<Subjects["series"]> = {
  name: "review_skipped",
  section: "verification",
  detect({ name, newest, skipStreak }): Observation | null {
    if (skipStreak.length < SKIP_STREAK_MAX || !newest) return null;
    return {
      severity: "medium",
      title: `${skipStreak.length} runs in a row skipped the adversarial review${name ? ` in ${name}` : ""}`,
      reason: "review_skipped",
      detail: `The latest: ${skipStreak.slice(-SKIP_STREAK_MAX).join(", ")}`,
      causes: ["skipped"],
      evidence: [newest.entry],
      context: { mission: skipStreak.at(-1) ?? null },
      covers: null,
    };
  },
};
