import { attempts } from "./attempts/stage";
import { autonomy } from "./autonomy/stage";
import { deliveries } from "./deliveries/stage";
import { missions } from "./missions/stage";
import { policy } from "./policy/stage";
import { proofs } from "./proofs/stage";
import { reliability } from "./reliability/stage";
import { scans } from "./scans/stage";
import { sentinel } from "./sentinel/stage";
import { sources } from "./sources/stage";
import type { Stage } from "./step";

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
