// The thread that `readInThread` starts.
import { parentPort, workerData } from "node:worker_threads";
import { Problem } from "@/server/contract/problem";
import { readMissionFolder } from "@/server/integrations/formats/missions";

try {
  const { records, notes } = readMissionFolder(...(workerData as Parameters<typeof readMissionFolder>));
  parentPort?.postMessage({ reading: { records, notes } });
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  parentPort?.postMessage({ refusal: { code: error.code, message: error.message } });
}
