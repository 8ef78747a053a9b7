import { CHANGED_FILES_BYTES_MAX, CHANGED_FILES_MAX } from "./limits";

export type ChangedFiles = { changedFiles?: string[]; filesLeftOut?: number };

/** As many as a record can hold, and the number of the rest. */
export function fitChangedFiles(files: string[] | undefined): ChangedFiles {
  let bytes = 0;
  const changedFiles = files?.slice(0, CHANGED_FILES_MAX).filter((file) => {
    bytes += new TextEncoder().encode(file).length;
    return bytes <= CHANGED_FILES_BYTES_MAX;
  });
  const filesLeftOut = (files?.length ?? 0) - (changedFiles?.length ?? 0);
  return filesLeftOut > 0 ? { changedFiles, filesLeftOut } : { changedFiles };
}
