import type { Checkout } from "@/cli/agent/checkout";
import type { CohortOptions } from "@/cli/agent/cohort";
import type { Files } from "@/cli/agent/conversation";
import type { Adapter, Decision, HookEvent } from "@/server/integrations/agents/adapter";

export type HookOptions = CohortOptions & {
  project?: string;
  enforce?: boolean;
  grant?: boolean;
  check?: boolean;
  checkTimeout?: number;
};

/** One call of the hook. */
export type Hook = { adapter: Adapter; event: HookEvent; options: HookOptions; project: string | undefined };

/** One that comes from inside a repository. Under `ewb run` the attempt is that command's to record. */
export type Followed = Hook & { checkout: Checkout; files: Files; isWrapped: boolean };

/** `sendBack` keeps the agent from stopping, with the words that it is to read. `notices` are for the person. */
export type Reply = {
  permission?: { decision: Decision; reason: string };
  sendBack?: string;
  notices?: string[];
};

/** All that the hook says begins so. */
export const VOICE = "Evidence Workbench:";
export const CHECK_SECONDS = 120;
export const REQUEST_TIMEOUT_MS = Math.max(0, Math.trunc(Number(process.env.EWB_HOOK_TIMEOUT_MS))) || 2_000;
