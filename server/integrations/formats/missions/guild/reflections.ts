import { parseInput } from "@/server/contract/parse";
import { LESSON_KINDS, type LessonKind } from "@/server/contract/records/mission/lessons";
import type { Draft, Found, Series } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  bare,
  label,
  type Markdown,
  readBullets,
  readProse,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import {
  all,
  Figure,
  named,
  Sentences,
  section,
  shape,
  squeezed,
  vocabulary,
  When,
  Word,
} from "@/server/integrations/formats/missions/values";

const TRACKER = "https://github.com/lookatitude/guild/issues/new";

const Front = shape({
  run_id: Word,
  date: When,
  reflected_at: When,
  task_slug: Word,
  slug: Word,
  significance: Word,
  codex_review: Word,
  proposal_counts: named(Figure),
  proposals: section({
    skill_improvement: Sentences,
    missing_specialist: Sentences,
    context_issues: Sentences,
    followup_backlog: Sentences,
  }),
});
const Harvest = shape({
  reflection_candidates: all(
    shape({ category: Word, target: Word, description: Word, evidence_quote: Word }),
  ),
});
const Feedback = all(
  shape({
    id: Word,
    summary: Word,
    details: Word,
    proposed_change: Word,
    evidence_refs: Sentences,
    affected_artifacts: Sentences,
  }),
);

const significanceOf = vocabulary({ high: "", medium: "", low: "" });
const reviewOf = vocabulary({ ran: "", skipped: "" });
const kindOf = vocabulary<LessonKind>({
  skill_improvement: "",
  missing_specialist: "new_specialist",
  context_issues: "context_issue",
  followup_backlog: "followup",
});

export function readReflections(series: Series): void {
  for (const file of series.folder.files(".guild/reflections", /\.md$/i)) {
    const read = series.markdown(file, (page) => ({ page, front: parseInput(Front, page.front) }));
    if (!read) continue;
    const { page, front } = read;
    const { proposals } = front;
    const draft = series.mission(front.run_id ?? stem(file), file);
    draft.head.title ??= front.task_slug ?? front.slug;
    const markedSkipped =
      proposals?.skill_improvement.includes("guild:codex-review") ||
      /<!--\s*codex_review:\s*SKIPPED\s*-->/i.test(page.body);
    const common = { key: stem(file), file, at: front.date ?? front.reflected_at };
    draft.add({
      ...common,
      type: "reflection",
      lessons:
        proposals &&
        LESSON_KINDS.flatMap((kind) =>
          proposals[kind].map((target) => ({ kind, target, quote: passageOn(page, target) })),
        ),
      significance: significanceOf(front.significance),
      adversarialReview: reviewOf(front.codex_review) ?? (markedSkipped ? "skipped" : null),
      payload: page.text,
    });
    const values = front.proposal_counts.map(([name, count]) => ({
      name: `proposals.${name}`,
      value: count ?? 0,
    }));
    if (values.length > 0) draft.add({ ...common, type: "claim", report: "reflection", values });
    for (const part of numberedProposals(page)) draft.add({ ...common, ...part });
  }
}

/** The first paragraph or bullet that speaks of a target. */
function passageOn(page: Markdown, target: string): string | undefined {
  const plain = (text: string): string => squeezed(text).replaceAll(":", "");
  const sections = page.sections.filter(({ path }) => path.length > 1);
  const passages = [...readBullets(sections), ...readProse(sections).split("\n\n")];
  return passages.map(bare).find((passage) => plain(passage).includes(plain(target)));
}

/** The first layout has no lists, but a section for each proposal. */
function numberedProposals(page: Markdown): Found<"proposal">[] {
  return sectionsNamed(page, /^proposal R-\d+/i).map((each) => {
    const [, key = "", title] = /(R-\d+)\W*(.*)/i.exec(each.title) ?? [];
    const prose = readProse([each]);
    const passage = (name: string): string | undefined =>
      prose
        .split(new RegExp(`\\*\\*${name}:\\*\\*`, "i"))[1]
        ?.split(/\n\*\*[\w ]+:\*\*/)[0]
        ?.trim();
    const scope = [label(prose, "target skill") ?? ""];
    return {
      type: "proposal",
      key,
      title: title || key,
      detail: bare(passage("observation") ?? ""),
      change: bare(passage("proposal") ?? ""),
      scope,
    };
  });
}

export function readHarvest(draft: Draft, path: string): void {
  const file = `${path}/learn/harvest-candidates.json`;
  const harvest = draft.json(file, Harvest);
  if (!harvest) return;
  const lessons = harvest.reflection_candidates.flatMap(
    ({ category, target, description, evidence_quote: quote }) => {
      const kind = kindOf(category);
      if (!kind)
        draft.unread.push({
          file,
          problem: `the category "${category}" is none of ${LESSON_KINDS.join(", ")}.`,
        });
      const cited = /guild[:-][\w-]+|(?<=`)[\w:/-]+(?=`)/.exec(`${description} ${quote}`)?.[0];
      return kind
        ? [
            {
              kind,
              target: target ?? cited ?? description?.slice(0, 80) ?? kind,
              rationale: description,
              quote,
            },
          ]
        : [];
    },
  );
  draft.add({ type: "reflection", key: "harvest", file, harvested: true, lessons });
}

export function readFeedback(series: Series): void {
  for (const path of series.folder.folders(".guild/feedback")) {
    const file = `${path}/findings.json`;
    const draft = series.mission(stem(path), path);
    for (const finding of draft.json(file, Feedback) ?? []) {
      const key = finding.id ?? "feedback";
      draft.add({
        type: "proposal",
        kind: "feedback",
        key,
        file,
        title: finding.summary ?? key,
        detail: finding.details,
        change: finding.proposed_change,
        paths: [...finding.evidence_refs, ...finding.affected_artifacts],
        tracker: TRACKER,
      });
    }
  }
}
