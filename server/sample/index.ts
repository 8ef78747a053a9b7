import type { Database } from "@/db/database";
import { systemCaller } from "@/server/access/caller";
import { createProject } from "@/server/access/projects";
import { restoreSample } from "@/server/access/removal";
import { Problem } from "@/server/contract/problem";
import { receive } from "@/server/intake/evidence/receive";
import { sweepProject } from "@/server/jobs/sweep";
import { presentTime } from "@/server/ledger/clock";
import { DAY, formatTime, type Micros } from "@/server/lib/time";
import { apiStory } from "./api";
import { checksStory } from "./checks";
import { docsStory } from "./docs";
import { missionsStory } from "./missions";
import { nightlyStory } from "./nightly";
import { type Beat, CI, SAMPLE } from "./story";
import { upkeepStory } from "./upkeep";
import { webStory } from "./web";

const SETUP = systemCaller("Setup");
const STORIES = [apiStory, webStory, docsStory, checksStory, nightlyStory, missionsStory, upkeepStory];

/**
 * Makes the sample project, once, through the ordinary intake. In an empty ledger the clock is set back, so
 * that the past weeks can be visited. In any other, positions cannot go back, and it all arrives now.
 */
export async function seedSample(db: Database): Promise<void> {
  const now = await presentTime(db);
  const beats = STORIES.flatMap((story) => story()).toSorted((a, b) => b.ago - a.ago);
  try {
    await db.queries.transaction(async (queries) => {
      const at = (ago: Micros): Database => ({ ...db, queries, stepwise: undefined, clock: () => now - ago });
      await createProject(at(beats[0]?.ago ?? 0), SETUP, {
        key: SAMPLE,
        classification: "internal",
        sample: true,
      });
      await play(beats, now, at);
    });
  } catch (error) {
    if (!(error instanceof Problem && error.code === "already_exists")) throw error;
    await restoreSample(db, SETUP, SAMPLE);
  }
}

async function play(beats: Beat[], now: Micros, at: (ago: Micros) => Database): Promise<void> {
  let waiting: object[] = [];
  for (const [index, beat] of beats.entries()) {
    if ("run" in beat) {
      await beat.run(at(beat.ago));
      continue;
    }
    waiting.push(
      ...beat.records.map((record) => ({
        project: SAMPLE,
        occurredAt: formatTime(now - beat.ago),
        ...record,
      })),
    );
    if (travelsWith(beat, beats[index + 1])) continue;
    await receive(at(beat.ago), beat.from ?? CI, waiting);
    waiting = [];
    if (beat.ago > DAY && beat.ago < 7 * DAY) await sweepProject(at(beat.ago), SAMPLE);
  }
  await sweepProject(at(0), SAMPLE);
}

/** Before the last day, a day's evidence arrives in one request, which keeps the first start short. */
function travelsWith(beat: Beat & { from?: unknown }, next: Beat | undefined): boolean {
  if (!next || "run" in next || next.from !== beat.from) return false;
  return next.ago > DAY && Math.floor(beat.ago / DAY) === Math.floor(next.ago / DAY);
}
