"use client";

import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Never fetched ahead: a page must be read when it is asked for, or it would show an older snapshot. */
export function Link({ children, ...props }: ComponentProps<typeof NextLink>): ReactNode {
  return (
    <NextLink prefetch={false} {...props}>
      {children}
      <Loading />
    </NextLink>
  );
}

// A loading page would be streamed in by script, and so would never give way without JavaScript.
function Loading(): ReactNode {
  return useLinkStatus().pending && <span className="progress" role="progressbar" aria-label="Loading" />;
}
