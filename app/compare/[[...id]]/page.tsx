import type { ReactNode } from "react";
import { drawPane } from "@/app/workbench/panes";
import { renderPage } from "@/app/workbench/render";
import type { PageProps } from "@/app/workbench/request";
import { ComparisonForm } from "@/components/compare/comparison-form";
import { ComparisonTable } from "@/components/compare/comparison-table";
import { CopyLink } from "@/components/copy";
import { Heading } from "@/components/frame/heading";
import { paths } from "@/components/scene";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { toRef } from "@/server/contract/replies/common";
import { ComparisonQuery } from "@/server/contract/requests/inquiries";
import { selectChoices } from "@/server/reporting/compare/choices";
import { selectComparison } from "@/server/reporting/compare/comparison";

export default function ComparePage(props: PageProps): Promise<ReactNode> {
  return renderPage({ view: "compare" }, props, async (drawing) => {
    const { snapshot } = drawing;
    const { params } = drawing.scene;
    const asked = parseInput(ComparisonQuery.partial(), {
      by: toRef(params.a) ? "cohort" : "model",
      ...params,
    });
    const { by = "model" } = asked;
    const { options, a, b } = await selectChoices(snapshot, { ...asked, by });
    // Links from here keep the pair that is shown, even where it was only suggested.
    const scene = { ...drawing.scene, params: { ...params, by, ...(a && b && { a, b }) } };

    let answer = (
      <Nothing title={`Fewer than two ${by}s`}>
        There is nothing to compare until two have reported attempts in this scope.
      </Nothing>
    );
    try {
      if (a && b)
        answer = (
          <ComparisonTable
            scene={scene}
            by={by}
            reply={await selectComparison(snapshot, { ...asked, by, a, b })}
          />
        );
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      answer = (
        <Nothing title="These cannot be compared">
          {a === b ? `Choose two different ${by}s.` : error.message}
        </Nothing>
      );
    }

    const pane = await drawPane({ ...drawing, scene });
    const children = (
      <>
        <Heading title="Compare" links={<CopyLink href={paths.exact(scene)} />} />
        <ComparisonForm scene={scene} by={by} options={options} />
        {answer}
      </>
    );
    return { title: pane ? `${pane.title} · Compare` : "Compare", children, pane: pane?.node };
  });
}

function Nothing({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty stack">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}
