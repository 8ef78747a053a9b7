import {
  askAdmission,
  buildCohort,
  type Cohort,
  type CohortOptions,
  explainAdmission,
  likelyCohort,
} from "@/cli/agent/cohort";
import { flushSpool } from "@/cli/agent/spool";
import { printJson, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import type { Client } from "@/client/client";
import { ApiError } from "@/client/errors";
import { levelOfTool, READ, WORK } from "@/server/integrations/agents/tool-levels";
import { recallCheckout } from "./checkout";
import { follow, type HookEvent } from "./conversation";
import { exchange } from "./exchange";

export type HookOptions = CohortOptions & { project?: string; enforce?: boolean };

type Objection = { decision: "ask" | "deny"; reason: string };

const REQUEST_TIMEOUT_MS = Math.max(0, Math.trunc(Number(process.env.EWB_HOOK_TIMEOUT_MS))) || 2_000;
/** To Claude Code any other exit code lets the call through. */
const BLOCK = 2;

/** Observing never stands in the agent's way, whatever goes wrong. Enforcing lets only reading through unasked. */
export async function handleHook(input: string, options: HookOptions): Promise<void> {
  const event = eventIn(input);
  if (!event) {
    warn("Evidence Workbench: the hook's input was empty, or not a Claude Code event.");
    if (options.enforce) process.exitCode = BLOCK;
    return;
  }
  const enforcing = Boolean(options.enforce) && event.hook_event_name === "PreToolUse";
  const objection = await respond(event, options, enforcing).catch(enforcing ? outage : complain);
  if (!objection) return;
  const { decision: permissionDecision, reason } = objection;
  const permissionDecisionReason = `Evidence Workbench: ${reason}`;
  printJson(
    { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } },
    0,
  );
}

/** Never an `allow`, which would skip the prompts that the person's own settings ask for. */
async function respond(
  event: HookEvent,
  options: HookOptions,
  enforcing: boolean,
): Promise<Objection | null> {
  const level = enforcing ? levelOfTool(String(event.tool_name), event.tool_input ?? {}) : READ;
  const checkout =
    (await recallCheckout(event.cwd ?? ".")) ?? (await recallCheckout(process.env.CLAUDE_PROJECT_DIR ?? "."));
  const project = options.project || process.env.EWB_PROJECT || checkout?.project;
  const cohortWith = (model?: string | null): Cohort =>
    buildCohort(options, { agent: "claude-code", model }, checkout);
  const client = (): Client => connect({ timeoutMs: REQUEST_TIMEOUT_MS, exchange });

  let cohort = cohortWith();
  // Under `ewb run` the attempt is that command's to record.
  if (process.env.EWB_WRAPPED) cohort = likelyCohort(cohort, checkout);
  else if (checkout && project) {
    cohort = cohortWith(
      await follow(event, checkout, (model) => ({ project, cohort: cohortWith(model) })).catch(complain),
    );
    // A tool call that needs no admission should not wait for a slow workbench.
    if (level !== READ || !event.tool_name) {
      await flushSpool(checkout, client, performance.now() + REQUEST_TIMEOUT_MS).catch(complain);
    }
  }
  if (level === READ) return null;

  if (!project)
    return {
      decision: "deny",
      reason: "The hook enforces, but knows no project. Run `ewb init`, or give it --project.",
    };
  const admission = await askAdmission(client(), project, cohort, level === WORK ? undefined : level);
  if (admission.decision === "allow") return null;
  const verdict = admission.decision === "deny" ? "Denied by policy. " : "";
  return { decision: admission.decision, reason: `${verdict}${explainAdmission(admission)}` };
}

function eventIn(input: string): HookEvent | null {
  try {
    const event = JSON.parse(input);
    return typeof event.hook_event_name === "string"
      ? { ...event, session_id: String(event.session_id ?? "unknown") }
      : null;
  } catch {
    return null;
  }
}

function outage(error: Error): Objection {
  const refused = error instanceof ApiError && error.status < 500 && error.code !== "unexpected_reply";
  const kind = refused ? "a fault in the hook's set-up" : "an outage";
  return {
    decision: "deny",
    reason: `This is ${kind}, not a policy decision. ${error.message} Only reading is allowed until admission can be asked.`,
  };
}

function complain(error: Error): null {
  warn(`Evidence Workbench: ${error.message} Attempts that wait on disk go with a later call.`);
  return null;
}
