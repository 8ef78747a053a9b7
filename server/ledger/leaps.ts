// A commit's position can never be taken back, so a clock that leaps is not believed at once.

import type { Micros } from "@/server/lib/time";
import { DAY, HOUR, MINUTE } from "@/server/lib/time";

// A smaller leap mends itself, since the ledger's time then waits for the clock.
export const LEAP_MIN = 5 * MINUTE;
// A virtual machine that was paused sees such a leap when it wakes.
const PAUSE_MAX = 7 * DAY;

/** The database's clock, this machine's, and the time since this machine started, which nobody sets. */
export type Reading = { clock: Micros; ownClock: Micros; uptime: Micros };

/** `offset` is the believed time less the uptime. `leaptAt` is the uptime when a doubt began. */
export type Belief = { offset: Micros; leaptAt: Micros | null };

/** A leap is believed once it has lasted, if this machine's clock agrees with it. */
export function weigh(belief: Belief | undefined, { clock, ownClock, uptime }: Reading): Belief {
  const accepted = { offset: clock - uptime, leaptAt: null };
  if (!belief) return accepted;
  const leap = Math.abs(accepted.offset - belief.offset);
  if (leap < LEAP_MIN) return accepted;
  const leaptAt = belief.leaptAt ?? uptime;
  const hasLasted = uptime - leaptAt >= (leap > PAUSE_MAX ? HOUR : MINUTE);
  return hasLasted && Math.abs(clock - ownClock) < LEAP_MIN ? accepted : { ...belief, leaptAt };
}
