"use client";

import type { ReactNode } from "react";
import { Alone } from "@/components/frame/alone";

export default function Failed(): ReactNode {
  return (
    <Alone title="This page did not load" error>
      <p>
        The workbench failed, or could not be reached. That says nothing about your agents or goals. The
        server's log has the cause.
      </p>
      <div>
        <button type="button" className="button" onClick={() => location.reload()}>
          Retry
        </button>
      </div>
    </Alone>
  );
}
