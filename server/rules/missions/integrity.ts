import type { Severity } from "@/server/contract/fields";
import type { Part } from "@/server/contract/records/mission";
import { groupBy } from "@/server/lib/collections";
import { type Mission, ratio } from "./mission";

const SEVERITIES = { tampered: "critical", missing: "high", broken_chain: "critical" } as const;

export type Mismatch = {
  state: keyof typeof SEVERITIES;
  severity: Severity;
  task: string | null;
  file: string;
  manifest: string;
  expected: string | null;
  actual: string | null;
};

export type Integrity = {
  /** Verified only when every output matches a manifest. With no manifest nothing is verified. */
  state: "verified" | "unverified" | Mismatch["state"];
  verified: number;
  total: number;
  rate: number | null;
  mismatches: Mismatch[];
  unverified: string[];
};

type Evidence = Pick<Mission, "task" | "artifact" | "manifest">;

export function checkIntegrity({ task, artifact, manifest }: Evidence): Integrity {
  const artifacts = new Map(artifact.map((each) => [each.key, each]));
  // Work that is still going on may change its outputs.
  const unfinished = new Set<string | null>(
    task.filter(({ status }) => status !== "completed").map(({ key }) => key),
  );
  const manifests = manifest.filter((each) => !unfinished.has(each.task));
  const mismatches = manifests.flatMap((each) => findMismatches(each, artifacts));
  const listed = groupBy(
    manifests.flatMap(({ outputs }) => outputs),
    ({ path }) => path,
  );
  const delivered = artifact.filter(
    (each) => each.kind === "output" && each.present && !unfinished.has(each.task),
  );
  const paths = new Set([...listed.keys(), ...delivered.map(({ key }) => key)]);
  const broken = new Set(mismatches.map(({ file }) => file));
  const sound = [...paths].filter((path) => !broken.has(path));
  const unverified = sound.filter(
    (path) => !artifacts.get(path)?.sha256 || !listed.get(path)?.some(({ sha256 }) => sha256),
  );
  const verified = sound.length - unverified.length;
  const worst = (["tampered", "missing", "broken_chain"] as const).find((state) =>
    mismatches.some((mismatch) => mismatch.state === state),
  );
  return {
    state: worst ?? (verified > 0 && unverified.length === 0 ? "verified" : "unverified"),
    verified,
    total: paths.size,
    rate: manifests.length === 0 ? null : ratio(verified, paths.size),
    mismatches,
    unverified,
  };
}

function findMismatches(manifest: Part<"manifest">, artifacts: Map<string, Part<"artifact">>): Mismatch[] {
  const mismatch = (state: Mismatch["state"], file: string, expected: string | null): Mismatch => ({
    state,
    severity: SEVERITIES[state],
    task: manifest.task,
    file,
    manifest: manifest.key,
    expected,
    actual: artifacts.get(file)?.sha256 ?? null,
  });
  const fault = ({ path, sha256 }: Part<"manifest">["outputs"][number]): "missing" | "tampered" | null => {
    const found = artifacts.get(path);
    if (found?.present === false) return "missing";
    return sha256 && found?.sha256 && found.sha256 !== sha256.toLowerCase() ? "tampered" : null;
  };
  return [
    ...manifest.outputs.flatMap((output) => {
      const state = fault(output);
      return state ? [mismatch(state, output.path, output.sha256)] : [];
    }),
    ...manifest.upstream
      .filter((link) => link.sha256 && fault(link))
      .map((link) => mismatch("broken_chain", link.path, link.sha256)),
    ...(manifest.chainValid === false ? [mismatch("broken_chain", manifest.key, null)] : []),
  ];
}

export function describeMismatch({ state, file }: Mismatch): string {
  return `${file} ${{ tampered: "differs from its manifest", missing: "is missing", broken_chain: "breaks the chain" }[state]}`;
}
