import type { ReactNode } from "react";
import { Field, Hidden } from "@/components/field";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import type { Choices } from "@/server/contract/replies/comparison";
import { capitalised } from "@/server/contract/wording";

type Props = { scene: Scene; by: string; options: Choices["options"] };

export function ComparisonForm({ scene, by, options }: Props): ReactNode {
  const { project, at, asOf, a, b, over } = scene.params;
  const side = (name: string, label: string, value: string | undefined): ReactNode => (
    <Field label={label}>
      <select name={name} defaultValue={value}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </Field>
  );
  return (
    <div className="inset stack">
      <nav className="picks" aria-label="What to compare">
        {["model", "cohort"].map((kind) => (
          <Link
            key={kind}
            href={paths.view(scene, "compare", { by: kind })}
            aria-current={kind === by ? "page" : undefined}
          >
            Two {kind}s
          </Link>
        ))}
      </nav>
      {options.length > 1 && (
        <form className="question" action="/compare" key={[a, b, over].join()}>
          <Hidden values={{ project, at, asOf, by }} />
          {side("a", capitalised(by), a)}
          {side("b", "Against", b)}
          <Field label="Over">
            <select name="over" defaultValue={over ?? ""}>
              <option value="">The window, if it has enough</option>
              <option value="window">The window</option>
              <option value="allTime">All time</option>
            </select>
          </Field>
          <button type="submit" className="button">
            Compare
          </button>
        </form>
      )}
    </div>
  );
}
