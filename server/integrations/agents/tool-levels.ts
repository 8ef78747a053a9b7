import { forEachChild, parse, type SyntaxNode } from "unbash";
import { asText, type Effect, type Fields } from "./adapter";
import { MERGE, PULL_REQUEST, PUSH, READ, WORK } from "./levels";
import { onlyReads } from "./plain-script";

/** What an alias of git's stands for, if there is one of this name. */
export type FindAlias = (name: string) => string | undefined;

type Context = { nesting: number; findAlias: FindAlias };

const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ksh", "eval"]);
/** Programs that run the command that follows their own options. */
const WRAPPERS = new Set(
  "env sudo doas command exec time timeout nice nohup setsid stdbuf xargs find".split(" "),
);
const OPTIONS_WITH_VALUE = new Set(
  "-C -c --git-dir --work-tree --namespace --config-env -R --repo".split(" "),
);
const NESTING_MAX = 8;
// No alias can take the name of one of git's own commands, so these need no looking up.
const GIT_WORK = new Set(
  "add branch checkout cherry-pick clean commit diff fetch log merge mv pull reset restore revert rm show stash status switch tag worktree".split(
    " ",
  ),
);

/** For a tool that is none of an agent's own for reading or editing. Only what `isBash` is known well enough to be reading. */
export function classifyOther(tool: string, input: Fields, isBash: boolean): Effect {
  const script = asText(input.command);
  if (script) return isBash ? { script } : { level: Math.max(WORK, levelOf({ script })), target: script };
  return { level: levelOfForgeTool(tool, input.draft) };
}

/** The autonomy level that a tool call needs. */
export function levelOf({ level, script }: Effect, findAlias: FindAlias = () => undefined): number {
  if (level !== undefined || script === undefined) return level ?? WORK;
  return onlyReads(script) ? READ : levelOfScript(script, { nesting: 0, findAlias });
}

function levelOfForgeTool(tool: string, draft: unknown): number {
  if (/^mcp_.+_merge_(?:pull|merge)_request$/.test(tool)) return MERGE;
  if (/^mcp_.+_create_(?:pull|merge)_request$/.test(tool)) return draft === true ? PUSH : PULL_REQUEST;
  if (/^mcp_.+_update_pull_request$/.test(tool)) return draft === false ? PULL_REQUEST : PUSH;
  return /^mcp_.+_(?:push_files|create_or_update_file|create_branch)$/.test(tool) ? PUSH : WORK;
}

function levelOfScript(script: string, { nesting, findAlias }: Context): number {
  if (nesting > NESTING_MAX) return MERGE;
  const context = { nesting: nesting + 1, findAlias };
  let level = WORK;
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command" && node.name) {
      const words = [node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text));
      const input = node.redirects.map((each) =>
        each.type === "HereDoc"
          ? each.body.text
          : each.type === "HereString"
            ? (each.target?.value ?? "")
            : "",
      );
      level = Math.max(level, levelOfCommand(words, input.join("\n"), context));
    }
    forEachChild(node, visit);
  };
  visit(parse(script));
  return level;
}

function levelOfCommand([path = "", ...args]: string[], input: string, context: Context): number {
  const program = findProgram(path);
  if (SHELLS.has(program)) {
    const script = args.filter((arg) => !arg.startsWith("-"));
    const scripts = program === "eval" ? [args.join(" ")] : [...script, input];
    return scripts.reduce((level, each) => Math.max(level, levelOfScript(each, context)), WORK);
  }
  if (WRAPPERS.has(program)) {
    const start = args
      .map(findProgram)
      .findIndex((each) => SHELLS.has(each) || /^(?:git|gh|glab)$/.test(each));
    return start < 0 ? WORK : levelOfCommand(args.slice(start), input, context);
  }
  if (program === "git") return levelOfGit(args, context);
  const [noun, verb] = args.filter(isOperand);
  return program === "gh" || program === "glab" ? levelOfForge(noun, verb, args) : WORK;
}

function levelOfGit(args: string[], context: Context): number {
  const start = args.findIndex(isOperand);
  const [verb = "", ...rest] = start < 0 ? [] : args.slice(start);
  const [object = "", ...more] = rest.filter(isOperand);
  if (verb === "push" || verb === "send-pack" || (/^(?:subtree|lfs)$/.test(verb) && object === "push"))
    return PUSH;
  if (!verb || GIT_WORK.has(verb)) return WORK;
  if (/^(?:rebase|submodule|bisect)$/.test(verb)) {
    const scripts = [...rest.map((arg) => arg.replace(/^--exec=/, "")), more.join(" ")];
    return Math.max(...scripts.map((script) => levelOfScript(script, context)));
  }

  const given = new Map(
    args.slice(0, start).flatMap((arg) => {
      const [, isHidden, name, text = ""] = /^(--config-env=)?alias\.([^=]+)=(.*)$/is.exec(arg) ?? [];
      // One that comes from a variable could be anything.
      return name ? [[name.toLowerCase(), isHidden || args.includes("--config-env") ? "push" : text]] : [];
    }),
  );
  const findAlias: FindAlias = (name) => given.get(name.toLowerCase()) ?? context.findAlias(name);
  // An alias that is set here may be used by the next command, before it could be looked up.
  const defined = rest.findIndex((arg) => /^alias\./i.test(arg));
  const alias = verb === "config" ? defined >= 0 && rest[defined + 1] : findAlias(verb);
  if (!alias) return WORK;
  const script = [alias.startsWith("!") ? alias.slice(1) : `git ${alias}`, ...rest].join(" ");
  return levelOfScript(script, { ...context, findAlias });
}

function isOperand(arg: string, at: number, args: string[]): boolean {
  return !arg.startsWith("-") && !OPTIONS_WITH_VALUE.has(args[at - 1] ?? "");
}

function levelOfForge(noun: string | undefined, verb: string | undefined, args: string[]): number {
  if (noun === "api") {
    const writes = args.some((arg) =>
      /^(?:-[fF]|--(?:raw-)?field|--input)|^(?:-X|--method=)?(?:PUT|POST)$/i.test(arg),
    );
    if (!writes) return WORK;
    if (args.some((arg) => /\/merges?$|mergePullRequest|PullRequestAutoMerge/.test(arg))) return MERGE;
    return args.some((arg) => /\/pulls$|createPullRequest/.test(arg)) ? PULL_REQUEST : WORK;
  }
  if (noun !== "pr" && noun !== "mr") return WORK;
  if (verb === "merge" || verb === "accept") return MERGE;
  if (verb === "ready") return args.includes("--undo") ? PUSH : PULL_REQUEST;
  if (verb !== "create" && verb !== "new") return WORK;
  // To glab, -d is the description.
  const draft = args.some((arg) => /^--draft(?:=true)?$/.test(arg) || (noun === "pr" && arg === "-d"));
  return draft ? PUSH : PULL_REQUEST;
}

function findProgram(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
