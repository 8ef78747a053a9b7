import type { ReactNode } from "react";
import { Status } from "@/components/status";
import { Alone } from "./alone";

type Retry = { retry: ReactNode };

export function Missing({ what = "There is no such page." }: { what?: string }): ReactNode {
  return (
    <Alone title="Nothing here" error>
      <p>{what} The link may be cut off, or you may need a role in its project.</p>
      <p>
        <a href="/attention">Go to Attention</a>
      </p>
    </Alone>
  );
}

export function BadLink({ why, view }: { why: string; view: string }): ReactNode {
  return (
    <Alone title="This link cannot be opened" error>
      <p>{why}</p>
      <p>
        <a href={`/${view}`}>Open the page without its filters</a>
      </p>
    </Alone>
  );
}

export function Outage({ retry }: Retry): ReactNode {
  return (
    <Alone title="The database cannot be reached" error>
      <p>
        <Status status="unavailable">Nothing is known.</Status> This is an outage, not an all clear. Agents
        that ask for admission get no answer until the database is back.
      </p>
      <p>{retry}</p>
    </Alone>
  );
}

export function Failed({ retry }: Retry): ReactNode {
  return (
    <Alone title="This page did not load" error>
      <p>
        The workbench failed, or could not be reached. That says nothing about your agents or goals. The
        server's log has the cause.
      </p>
      <p>{retry}</p>
    </Alone>
  );
}
