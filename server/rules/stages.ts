import { attempts } from "./attempts/stage";
import { autonomy } from "./autonomy/stage";
import { deliveries } from "./deliveries/stage";
import type { Entry } from "./entry";
import { missions } from "./missions/stage";
import { policy } from "./policy/stage";
import { proofs } from "./proofs/stage";
import { reliability } from "./reliability/stage";
import { scans } from "./scans/stage";
import { sentinel } from "./sentinel/stage";
import { sources } from "./sources/stage";
import { type Stage, type Step, step } from "./step";
import type { Store } from "./store";
import { rulesAt } from "./versions";

/** The pipeline. Each stage sees the rows and the decisions of those before it. */
export const STAGES: Stage[] = [
  policy,
  sources,
  deliveries,
  proofs,
  missions,
  attempts,
  reliability,
  scans,
  sentinel,
  autonomy,
];

/** Folds entries of one past commit again, and decides nothing. */
export function replay(store: Store, entries: Entry[]): Promise<Step> {
  const { schemaVersion = 1, position = 0 } = entries[0] ?? {};
  return step(STAGES, { store, rules: rulesAt(schemaVersion), now: position, isReplay: true }, entries);
}
