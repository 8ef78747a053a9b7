import type { ReactNode } from "react";
import { Part } from "@/components/pane/pane";
import { Status } from "@/components/status";
import type { MissionDetail } from "@/server/contract/replies/missions";
import { line, percent, plural, words } from "@/server/contract/wording";
import { sortBy } from "@/server/lib/collections";
import { Cited, type MissionProps, Rows } from "./rows";
import { claimWords, sentenceCase } from "./wording";

const HASH_SHOWN = 12;

export function Claims({ mission: { claims } }: MissionProps): ReactNode {
  const compared = claims.filter(({ agrees }) => agrees !== null);
  const differing = compared.filter(({ agrees }) => !agrees);
  const agreeing = compared.filter(({ agrees }) => agrees);
  if (compared.length === 0) return null;
  return (
    <Part title={`The tool's claims (${differing.length} of ${compared.length} differ)`}>
      {differing.length > 0 && (
        <ClaimTable caption="Claims that the evidence does not bear out" claims={differing} />
      )}
      {agreeing.length > 0 && (
        <details>
          <summary>{agreeing.length} in line with the evidence</summary>
          <ClaimTable caption="Claims that agree with the evidence" claims={agreeing} />
        </details>
      )}
    </Part>
  );
}

function ClaimTable({ caption, claims }: { caption: string; claims: MissionDetail["claims"] }): ReactNode {
  return (
    <table className="figures">
      <caption className="unseen">{caption}</caption>
      <thead>
        <tr>
          <th scope="col">Value</th>
          <th scope="col">Claimed</th>
          <th scope="col">Computed</th>
        </tr>
      </thead>
      <tbody>
        {claims.map(({ source, name, claimed, computed, agrees }) => (
          <tr key={source + name}>
            <th scope="row">{sentenceCase(name)}</th>
            <td>{claimWords(name, claimed)}</td>
            <td>
              <Status status={agrees ? "passed" : computed === null ? "unknown" : "failed"} quiet>
                {claimWords(name, computed)}
              </Status>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Signals({ mission: { signals, seriesSize } }: MissionProps): ReactNode {
  const measured = signals.filter(({ value }) => value !== null).length;
  const rows = sortBy(signals, ({ triggered, value }) => [Number(!triggered), Number(value === null)]).map(
    ({ name, value, threshold, triggered, detail, mandatory_response }) => ({
      key: name,
      status: triggered ? "triggered" : value === null ? "unmeasured" : "ok",
      title: (
        <>
          {sentenceCase(name)}{" "}
          {value !== null && (
            <span className="muted">
              {value}, threshold {threshold}
            </span>
          )}
        </>
      ),
      note: `${detail} ${mandatory_response ?? ""}`,
    }),
  );
  return (
    <Part title={seriesSize > 1 && measured > 0 ? `Signals, over ${seriesSize} missions` : "Signals"}>
      {measured === 0 ? (
        <p className="muted">Not measured: the mission has none of their sources.</p>
      ) : (
        <Rows rows={rows} />
      )}
    </Part>
  );
}

export function Gaps({ mission: { gaps, undelivered, outputGaps } }: MissionProps): ReactNode {
  const rows = [
    ...undelivered.map(({ what, state }) => ({
      key: state + what,
      status: state,
      label: state === "missing" ? "Not delivered" : "Partly",
      title: what,
    })),
    ...outputGaps.map(({ taskId, missing }) => ({
      key: taskId,
      status: "missing",
      title: `${taskId} is completed without its ${missing.join(", ")}`,
    })),
  ];
  const total = gaps ? gaps.delivered + gaps.partial + gaps.missing : 0;
  return (
    <Part title="Gaps">
      {gaps?.closureRatio === null || !gaps ? (
        <p className="muted">What was delivered has not been assessed.</p>
      ) : (
        <p>
          {gaps.delivered} of {plural(total, "goal")} fully delivered ({percent(gaps.closureRatio)}).
        </p>
      )}
      <Rows rows={rows} />
    </Part>
  );
}

export function Debt({ scene, mission: { debt, debtList } }: MissionProps): ReactNode {
  const rows = sortBy(debtList, ({ status }) => [Number(status !== "open")]).map(
    ({ key, title, detail, severity, kind, status, entry }) => ({
      key,
      status: status === "open" ? (severity ?? "unknown") : "settled",
      label: status === "open" ? (severity ? undefined : "Unrated") : sentenceCase(status),
      title: (
        <>
          <Cited scene={scene} entry={entry}>
            {key}
          </Cited>{" "}
          {title}
          {detail && detail !== title && <p className="small prose">{detail}</p>}
        </>
      ),
      note: line(kind && words(kind), status !== "open" && severity),
    }),
  );
  return (
    <Part title={debt ? `Debt (${debt.open} of ${debt.total} open)` : "Debt"}>
      {rows.length === 0 && (
        <p className="muted">{debt ? "The register is empty." : "Unknown: there is no register."}</p>
      )}
      <Rows rows={rows} />
    </Part>
  );
}

export function Integrity({ mission: { integrity, checksums } }: MissionProps): ReactNode {
  const { verified, total, manifests, mismatches } = checksums;
  const short = (hash: string): ReactNode => <code>{hash.slice(0, HASH_SHOWN)}</code>;
  const rows = mismatches.map(({ state, file, task, expected, actual }) => ({
    key: [state, file, task].join(),
    status: state,
    title: <code>{file}</code>,
    note: expected && (
      <>
        {task && `${task} · `}expected {short(expected)}
        {actual && <>, found {short(actual)}</>}
      </>
    ),
  }));
  return (
    <Part title="Integrity">
      <p>
        {rows.length === 0 && (
          <>
            <Status status={integrity} />:{" "}
          </>
        )}
        {manifests === 0
          ? "there is no manifest to check outputs against."
          : `${verified} of ${plural(total, "output")} match their manifest.`}
      </p>
      <Rows rows={rows} />
    </Part>
  );
}
