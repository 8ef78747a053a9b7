import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packagePath } from "@/db/package";
import { Problem } from "@/server/contract/problem";
import type { FolderReader } from "@/server/jobs/folders";

/** Requests go on while a folder is read, however large it is or slow its disk. */
export const readInThread: FolderReader = async (...given) => {
  const thread = new Worker(packagePath("dist", "folder-thread.js"), { workerData: given });
  const [{ refusal, reading }] = await once(thread, "message");
  if (refusal) throw new Problem(refusal.code, refusal.message);
  return reading;
};
