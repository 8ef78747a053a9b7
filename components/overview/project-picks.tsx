import type { ReactNode } from "react";
import { Hidden } from "@/components/field";
import type { Scene } from "@/components/scene";

/** For a page that has no other filter. */
export function ProjectPicks({ scene: { view, params }, keys }: { scene: Scene; keys: string[] }): ReactNode {
  if (keys.length < 2) return null;
  return (
    <form className="row" action={`/${view}`} key={params.project}>
      <Hidden values={{ ...params, project: null }} />
      <select name="project" aria-label="Project" defaultValue={params.project ?? ""}>
        <option value="">All projects</option>
        {keys.map((key) => (
          <option key={key}>{key}</option>
        ))}
      </select>
      <button type="submit" className="button">
        Show
      </button>
    </form>
  );
}
