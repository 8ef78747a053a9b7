import { rootMessage } from "@/db/database";
import type { ReportFile } from "@/server/reporting/missions/report";

export type Download = { name: string; type: string; headers?: Record<string, string> };

/**
 * Makes each piece only when the client has taken the last, so one that is slow or gone costs nothing.
 * A failure breaks the connection off: the file must not look whole.
 */
export function toStream(pieces: AsyncGenerator<string>): ReadableStream<Uint8Array<ArrayBuffer>> {
  return new ReadableStream(
    {
      async pull(controller): Promise<void> {
        const { done, value } = await pieces.next().catch((error) => {
          throw new Error(`A download was broken off: ${rootMessage(error)}`);
        });
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
      cancel: async () => void (await pieces.return(undefined)),
    },
    { highWaterMark: 0 },
  );
}

/** The name is always one of ours, so it needs no escaping. */
export function download(body: ReadableStream | string, { name, type, headers }: Download): Response {
  const disposition = `attachment; filename="${name}"`;
  return new Response(body, {
    headers: {
      "content-type": type,
      "content-disposition": disposition,
      "cache-control": "no-store",
      ...headers,
    },
  });
}

export function downloadText({ name, type, text }: ReportFile): Response {
  return download(text, { name, type: `${type}; charset=utf-8` });
}

/** An instant as part of a file's name. */
export function formatStamp(instant: string): string {
  return `${instant.slice(0, 19).replace(/[-:]/g, "")}Z`;
}
