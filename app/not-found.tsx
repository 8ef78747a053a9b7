import type { ReactNode } from "react";
import { Alone } from "@/components/frame/alone";

export default function NotFound(): ReactNode {
  return (
    <Alone title="Nothing here" error>
      <p>
        There is no such page or item in the projects that you can see. The link may be cut off, or you may
        need a role in its project.
      </p>
      <p>
        <a href="/attention">Go to Attention</a>
      </p>
    </Alone>
  );
}
