import type { KeyObject } from "node:crypto";
import { publicKeyText } from "@/server/audit/key";
import { signed } from "@/server/audit/write";
import { digest } from "@/server/contract/ids";
import { chainHash, GENESIS } from "@/server/ledger/chain";
import type { Json } from "./api";

/** What the holder of a key could do to an audit export: edit the lines, then mend the chain and sign again. */
export async function forge(text: string, edit: (lines: Json[]) => unknown, key: KeyObject) {
  const lines: Json[] = text
    .trim()
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  edit(lines);
  lines[0].publicKey = publicKeyText(key);
  let tip = { seq: 0, hash: GENESIS };
  for (const entry of lines.filter(({ kind }) => kind === "entry")) {
    Object.assign(entry, { seq: tip.seq + 1, bodyDigest: digest(entry.body) });
    tip = Object.assign(entry, { hash: chainHash(tip.hash, entry) });
  }
  let result = "";
  for await (const piece of signed([lines], key)) result += piece;
  return result;
}
