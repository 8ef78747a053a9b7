import Form from "next/form";
import { createElement, Fragment, type ReactNode } from "react";
import { Field, Hidden } from "@/components/field";
import { ItemLink } from "@/components/item-link";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { SEVERITIES } from "@/server/contract/fields";
import { CRITERION_STATES } from "@/server/contract/records/attempt";
import type { Block } from "@/server/contract/records/mission/document";
import type { ReportKind } from "@/server/contract/records/mission/lessons";
import { fieldClock } from "@/server/lib/zone";
import { ReportLinks } from "./report-links";
import { sentenceCase } from "./wording";

// The words of a report that are states, and get their shape and colour.
const STATES: Record<string, string> = {
  OK: "ok",
  TRIGGERED: "triggered",
  UNKNOWN: "unmeasured",
  DIFFERS: "differs",
  ...Object.fromEntries([...SEVERITIES, ...CRITERION_STATES].map((state) => [state, state])),
};

type Props = { scene: Scene; mission: { id: string; title: string }; kind: ReportKind; blocks: Block[] };

export function ReportPage({ scene, mission: { id, title }, kind, blocks }: Props): ReactNode {
  const { since, until } = scene.params;
  // The file holds exactly what the page shows, whatever has come since.
  const { watermark: at, asOf } = scene.snapshot;
  const file = (format: string): string =>
    paths.view(scene, "downloads", { kind, format, since, until, at, asOf }, id);
  return (
    <article className="report">
      <header>
        <ItemLink scene={scene} kind="mission" id={id}>
          <span aria-hidden="true">‹ </span>The mission
        </ItemLink>
        <h1>
          {sentenceCase(kind)} <span className="muted">of {title}</span>
        </h1>
        <div className="report-bar">
          <ReportLinks scene={scene} id={id} current={kind} />
          <span>
            Download{" "}
            <a href={file("markdown")} download>
              Markdown
            </a>{" "}
            or{" "}
            <a href={file("json")} download>
              JSON
            </a>
          </span>
        </div>
      </header>
      {kind === "summary" && <Range scene={scene} id={id} />}
      {createElement(Fragment, null, ...blocks.map(draw))}
    </article>
  );
}

function Range({ scene: { params, zone }, id }: { scene: Scene; id: string }): ReactNode {
  const { since, until, ...kept } = params;
  const local = (time: string | undefined): string | undefined => time && fieldClock(time, zone);
  return (
    <Form action={`/reports/${id}`} prefetch={false} className="range">
      <Hidden values={kept} />
      <Field label="From">
        <input type="datetime-local" name="since" step={1} defaultValue={local(since)} />
      </Field>
      <Field label="To">
        <input type="datetime-local" name="until" step={1} defaultValue={local(until)} />
      </Field>
      <button type="submit" className="button">
        Show
      </button>
    </Form>
  );
}

/** A report's parts never move, so they need no keys. */
function fixed(tag: string, props: object | null, children: ReactNode[]): ReactNode {
  return createElement(tag, props, ...children);
}

function draw(block: Block, index: number, blocks: Block[]): ReactNode {
  switch (block.block) {
    case "heading":
      return block.level === 2 ? <h2>{block.text}</h2> : <h3>{block.text}</h3>;
    case "text":
      return <p>{block.text}</p>;
    case "quote":
      return <blockquote>{block.text}</blockquote>;
    case "code":
      return <pre>{block.text}</pre>;
    case "list":
      return fixed(
        "ul",
        { className: block.items[0]?.checked === undefined ? undefined : "plain" },
        block.items.map(({ text, checked }) =>
          fixed("li", null, [
            checked === undefined ? (
              text
            ) : (
              <Status key={text} status={checked ? "completed" : "unknown"} quiet>
                {text}
              </Status>
            ),
          ]),
        ),
      );
    case "table": {
      const above = blocks.slice(0, index).findLast((each) => each.block === "heading");
      const cell = (text: string, column: number): ReactNode =>
        fixed("td", { "data-label": block.columns[column] }, [
          Object.hasOwn(STATES, text) ? <Status key={text} status={STATES[text] ?? ""} /> : text,
        ]);
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard.
        <section className="scrolls" tabIndex={0} aria-label={above?.text}>
          <table className={block.columns.length > 2 ? "figures stacks" : "figures"}>
            <thead>
              {fixed(
                "tr",
                null,
                block.columns.map((column) => fixed("th", { scope: "col" }, [column])),
              )}
            </thead>
            {fixed(
              "tbody",
              null,
              block.rows.map((row) => fixed("tr", null, row.map(cell))),
            )}
          </table>
        </section>
      );
    }
  }
}
