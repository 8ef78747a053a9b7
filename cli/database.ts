import { DataFolderInUse } from "@/db/embedded";
import { type OpenDatabase, openDatabase } from "@/db/open";
import { Failure } from "./failure";
import { warn } from "./output";
import { dataDir, readCredential } from "./settings";

/** For the commands that start or maintain the server. All others go through the API. */
export async function openConfiguredDatabase({ migrate = true } = {}): Promise<OpenDatabase> {
  try {
    return await openDatabase({ url: process.env.DATABASE_URL?.trim(), dataDir: dataDir(), onLost, migrate });
  } catch (error) {
    const running = error instanceof DataFolderInUse && readCredential();
    if (!running) throw error;
    throw new Failure(
      `${error.message} It was last at ${running.url}; \`ewb user link\` prints a sign-in link.`,
    );
  }
}

function onLost(message: string): void {
  warn(`error: ${message}`);
  process.exit(1);
}
