import Form from "next/form";
import type { ReactNode } from "react";
import { Hidden } from "@/components/field";
import { Facts } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";

export function SearchForm({ scene: { params } }: { scene: Scene }): ReactNode {
  const { q, project, at, asOf } = params;
  return (
    <search className="inset">
      <Form className="question" action="/search" prefetch={false}>
        <Hidden values={{ project, at, asOf }} />
        <label className="field grown">
          <span>Commit, pull request, id or name</span>
          <input key={q} type="search" name="q" defaultValue={q} maxLength={256} />
        </label>
        <button type="submit" className="button">
          Search
        </button>
      </Form>
    </search>
  );
}

export function SearchHelp({ scene: { params, snapshot } }: { scene: Scene }): ReactNode {
  return (
    <div className="empty stack">
      <h2>{params.q ? `No matches for “${params.q}”` : "Find a change, and who answers for it"}</h2>
      <p>
        {params.q
          ? `Nothing in this scope ${snapshot.historical ? "had it at that time" : "has it"}. A commit is known only when an attempt or a proof names it.`
          : "For an agent’s change, one page says who made it, what it was allowed to do then, what verified it and who accepted it."}
      </p>
      <Facts
        of={{
          Commit: "Its first 7 characters or more, or a link to it",
          "Pull request": "#42, owner/repo#42, or a link to it",
          Id: "The workbench’s own, or the one that an attempt was sent with",
          Name: "Part of an agent, model, goal, finding, mission or attempt’s name",
        }}
      />
    </div>
  );
}
