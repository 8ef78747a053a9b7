import { ApiError, ConnectionError } from "@/client/errors";
import { Problem } from "@/server/contract/problem";
import { GitError } from "@/server/integrations/git/git";
import { isPortRefusal, PORT_REFUSAL } from "@/server/lib/ports";
import { plainLines, warn } from "./output";

const FAILED = 1;
export const BAD_INPUT = 2;
const BAD_INPUT_STATUSES = [400, 409, 413, 415];

/** The work could not be done. Exits with 1. */
export class Failure extends Error {}

/** Exits with 2, as any `Problem` about input does. */
export function badUsage(message: string): Problem {
  return new Problem("invalid_input", message);
}

/** Prints what went wrong, and gives the exit code. */
export function reportFailure(error: unknown): number {
  if (error instanceof Problem || error instanceof ApiError) {
    warn(`error: ${error.message}`);
    return BAD_INPUT_STATUSES.includes(error.status) ? BAD_INPUT : FAILED;
  }
  if (error instanceof ConnectionError) {
    warn(`error: ${error.message} ${adviseOn(error)}`);
  } else if (
    error instanceof Failure ||
    error instanceof GitError ||
    (error instanceof Error && "syscall" in error)
  ) {
    warn(`error: ${error.message}`);
  } else {
    process.stderr.write(`${plainLines(String((error as Error)?.stack ?? error))}\n`);
  }
  return FAILED;
}

function adviseOn({ message, cause }: ConnectionError): string {
  if (isPortRefusal(cause)) return `${PORT_REFUSAL} Serve the workbench on another, and set EWB_URL to it.`;
  return /\(\w*(CERT|LEAF_SIGNATURE)\w*\)/.test(message)
    ? "Check its certificate. To trust an issuer of your own, name its file in NODE_EXTRA_CA_CERTS."
    : "Start the workbench with `ewb serve`, or set EWB_URL to where it runs.";
}
