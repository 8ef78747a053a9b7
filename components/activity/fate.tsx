import type { ReactNode } from "react";
import { Status } from "@/components/status";
import type { Reason, ReasonCode } from "@/server/contract/reasons";

const FATES: Partial<Record<ReasonCode, [status: string, label: string]>> = {
  record_retracted: ["retracted", "Retracted"],
  payload_redacted: ["redacted", "Payload redacted"],
  payload_expired: ["expired", "Payload expired"],
};

/** What has become of an item's evidence since it arrived. */
export function Fate({ of: { reasons } }: { of: { reasons: Reason[] } }): ReactNode {
  const fates = reasons.flatMap(({ code }) => (FATES[code] ? [FATES[code]] : []));
  return (
    fates.length > 0 && (
      <span className="flags">
        {fates.map(([status, label]) => (
          <Status key={status} status={status} quiet>
            {label}
          </Status>
        ))}
      </span>
    )
  );
}
