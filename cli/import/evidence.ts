import { readEvidence } from "@/server/integrations/formats/evidence";
import { joinReadings } from "@/server/integrations/formats/reading";
import { loadFiles } from "./files";
import type { ImportFormat } from "./format";

export const evidence: ImportFormat = {
  claimsFile: (head) =>
    /^\s*[[{]/.test(head) && /"type"\s*:\s*"(?:attempt|verification|proof)"|"occurredAt"\s*:/.test(head),
  read: async ({ paths, project }) =>
    joinReadings((await loadFiles(paths)).map((file) => readEvidence(file, project))),
};
