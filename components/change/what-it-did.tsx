import type { ReactNode } from "react";
import { Facts, Part } from "@/components/pane/pane";
import { Status } from "@/components/status";
import type { Tokens, ToolCall } from "@/server/contract/records/attempt";
import type { AttemptDetail } from "@/server/contract/replies/verifications";
import { costWords, formatCount, plural, words } from "@/server/contract/wording";

const CALLS_SHOWN = 20;

/** Nothing for an attempt that neither the hook nor `ewb run` followed. */
export function WhatItDid({ attempt }: { attempt: AttemptDetail }): ReactNode {
  const { conduct, result, stopReason, verdict, gate, costUsd } = attempt;
  if (!conduct || !result) return null;
  const { calls, callsLeftOut, sentBack, tokens } = conduct;
  return (
    <Part title="What it did">
      <Facts
        of={{
          "It said": (
            <>
              <Status status={result} quiet />
              {stopReason && ` (${words(stopReason)})`}
            </>
          ),
          "The verdict": <Status status={verdict ?? gate} quiet />,
          "Sent back": sentBack > 0 && `${plural(sentBack, "time")}, to mend what it broke`,
          Tokens: tokens && describeTokens(tokens),
          Cost: costUsd !== null && costWords(costUsd),
          "Tool calls": summarizeCalls(calls, callsLeftOut),
        }}
      />
      {calls.length > 0 && <Calls calls={calls.slice(0, CALLS_SHOWN)} />}
      {calls.length > CALLS_SHOWN && (
        <details>
          <summary>{formatCount(calls.length - CALLS_SHOWN)} more</summary>
          <Calls calls={calls.slice(CALLS_SHOWN)} />
        </details>
      )}
    </Part>
  );
}

function Calls({ calls }: { calls: ToolCall[] }): ReactNode {
  return (
    <ol className="lines">
      {calls.map(({ tool, target, state }, place) => (
        <li key={place}>
          <Status status={state} quiet={state !== "refused"} />
          <span>
            {tool} {target && <code>{target}</code>}
          </span>
        </li>
      ))}
    </ol>
  );
}

function summarizeCalls(calls: ToolCall[], leftOut: number): string {
  if (calls.length + leftOut === 0) return "None was seen";
  const refused = calls.filter(({ state }) => state === "refused").length;
  const kept = `${formatCount(calls.length)}${refused > 0 ? `, of which ${formatCount(refused)} refused` : ""}`;
  return leftOut > 0 ? `${kept}. Another ${formatCount(leftOut)}, from the middle, were not kept` : kept;
}

function describeTokens({ input, cached, output }: Tokens): string {
  const fromCache = cached > 0 ? ` (${formatCount(cached)} from a cache)` : "";
  return `${formatCount(input)} in${fromCache}, ${formatCount(output)} out`;
}
