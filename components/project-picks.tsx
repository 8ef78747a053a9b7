import type { ReactNode } from "react";
import { Hidden } from "@/components/field";
import { paths, type Scene } from "@/components/scene";
import { AndMore } from "./and-more";

/** A page of Settings lists no more, and any other is picked. */
export const PROJECTS_SHOWN = 25;

export function OtherProjects({ count }: { count: number }): ReactNode {
  return <AndMore count={count - PROJECTS_SHOWN}>Pick a project at the top of the page.</AndMore>;
}

/** For a page that has no other filter. */
export function ProjectPicks({ scene, keys }: { scene: Scene; keys: string[] }): ReactNode {
  const { params } = scene;
  if (keys.length < 2) return null;
  return (
    <form className="row" action={paths.here({ ...scene, params: {} })} key={params.project}>
      <Hidden values={{ ...params, project: null }} />
      <select name="project" aria-label="Projects to show" defaultValue={params.project ?? ""}>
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
