import type { ReactNode } from "react";

/** Submits the surrounding form with this row's id, after a second click that names the effect. */
export function Remove({ id, name, effect }: { id: string; name: string; effect: string }): ReactNode {
  return (
    <details className="confirm">
      <summary className="link">
        Remove<span className="unseen"> {name}</span>…
      </summary>
      <button type="submit" className="button danger" name="id" value={id}>
        {effect}
      </button>
    </details>
  );
}
