import type { ReactNode } from "react";
import { relative, wallClock, zoneName } from "@/server/lib/zone";
import type { Scene } from "./scene";

type Props = { scene: Scene; at: string };

/** For queues. It counts from the snapshot's time, so a page of the past reads as it did then. */
export function Ago({ scene, at }: Props): ReactNode {
  return (
    <time className="ago" dateTime={at}>
      {relative(at, scene.snapshot.asOf)}
    </time>
  );
}

export function Exact({ scene: { zone }, at }: Props): ReactNode {
  return <time dateTime={at}>{`${wallClock(at, zone)} ${zoneName(at, zone)}`}</time>;
}

export function Clock({ scene: { zone }, at, zoned = false }: Props & { zoned?: boolean }): ReactNode {
  return (
    <time dateTime={at}>{`${wallClock(at, zone).slice(-8)}${zoned ? ` ${zoneName(at, zone)}` : ""}`}</time>
  );
}
