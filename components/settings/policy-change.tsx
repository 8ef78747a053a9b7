import type { ReactNode } from "react";
import { AndMore } from "@/components/and-more";
import { ItemLink } from "@/components/item-link";
import type { Scene } from "@/components/scene";
import type { PolicyChange } from "@/server/contract/replies/policies";
import { moveWords, setUpName } from "@/server/contract/trial-wording";

const MOVES_SHOWN = 50;

/** Old and new values, and whose level they move at once. */
export function Change({
  scene,
  change: { fields, moves },
  none,
}: {
  scene: Scene;
  change: PolicyChange;
  none: string;
}): ReactNode {
  return (
    <ul className="plain stack">
      {fields.map(({ field, label, from, to }) => (
        <li key={field}>
          {label}: from {from} to <strong>{to}</strong>
        </li>
      ))}
      {moves.slice(0, MOVES_SHOWN).map((move) => (
        <li key={move.id}>
          <ItemLink scene={scene} kind="cohort" id={move.id}>
            {setUpName(move)}
          </ItemLink>
          : {moveWords(move)}
        </li>
      ))}
      {moves.length > MOVES_SHOWN && (
        <li>
          <AndMore count={moves.length - MOVES_SHOWN} />
        </li>
      )}
      {moves.length === 0 && <li>{none}</li>}
    </ul>
  );
}
