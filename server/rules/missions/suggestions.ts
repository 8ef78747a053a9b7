import type { Part } from "@/server/contract/records/mission";
import type { LessonKind } from "@/server/contract/records/mission/lessons";
import type { FeedbackClass, Suggestion } from "@/server/contract/records/mission/state";
import { distinct, groupBy } from "@/server/lib/collections";
import { mask } from "@/server/lib/mask";
import { listLessons, plainName } from "./lessons";
import type { Mission } from "./mission";

const TITLES: Record<LessonKind, string> = {
  skill_improvement: "Improve the skill",
  missing_specialist: "Add a specialist for",
  context_issues: "Repair the context of",
  followup_backlog: "Take up the followups of",
};

const TOOL_FOLDER = /^(?:\.\/)?(?:plugin|skills|hooks|scripts)\//;

/** What one mission proposes by itself. A single run's lessons do not ask for attention until they recur. */
export function missionSuggestions(mission: Mission): Suggestion[] {
  const lessons = groupBy(listLessons(mission), ({ kind, target }) => `${kind} ${plainName(target)}`);
  return [
    ...mission.proposal.map(fromProposal),
    ...[...lessons].flatMap(([key, group]) =>
      group.slice(0, 1).map(({ kind, target, rationale }) => ({
        key,
        kind,
        target,
        title: `${TITLES[kind]} ${target}`,
        detail: rationale,
        quotes: distinct(group.map(({ quote }) => quote)),
        missions: [mission.key],
        quiet: true,
        feedback: null,
      })),
    ),
  ];
}

function fromProposal(proposal: Part<"proposal">): Suggestion {
  const { key, kind, title, detail, change, evidence, mission, paths, tracker } = proposal;
  const common = {
    key: `${kind} ${key}`,
    kind,
    target: null,
    quotes: evidence,
    missions: [mission],
    quiet: false,
  };
  const said = distinct([detail, change]).join("\n\n") || null;
  if (kind === "learning") return { ...common, title, detail: said, feedback: null };
  const feedbackClass = classify(paths);
  const draft = feedbackClass === "workspace_project" ? null : writeDraft(proposal);
  return {
    ...common,
    title: sanitize(title),
    detail: said,
    feedback: { class: feedbackClass, draft, tracker },
  };
}

function isToolPath(path: string): boolean {
  return TOOL_FOLDER.test(path.replaceAll("\\", "/")) && !path.includes("..");
}

export function classify(paths: string[]): FeedbackClass {
  if (paths.length === 0) return "ambiguous";
  if (paths.every(isToolPath)) return "plugin";
  return paths.some(isToolPath) ? "mixed" : "workspace_project";
}

/** Takes out secrets, e-mail addresses, and every path that is not the tool's own. */
function sanitize(text: string): string {
  return mask(text).replace(/[^\s`"'()<>[\],;]+/g, (word) => {
    if (/^https?:\/\//i.test(word)) return "[link]";
    if (/[^@]@[\w-]+\.\w/.test(word)) return "[e-mail]";
    const path = /^(?:~|\.{1,2}|[a-z]:)[\\/]\S|[\\/].*(?:[\\/]|\.\w)/i.test(word);
    return path && !isToolPath(word) ? "[private path]" : word;
  });
}

function writeDraft({ title, detail, change, paths }: Part<"proposal">): string {
  const cited = paths.filter(isToolPath);
  const sections = [
    `# ${title}`,
    detail,
    change && `## Proposed change\n\n${change}`,
    cited.length > 0 && `## Affected files\n\n${cited.map((path) => `- ${path}`).join("\n")}`,
  ];
  const hidden = paths
    .filter((path) => path && !isToolPath(path))
    .reduce((text, path) => text.replaceAll(path, "[private path]"), sections.filter(Boolean).join("\n\n"));
  return `${sanitize(hidden)}\n`;
}
