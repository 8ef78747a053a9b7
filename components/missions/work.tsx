import type { ReactNode } from "react";
import { ItemLink, joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { Part } from "@/components/pane/pane";
import { paths } from "@/components/scene";
import { Status } from "@/components/status";
import type { MissionDetail } from "@/server/contract/replies/missions";
import { line, plural, words } from "@/server/contract/wording";
import { sortBy } from "@/server/lib/collections";
import { Cited, type MissionProps, Rows } from "./rows";
import { sentenceCase, taskWords } from "./wording";

const TASKS_SHOWN = 20;

const SIGN_OFFS: Record<string, string> = {
  SHIP: "passed",
  "SHIP WITH CAVEATS": "issues",
  "DO NOT SHIP": "failed",
};

export function Tasks({ scene, mission: { key: mission, tasks, taskList } }: MissionProps): ReactNode {
  const rows = taskList.map((task) => {
    const { key, title, owner, attempt, entry, blocker, status } = task;
    return {
      key,
      status: status === "pending" && blocker ? (blocker.kind === "waiting" ? "waiting" : "blocked") : status,
      title: (
        <span className="brief">
          <Cited scene={scene} entry={entry}>
            {key}
          </Cited>{" "}
          {title}
        </span>
      ),
      note: joined(
        [
          owner,
          dependencyWords(task),
          attempt && (
            <ItemLink key="attempt" scene={scene} kind="attempt" id={attempt.id}>
              <Status status={attempt.gate} quiet>
                verification {words(attempt.gate)}
              </Status>
            </ItemLink>
          ),
          status === "blocked" &&
            task.stated &&
            task.stated !== status &&
            `another source says ${words(task.stated)}`,
        ],
        " · ",
      ),
    };
  });
  return (
    <Part title={tasks.total > 0 ? `Tasks (${taskWords(tasks).done})` : "Tasks"}>
      {rows.length === 0 && <p className="muted">No task is recorded.</p>}
      <Rows rows={rows} shown={TASKS_SHOWN} />
      {taskList.some(({ attempt }) => attempt) && (
        <p>
          <Link href={paths.view(scene, "verification", { mission })}>Its attempts and verifications</Link>
        </p>
      )}
    </Part>
  );
}

function dependencyWords({ dependsOn, blocker }: MissionDetail["taskList"][number]): string | false {
  if (blocker?.on.length)
    return `waits for ${blocker.on.join(", ")}${blocker.kind === "stranded" ? ", which cannot finish" : ""}`;
  return dependsOn.length > 0 && `after ${dependsOn.join(", ")}`;
}

export function Reviews({ scene, mission: { reviews, signOff } }: MissionProps): ReactNode {
  const troubled = ({ current, verdict, kind }: MissionDetail["reviews"][number]): boolean =>
    current && verdict !== "passed" && kind !== "self_check";
  const rows = sortBy(reviews, (review) => [
    Number(!troubled(review)),
    Number(!review.current),
    review.task ?? "",
  ]).map(({ key, name, kind, task, round, current, verdict, findings, entry }) => ({
    key,
    status: kind === "self_check" ? "self_reported" : (verdict ?? "unknown"),
    label: kind !== "self_check" && !verdict ? "No verdict" : undefined,
    title: (
      <Cited scene={scene} entry={entry}>
        {words(name)}
      </Cited>
    ),
    note: line(
      task ?? "the whole mission",
      round !== null && `round ${round}`,
      !current && "superseded",
      findings > 0 && plural(findings, "finding"),
    ),
  }));
  const shown = Math.max(reviews.filter(troubled).length, Math.min(rows.length, 3));
  return (
    <Part title="Reviews and checks">
      {signOff && (
        <p>
          Sign-off: <Status status={SIGN_OFFS[signOff] ?? "unknown"}>{sentenceCase(signOff)}</Status>
        </p>
      )}
      {rows.length === 0 && <p className="muted">None is recorded.</p>}
      <Rows rows={rows} shown={shown} more="more: passed, self-reported or superseded" />
    </Part>
  );
}

export function Handoffs({ scene, mission: { handoffs } }: MissionProps): ReactNode {
  const rows = handoffs.map(
    ({ key, task, by, status, summary, defects, issues, followups, assumptions, entry }) => {
      const notes = Object.entries({ issue: issues, followup: followups, assumption: assumptions }).filter(
        ([, items]) => items.length > 0,
      );
      return {
        key,
        status,
        title: (
          <Cited scene={scene} entry={entry}>
            {task ?? key}
            {by && `, from ${by}`}
          </Cited>
        ),
        note: (
          <>
            <span className="brief">{summary}</span>
            {defects.map((defect) => (
              <p key={defect} className="warn">
                {defect}
              </p>
            ))}
            {notes.length > 0 && (
              <details>
                <summary>{notes.map(([noun, items]) => plural(items.length, noun)).join(", ")}</summary>
                {notes.flatMap(([noun, items]) =>
                  [...new Set(items)].map((item) => (
                    <p key={noun + item}>
                      <strong>{sentenceCase(noun)}:</strong> {item}
                    </p>
                  )),
                )}
              </details>
            )}
          </>
        ),
      };
    },
  );
  return (
    rows.length > 0 && (
      <Part title="Handoffs">
        <Rows rows={rows} shown={4} />
      </Part>
    )
  );
}
