import { appendFileSync, statSync } from "node:fs";
import type { CheckResult } from "@/server/check/result";
import { listAnnotations } from "./annotations";
import { isInActions } from "./event";
import { toCommand } from "./log";
import { fitMarkdown } from "./markdown";

// GitHub drops a step's summary that is any larger.
const SUMMARY_BYTES_MAX = 1024 * 1024;

type Options = { json?: boolean; markdown?: boolean; comment?: boolean };

/** `page` is the address of the check's page, if it was recorded. */
export async function reportInCi(
  result: CheckResult,
  page: string | undefined,
  options: Options,
): Promise<void> {
  const link = page ?? linkToSearch(result);
  if (isInActions()) await reportToActions(result, link, options);
  if (options.comment) await (await import("./comment")).comment(result, link);
}

/** With `--markdown`, the user puts the report where they want it, which may be the summary. */
async function reportToActions(
  result: CheckResult,
  link: string | undefined,
  { json, markdown }: Options,
): Promise<void> {
  const log = json || markdown ? process.stderr : process.stdout;
  for (const annotation of listAnnotations(result)) log.write(toCommand(annotation));

  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (!summary || markdown) return;
  const used = statSync(summary, { throwIfNoEntry: false })?.size ?? 0;
  const gap = used > 0 ? "\n\n" : "";
  const text = await fitMarkdown(result, SUMMARY_BYTES_MAX - used - gap.length, link);
  if (text) appendFileSync(summary, gap + text);
}

/** A job that runs the change has no token to ask for its page. The workbench's search finds that by the commit. */
function linkToSearch({ head }: CheckResult): string | undefined {
  const address = process.env.EWB_URL?.trim().replace(/(?:\/api\/v1)?\/*$/, "") ?? "";
  const isAddress = /^https?:\/\/[^@?#]+$/i.test(address) && URL.canParse(address);
  return head && isAddress ? `${address}/search?q=${head}` : undefined;
}
