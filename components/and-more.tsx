import type { ReactNode } from "react";
import { formatCount } from "@/server/contract/wording";

/** Under the first rows of a list that may be very long. The children lead to the rest. */
export function AndMore({ count, children }: { count: number; children?: ReactNode }): ReactNode {
  return (
    count > 0 && (
      <p className="muted">
        And {formatCount(count)} more. {children}
      </p>
    )
  );
}
