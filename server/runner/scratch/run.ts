import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, normalize } from "node:path";
import { digest } from "@/server/contract/ids";
import type { GoalFile } from "@/server/contract/jobs";
import { splitList } from "@/server/integrations/git/git";
import { buildsCode, isManifest } from "@/server/runner/conventions";
import { type Execution, executeGoal, findReports } from "@/server/runner/execute";
import { checkOut, listLeftovers, removeLeftovers, type Tree } from "./checkout";
import type { Scratch, TreeFiles } from "./clone";
import { type Borrowed, copyCarried, copyInstalled, findBorrowed } from "./dependencies";
import { movePath, prepareEnvironment } from "./environment";

/** Puts a tree in the clone, and runs a goal on it. Its setup runs only if what that rests on has changed. */
export async function runOnTree(
  scratch: Scratch,
  goal: GoalFile,
  tree: Tree,
  known?: Borrowed,
): Promise<Execution> {
  const { workTree: cwd, options, state } = scratch;
  const files = await scratch.listTree(tree.id);
  const borrowed = known ?? (await findBorrowed(options.root, goal, files));
  await removeFiles(cwd, state.carried);
  await checkOut(scratch, tree);
  await copyInstalled(scratch, borrowed);
  const afterSetup = goal.setup ? await prepareSetup(scratch, goal.setup, files, borrowed) : undefined;
  await copyCarried(scratch, borrowed);
  // A build tool that finds its report in place may not run the tests again.
  const reports = (await findReports(goal, cwd)).map(({ path }) => path);
  await removeFiles(
    cwd,
    reports.filter((path) => !files.has(path)),
  );

  const inClone = (word: string): string =>
    existsSync(movePath(scratch, word)) ? movePath(scratch, word) : word;
  return executeGoal(
    { ...goal, command: goal.command.map(inClone), setup: afterSetup && goal.setup?.map(inClone) },
    { cwd, run: options.run, signal: options.signal, env: await prepareEnvironment(scratch, files) },
    afterSetup,
  );
}

/** Gives nothing if the setup's last run still holds, and else what to do once it has run again. */
async function prepareSetup(
  scratch: Scratch,
  setup: string[],
  files: TreeFiles,
  borrowed: Borrowed,
): Promise<(() => Promise<void>) | undefined> {
  const { setups, copied } = scratch.state;
  const named = new Set(setup.flatMap((word) => word.split(/[\s"';]+/)).map(normalize));
  const entriesOf = (wanted: (path: string) => boolean): string[] =>
    [...files.keys()]
      .filter(wanted)
      .sort()
      .map((path) => `${files.get(path)} ${path}`);
  const manifests = digest(entriesOf(isManifest));
  const inputs = `${manifests} ${digest([entriesOf((path) => named.has(path)), borrowed])}`;
  const record = setups[digest(setup)] ?? { inputs: null, made: [] };
  const present = record.made.filter((path) => existsSync(join(scratch.workTree, path)));
  if (record.inputs === inputs && present.length === record.made.length) return undefined;

  // It may install over what another goal's setup installed for other manifests, or over a copy.
  for (const other of Object.values(setups)) if (!other.inputs?.startsWith(manifests)) other.inputs = null;
  for (const path of Object.keys(copied)) if (!borrowed.installed[path]) copied[path] = "";
  setups[digest(setup)] = Object.assign(record, { inputs: null, made: present });
  await removeLeftovers(scratch, { ignoredToo: true });
  const before = new Set([
    ...(await listLeftovers(scratch, { ignoredToo: true })),
    ...Object.keys(borrowed.carried),
  ]);
  return async () => {
    const made = (await listLeftovers(scratch, { ignoredToo: true })).filter((path) => !before.has(path));
    const edited = splitList(await scratch.git(["ls-files", "-z", "--modified"]));
    // What a setup makes of the code is stale on the next tree, so such a setup runs every time.
    const builds = buildsCode(setup, made) || !edited.every(isManifest);
    record.inputs = builds ? null : inputs;
    record.made = builds ? [] : [...present, ...made];
    await scratch.saveState();
  };
}

async function removeFiles(cwd: string, paths: string[]): Promise<void> {
  await Promise.all(paths.map((path) => rm(join(cwd, path), { force: true })));
}
