import picomatch from "picomatch";
import type { ChangedFiles } from "./changed-files";
import type { ProofResult } from "./records/proof";

/** Why a run of a goal that protects these globs says nothing of the change, if so. An agent's own list excuses no failure. */
export function findProtectedChange(
  globs: string[],
  lists: (ChangedFiles & { byAgent?: true })[],
  result: ProofResult,
): "protected_file_changed" | "changed_files_cut" | null {
  if (globs.length === 0) return null;
  const changes = lists.filter(({ byAgent }) => !byAgent || result !== "failed");
  const isProtected = picomatch(globs, { dot: true });
  if (changes.some(({ changedFiles }) => changedFiles?.some((file) => isProtected(file))))
    return "protected_file_changed";
  return changes.some(({ filesLeftOut }) => filesLeftOut) ? "changed_files_cut" : null;
}
