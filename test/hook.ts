import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { createShop, hookEvent, PATIENT } from "./shop";
import type { Workbench } from "./workbench";

/** A repository with its project, and Claude Code's side of the hook, which is given `args` at each event. */
export async function hookedShop(workbench: Workbench, project: string, args: string[] = []) {
  const shop = createShop(project);
  shop.git("config", "ewb.project", project);
  const { client } = workbench;
  await client.createProject({ key: project });
  const ewb = (words: string[], input = "", env = {}) =>
    workbench.ewb(words, { cwd: shop.path, input, env: { ...PATIENT, ...env } });
  const hook = (input: string, given = args, env = {}, tool = "claude-code") =>
    ewb(["hook", tool, ...given], input, env);
  const list = async (name) => (await client.list(name, { project })).items;

  /** One conversation, or one subagent of it, in one folder. */
  const as = (common: { cwd?: string; [field: string]: unknown }) => {
    const { cwd = shop.path } = common;
    const event = async (name: string, fields = {}) =>
      JSON.parse((await hook(hookEvent(cwd, name, { ...common, ...fields }))).stdout || "{}");
    const call = (tool_name: string, tool_input: object) =>
      event("PostToolUse", { tool_name, tool_input, tool_use_id: randomUUID() });
    return {
      event,
      call,
      edit(file: string, content: string) {
        execSync(`cat > '${file}'`, { cwd, input: content });
        return call("Write", { file_path: join(cwd, file) });
      },
      shell(command: string) {
        execSync(command, { cwd, stdio: "pipe" });
        return call("Bash", { command });
      },
    };
  };
  return {
    ...shop,
    ...as({}),
    as,
    ewb,
    hook,
    list,
    detail: async () => client.get("verifications", (await list("verifications"))[0].id),
    startAt: (startLevel: number) =>
      client.act({
        requestId: randomUUID(),
        action: "policy.update",
        subject: project,
        expectedRevision: 1,
        reason: "To test",
        policy: { startLevel },
      }),
  };
}
