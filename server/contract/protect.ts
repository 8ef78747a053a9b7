import picomatch from "picomatch";
import type { ChangedFiles } from "./records/changed-files";

/** Why a goal that protects these globs says nothing of such a change, if so. */
export function findProtectedChange(
  globs: string[],
  changes: ChangedFiles[],
): "protected_file_changed" | "changed_files_cut" | null {
  if (globs.length === 0) return null;
  const isProtected = picomatch(globs, { dot: true });
  if (changes.some(({ changedFiles }) => changedFiles?.some((file) => isProtected(file))))
    return "protected_file_changed";
  return changes.some(({ filesLeftOut }) => filesLeftOut) ? "changed_files_cut" : null;
}
