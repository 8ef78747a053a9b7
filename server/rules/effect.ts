import type { ReasonCode } from "@/server/contract/reasons";
import type { Draft } from "./entry";

/** The result of an action: the entries that carry it out, or the reason that it is refused. */
export type Effect = Draft[] | { refused: ReasonCode };

export function refuse(code: ReasonCode): Effect {
  return { refused: code };
}
