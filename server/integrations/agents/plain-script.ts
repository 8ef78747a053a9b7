// Scripts so plain that their words say all that they do. Whatever is not known here counts as work, and is never granted.

import { forEachChild, parse, type SyntaxNode } from "unbash";

/** Each command's words, and the files that its redirections name. */
export type PlainScript = { commands: string[][]; read: string[]; written: string[] };

const PLAIN_NODES = new Set([
  ...["Script", "Statement", "AndOr", "Pipeline", "Command", "Redirect", "Word"],
  ...["Literal", "Glob", "SingleQuoted", "DoubleQuoted", "FileDescriptor"],
]);

const NOTHING = /$^/;
/** By program, the arguments with which it would write a file or run another program. */
const READERS = new Map<string, RegExp>([
  ..."ls cat head tail wc grep egrep fgrep pwd cd echo cut tr nl stat du df which basename dirname realpath readlink diff cmp jq true false"
    .split(" ")
    .map((program): [string, RegExp] => [program, NOTHING]),
  ["rg", /^--(?:pre|hostname-bin)\b/],
  ["find", /^-(?:exec|ok|delete|fprint|fls)/],
  ["sort", /^-\w*o|^--(?:o|co)/],
  ["tree", /^-\w*[oR]/],
  ["file", /^-\w*C|^--c/],
  ["uniq", /^[^-]/],
]);
const GIT_READERS = new Set(
  "status diff log show blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog merge-base show-ref".split(
    " ",
  ),
);
const GIT_LISTINGS =
  /^(?:(?:branch|tag|remote)(?: (?:-[arv]+|--all|--remotes|--list|--show-current))*|stash list|worktree list)$/;

/** Commands that keep to the folder they are started in, as far as the project's own scripts do. */
const LOCAL_COMMANDS = [
  /^(?:mkdir|touch|cp|mv|rm|rmdir) /,
  /^git (?:add|commit|mv|rm|merge|cherry-pick|revert|switch (?:-c|--create))(?: |$)/,
  /^(?:npm|pnpm|yarn|bun) (?:test|(?:run )?(?:test|lint|build|typecheck|check|format)(?::\S+)?)(?: |$)/,
  /^(?:node --test|pytest|python3? -m pytest|go (?:test|build|vet)|cargo (?:test|build|check|clippy|fmt))(?: |$)/,
  /^make(?: (?:test|check|lint|build))?$/,
];

/** Null if it has a variable, a substitution, a loop, or anything else that the shell works out. */
function readPlainScript(script: string): PlainScript | null {
  const plain: PlainScript = { commands: [], read: [], written: [] };
  const tree = parse(script);
  let isPlain = !tree.errors?.length;
  const visit = (node: SyntaxNode): void => {
    isPlain &&= PLAIN_NODES.has(node.type);
    if (node.type === "Command")
      plain.commands.push([node.name, ...node.args].map((word) => (word?.type === "Word" ? word.value : "")));
    if (node.type === "Redirect") {
      const file = node.target?.value ?? "";
      const isNoFile = file === "/dev/null" || (node.operator.endsWith("&") && /^[\d-]$/.test(file));
      if (!isNoFile) plain[node.operator === "<" ? "read" : "written"].push(file);
    }
    forEachChild(node, visit);
  };
  visit(tree);
  return isPlain && plain.commands.length > 0 ? plain : null;
}

export function onlyReads(script: string): boolean {
  const plain = readPlainScript(script);
  return plain !== null && plain.written.length === 0 && plain.commands.every(isReader);
}

/** Every word that may be a path, if the script holds only commands that work on what they name. Else null. */
export function listLocalPaths(script: string): string[] | null {
  const plain = readPlainScript(script);
  const isLocal = (words: string[]): boolean =>
    // After these, the words no longer say where a path leads.
    !["cd", "xargs"].includes(words[0] ?? "") &&
    (isReader(words) || LOCAL_COMMANDS.some((command) => command.test(words.join(" "))));
  if (!plain?.commands.every(isLocal)) return null;
  const operands = plain.commands.flatMap((words) =>
    words.slice(1).map((word) => word.replace(/^-[\w-]+=|^-\w/, "")),
  );
  return [...operands, ...plain.read, ...plain.written];
}

function isReader([program = "", ...args]: string[]): boolean {
  if (program === "git") return isGitReader(args);
  if (program === "sed")
    return (
      args[0] === "-n" &&
      /^(?:[\d$]+(?:,[\d$]+)?p;?)+$/.test(args[1] ?? "") &&
      !args.slice(2).some((arg) => arg.startsWith("-"))
    );
  // Its input becomes arguments, so it may only start what no argument makes write.
  if (program === "xargs") return READERS.get(args.find((arg) => !/^-[0r]$/.test(arg)) ?? "") === NOTHING;
  const writes = READERS.get(program);
  return writes !== undefined && (writes === NOTHING || !args.some((arg) => writes.test(arg)));
}

function isGitReader([verb = "", ...args]: string[]): boolean {
  if (verb === "--no-pager") return isGitReader(args);
  if (verb === "-C") return isGitReader(args.slice(1));
  if (args.some((arg) => /^--(?:ou|op|ext)|^-\w*O/.test(arg))) return false;
  return GIT_READERS.has(verb) || GIT_LISTINGS.test([verb, ...args].join(" "));
}
