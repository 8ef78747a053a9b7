import type { Option } from "commander";
import type { Client } from "@/client";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { Reading } from "@/server/integrations/formats/reading";

export type ImportRequest<Options = object> = {
  /** The files that the format claims, or the folders. */
  paths: string[];
  project: string | undefined;
  /** All of the command's options. `--commit`, `--branch` and `--resource` are there for any format. */
  options: Options & { commit?: string; branch?: string; resource?: string };
  /** Absent in a dry run. */
  client: Client | undefined;
};

export type Imported = Reading & {
  /** The name under which the workbench shows whether the last reading was whole. Default: the format's. */
  source?: string;
  /** Whether the record is dropped, and not refused, when the workbench has its id with other content. */
  yields?: (record: EvidenceInput, code?: string) => boolean;
  /** Lines to show once the records are in. */
  summary?: () => Promise<string[]>;
};

export type ImportFormat<Options = object> = {
  /** Options that only this format reads. */
  options?: Option[];
  /** Whether a folder is this format's as a whole. */
  claimsFolder?(path: string): boolean | Promise<boolean>;
  /** Whether a file is in this format, by the first 64 KiB of its text. */
  claimsFile?(head: string, path: string): boolean;
  read(request: ImportRequest<Options>): Promise<Imported>;
};
