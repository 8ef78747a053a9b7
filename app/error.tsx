"use client";

import type { ReactNode } from "react";
import { Failed } from "@/components/frame/failures";

export default function ErrorPage(): ReactNode {
  const retry = (
    <button type="button" className="button" onClick={() => location.reload()}>
      Retry
    </button>
  );
  return <Failed retry={retry} />;
}
