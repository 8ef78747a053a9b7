import { type Attempt, attempts } from "@/db/schema/verification";
import { refoldRows } from "@/server/ledger/history";
import type { Change, Scope } from "@/server/ledger/state";
import { about, type Entry } from "@/server/rules/entry";
import { attemptOf } from "./attempt";

export function foldAttempts(scope: Scope, fresh: Entry[]): Promise<Change<Attempt>[]> {
  return refoldRows(scope, attempts, about(fresh, "att"), attemptOf);
}
