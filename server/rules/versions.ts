// Every version of the rules is kept, so that each past decision can be checked by the rules that made it.

import assert from "node:assert/strict";
import type { Policy } from "@/server/contract/policy";

/** What differs between versions. A change that gives another result for the same entries belongs here. */
export type Rules = {
  version: number;
  /** A mission's check verifies only work that it can have seen. */
  checksFollowWork: boolean;
  /** An agent's own claim to a commit, or to a check that waits, earns nothing where it came late or is contradicted. */
  doubtsOwnClaims: boolean;
  /** In a mission, a verifier's record replaces an agent's whatever their times. */
  verifiersOutrankAgents: boolean;
  /** A cost that an agent's token reports counts against that agent alone. */
  keepsOwnCostsApart: boolean;
  /** A cap or a revoke covers every spelling of its agent and its model. */
  joinsSpellings: boolean;
};

const VERSION_1: Rules = {
  version: 1,
  checksFollowWork: false,
  doubtsOwnClaims: false,
  verifiersOutrankAgents: false,
  keepsOwnCostsApart: false,
  joinsSpellings: false,
};

const VERSION_2: Rules = {
  version: 2,
  checksFollowWork: true,
  doubtsOwnClaims: true,
  verifiersOutrankAgents: true,
  keepsOwnCostsApart: true,
  joinsSpellings: true,
};

/** The current version. Each new entry has their version as its `schemaVersion`. */
export const RULES = VERSION_2;

export function rulesAt(version: number): Rules {
  const rules = [VERSION_1, VERSION_2][version - 1];
  assert(rules, `There is no version ${version} of the rules in this release. Upgrade the workbench.`);
  return rules;
}

/** A policy of version 1 has no share of weak passes, and under it no pass is weighed. An upgrade gives it one. */
export function withNewFields(policy: Policy): Policy {
  return { maxWeakShare: 0.5, ...policy };
}

/** Version 1 recorded no policy until someone changed it. This is what was in force, whatever today's defaults are. */
export const UNRECORDED_POLICY: Policy = {
  startLevel: 1,
  maximum: 4,
  approvalFrom: 3,
  bars: { 2: 0.7, 3: 0.85, 4: 0.93, 5: 0.96 },
  minDecided: 10,
  windowDays: 90,
  staleDays: 14,
  probation: true,
  dailyBudgetUsd: null,
  modelBuckets: [],
};
