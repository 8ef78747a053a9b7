// How `ewb run` finds its agent's work, which may be in a work tree that the agent made for itself.

import { basename } from "node:path";
import { warn } from "@/cli/output";
import { inferBaseline, listWorkTrees, noteOutset, takeBaseline } from "./baseline";
import { findWork, type Work } from "./work";

/** Takes the words of the agent's command, and the folders that it is known to have worked in. */
export type FindWork = (command: string[], folders: string[]) => Promise<Work | null>;

/** Called before the agent starts. */
export async function watchWork(root: string): Promise<FindWork> {
  const [outset, baseline] = await Promise.all([noteOutset(root), takeBaseline(root)]);
  return async (command, folders) => {
    const others = (await listWorkTrees(root)).filter((each) => each !== root);
    const made = others.filter((each) => !Object.hasOwn(outset.moves, each));
    const isNamed = (tree: string): boolean =>
      folders.some((folder) => `${folder}/`.startsWith(`${tree}/`) && !root.startsWith(`${tree}/`)) ||
      command.some(
        (word, at) => word === basename(tree) && /^(?:-w|--worktree)$/.test(command[at - 1] ?? ""),
      );
    const [own, named] = [await findWork(root, baseline), others.filter(isNamed)];
    // Another run may have made a work tree meanwhile, so one is taken on a guess only where nothing else is known.
    const guessed = !own && folders.length === 0 && made.length === 1 ? made : [];
    const elsewhere = [];
    for (const tree of named.length > 0 ? named : guessed)
      elsewhere.push(await findWork(tree, await inferBaseline(tree, outset)));
    const [first = null, ...rest] = [...elsewhere, own].filter((work) => work !== null);
    for (const work of rest)
      warn(`warning: an attempt has one work tree, so what changed in ${work.root} is not part of it.`);
    return first;
  };
}
