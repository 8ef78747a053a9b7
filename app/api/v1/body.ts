import { REQUEST_BYTES_MAX, REQUEST_RECORDS_MAX } from "@/server/contract/limits";
import { invalid, requestParser } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";

/** Stops reading at the limit, so a small compressed body cannot grow past it. */
export async function readText(request: Request): Promise<string> {
  if (Number(request.headers.get("content-length")) > REQUEST_BYTES_MAX) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  try {
    for await (const chunk of decompressed(request)) {
      bytes += chunk.length;
      if (bytes > REQUEST_BYTES_MAX) throw tooLarge();
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw error instanceof Problem
      ? error
      : invalid(
          "The body is cut off, or is not UTF-8 in the stated Content-Encoding. A gzipped one needs Content-Encoding: gzip",
          "",
        );
  }
}

/** A JSON array, one indented object, or NDJSON. */
export function parseRecords(text: string): unknown[] {
  const parseJson = requestParser();
  if (/^\s*(?:\[|\{[ \t]*[\r\n])/.test(text)) return [parseJson(text)].flat();
  const records: unknown[] = [];
  for (const [line] of text.matchAll(/\S[^\r\n]*/g)) {
    if (records.length === REQUEST_RECORDS_MAX) {
      throw new Problem(
        "limit_exceeded",
        `A request may hold ${REQUEST_RECORDS_MAX} records. Split this one.`,
      );
    }
    records.push(parseJson(line, records.length));
  }
  if (records.length === 0)
    throw invalid("The body is empty; send a JSON array of records, or one on each line", "");
  return records;
}

function decompressed({ body, headers }: Request): AsyncIterable<Uint8Array> {
  const encoding = headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip" && encoding !== "deflate") {
    throw new Problem("unsupported_encoding", "Content-Encoding must be gzip or deflate, or be left out.");
  }
  const stream = body ?? new Blob([]).stream();
  // The DOM's types do not know that Node's streams can be iterated.
  return (encoding === "identity"
    ? stream
    : stream.pipeThrough(new DecompressionStream(encoding))) as unknown as AsyncIterable<Uint8Array>;
}

function tooLarge(): Problem {
  return new Problem(
    "limit_exceeded",
    `A request may hold ${REQUEST_BYTES_MAX / 2 ** 20} MiB after decompression. Split this one.`,
  );
}
