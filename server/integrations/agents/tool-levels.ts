import { forEachChild, parse, type SyntaxNode } from "unbash";

export const READ = 0;
/** Asked for as level 1 where that is the ceiling. */
export const WORK = 2;
const PUSH = 3;
const PULL_REQUEST = 4;
const MERGE = 5;

// A subagent's own tool calls come through the hook one by one.
const READING_TOOLS = new Set([
  ...["Read", "Glob", "Grep", "LS", "NotebookRead", "LSP", "WebFetch", "WebSearch", "ToolSearch"],
  ...["ListMcpResourcesTool", "ReadMcpResourceTool", "BashOutput", "TaskOutput"],
  ...["Task", "Agent", "Skill", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode"],
  ...["TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"],
]);

const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ksh", "eval"]);
/** Programs that run the command that follows their own options. */
const WRAPPERS = new Set(
  "env sudo doas command exec time timeout nice nohup setsid stdbuf xargs find".split(" "),
);
const OPTIONS_WITH_VALUE = new Set(
  "-C -c --git-dir --work-tree --namespace --config-env -R --repo".split(" "),
);
const NESTING_MAX = 8;

/** The autonomy level that a Claude Code tool call needs. */
export function levelOfTool(tool: string, input: { command?: unknown; draft?: unknown }): number {
  if (READING_TOOLS.has(tool)) return READ;
  if (/^mcp__.+__merge_(?:pull|merge)_request$/.test(tool)) return MERGE;
  if (/^mcp__.+__create_(?:pull|merge)_request$/.test(tool))
    return input.draft === true ? PUSH : PULL_REQUEST;
  if (/^mcp__.+__update_pull_request$/.test(tool)) return input.draft === false ? PULL_REQUEST : PUSH;
  if (/^mcp__.+__(?:push_files|create_or_update_file|create_branch)$/.test(tool)) return PUSH;
  return typeof input.command === "string" ? levelOfScript(input.command, 0) : WORK;
}

function levelOfScript(script: string, nesting: number): number {
  if (nesting > NESTING_MAX) return MERGE;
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
      level = Math.max(level, levelOfCommand(words, input.join("\n"), nesting));
    }
    forEachChild(node, visit);
  };
  visit(parse(script));
  return level;
}

function levelOfCommand([path = "", ...args]: string[], input: string, nesting: number): number {
  const program = findProgram(path);
  if (SHELLS.has(program)) {
    const script = args.filter((arg) => !arg.startsWith("-"));
    const scripts = program === "eval" ? [args.join(" ")] : [...script, input];
    return scripts.reduce((level, each) => Math.max(level, levelOfScript(each, nesting + 1)), WORK);
  }
  if (WRAPPERS.has(program)) {
    const start = args
      .map(findProgram)
      .findIndex((each) => SHELLS.has(each) || /^(?:git|gh|glab)$/.test(each));
    return start < 0 ? WORK : levelOfCommand(args.slice(start), input, nesting);
  }
  const [noun, verb] = args.filter(
    (arg, at) => !arg.startsWith("-") && !OPTIONS_WITH_VALUE.has(args[at - 1] ?? ""),
  );
  if (program === "git") return noun === "push" || (noun === "subtree" && verb === "push") ? PUSH : WORK;
  return program === "gh" || program === "glab" ? levelOfForge(noun, verb, args) : WORK;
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
