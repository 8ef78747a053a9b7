import { createHash, type KeyObject, verify } from "node:crypto";
import { parseInput } from "@/server/contract/parse";
import { cohortName } from "@/server/contract/wording";
import { linkFault, NO_ENTRIES, type Tip, versionFault } from "@/server/ledger/chain";
import { formatTime, micros } from "@/server/lib/time";
import { toJson } from "@/server/reporting/exports/writer";
import type { Entry } from "@/server/rules/entry";
import { RULES } from "@/server/rules/versions";
import { Discrepancy, expectSame } from "./discrepancy";
import {
  AUDIT_FORMAT,
  AUDIT_VERSION,
  AuditLine,
  type CohortLine,
  type HeaderLine,
  type SignatureLine,
} from "./format";
import { parsePublicKey } from "./key";
import { Recount } from "./recount";

export type Verified = Pick<
  HeaderLine,
  "release" | "project" | "sample" | "watermark" | "asOf" | "publicKey"
> & {
  entries: number;
  /** The last entry's hash, which stands for the whole history. */
  head: string;
  cohorts: number;
  decisions: number;
  /** Always none, since every version of the rules is kept. Programs that were written for 0.1.0 read it. */
  asRecorded: { cohorts: number; decisions: number };
};

export type Expected = { key?: KeyObject; older?: Verified };

/** Needs no server and no database. Throws a `Discrepancy` for the first thing that differs. */
export async function verifyAudit(
  lines: AsyncIterable<string> | Iterable<string>,
  expected: Expected = {},
): Promise<Verified> {
  let reader: Reader | undefined;
  let number = 0;
  for await (const given of lines) {
    const text = ++number === 1 ? given.replace(/^\uFEFF/, "") : given;
    if (text === "") continue;
    try {
      reader ??= new Reader(parseHeader(text), expected);
      await reader.take(text);
    } catch (error) {
      // An entry that is well signed and still makes no sense can trip any rule.
      throw new Discrepancy(`Line ${number}: ${(error as Error).message}`);
    }
  }
  if (!reader) throw new Discrepancy("The file is empty.");
  return reader.result();
}

function parseHeader(text: string): HeaderLine {
  const line = text.includes(AUDIT_FORMAT) ? parseLine(text) : null;
  if (line?.kind !== "header")
    throw new Discrepancy(
      "This is not the header of an audit export in UTF-8. `ewb export --format audit` makes one.",
    );
  return line;
}

function parseLine(text: string): AuditLine {
  let value: { kind?: string; schemaVersion?: number } | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Discrepancy("It is not JSON: the line was changed or cut off.");
  }
  if (value?.kind === "header" && Number(value.schemaVersion) > AUDIT_VERSION) {
    throw new Discrepancy(
      `The export has schema version ${value.schemaVersion}, and this release reads up to ${AUDIT_VERSION}. Upgrade the workbench.`,
    );
  }
  return parseInput(AuditLine, value);
}

const ORDER: AuditLine["kind"][] = ["header", "entry", "cohort", "signature"];

class Reader {
  readonly #hash = createHash("sha256");
  readonly #recount: Recount;
  readonly #key: KeyObject;
  #tip: Tip = NO_ENTRIES;
  #stage = -1;
  #unreported = new Map<string, CohortLine>();
  #cohorts = 0;

  constructor(
    readonly header: HeaderLine,
    readonly expected: Expected,
  ) {
    const { key, older } = expected;
    if (header.entryVersion > RULES.version)
      throw new Discrepancy(
        `The export follows the rules of a newer release, ${header.release}. Upgrade the workbench.`,
      );
    const own = parsePublicKey(header.publicKey);
    if (!own) throw new Discrepancy("The header's publicKey is no Ed25519 key.");
    if (key && !key.equals(own)) throw new Discrepancy("The export names another key than the one given.");
    if (older && older.project !== header.project)
      throw new Discrepancy(`The export is of ${header.project}, and the older one of ${older.project}.`);
    if (older && older.publicKey !== header.publicKey)
      throw new Discrepancy("The export names another key than the older one.");
    this.#key = own;
    this.#recount = new Recount(header.project);
  }

  async take(text: string): Promise<void> {
    const line = parseLine(text);
    const stage = ORDER.indexOf(line.kind);
    const repeats = line.kind === "entry" || line.kind === "cohort";
    if (stage < this.#stage + Number(!repeats))
      throw new Discrepancy(`This ${line.kind} line comes after the ${ORDER[this.#stage]} line.`);
    if (stage >= ORDER.indexOf("cohort") && this.#stage < ORDER.indexOf("cohort")) await this.#endEntries();
    this.#stage = stage;
    if (line.kind === "entry") await this.#takeEntry(line as unknown as Entry);
    if (line.kind === "cohort") this.#takeCohort(line);
    if (line.kind === "signature") this.#takeSignature(line, text);
    else this.#hash.update(`${text}\n`);
  }

  result(): Verified {
    if (ORDER[this.#stage] !== "signature")
      throw new Discrepancy(
        `The file ends without a signature, after entry ${this.#tip.seq}: it was cut off.`,
      );
    const { release, project, sample, watermark, asOf, publicKey } = this.header;
    const { seq: entries, hash: head } = this.#tip;
    const counts = { cohorts: this.#cohorts, decisions: this.#recount.decisions };
    const asRecorded = { cohorts: 0, decisions: 0 };
    return { release, project, sample, watermark, asOf, publicKey, entries, head, ...counts, asRecorded };
  }

  async #takeEntry(entry: Entry): Promise<void> {
    const { seq } = entry;
    const fault = versionFault(entry) ?? linkFault(this.#tip, entry);
    if (fault) throw new Discrepancy(fault);
    if (entry.project !== this.header.project)
      throw new Discrepancy(`Entry ${seq} is of ${entry.project}, and the header of ${this.header.project}.`);
    const { older } = this.expected;
    if (older && seq === older.entries && entry.hash !== older.head)
      throw new Discrepancy(
        `History was rewritten: the first ${seq} entries are not those of the older export.`,
      );
    if (older && seq > older.entries && entry.position <= micros(older.watermark))
      throw new Discrepancy(
        `History was rewritten: entry ${seq} is dated within the older export, which lacks it.`,
      );
    this.#tip = entry;
    await this.#recount.take(entry);
  }

  async #endEntries(): Promise<void> {
    const { seq, position } = this.#tip;
    const { older } = this.expected;
    if (position !== micros(this.header.watermark))
      throw new Discrepancy(
        `The entries end at ${formatTime(position)}, with entry ${seq}, and the header says ${this.header.watermark}.`,
      );
    if (older && seq < older.entries)
      throw new Discrepancy(
        `The export has ${seq} entries, and the older one ${older.entries}: history was lost, or the files are swapped.`,
      );
    await this.#recount.endCommit();
    this.#unreported = await this.#recount.report(micros(this.header.asOf));
  }

  #takeCohort(line: CohortLine): void {
    const what = `The cohort ${cohortName(line.cohort)} (${line.id})`;
    const computed = this.#unreported.get(line.id);
    if (!computed) throw new Discrepancy(`${what} is not in the entries, or is reported twice.`);
    this.#unreported.delete(line.id);
    expectSame(what, line, computed);
    this.#cohorts++;
  }

  #takeSignature(line: SignatureLine, text: string): void {
    const [missing] = this.#unreported.values();
    if (missing)
      throw new Discrepancy(`The cohort ${cohortName(missing.cohort)} (${missing.id}) is not reported.`);
    if (line.digest !== this.#hash.digest("hex"))
      throw new Discrepancy("The lines above do not match the digest that was signed.");
    // Nothing else covers how this line is spelled.
    if (
      text !== toJson(line) ||
      !verify(null, Buffer.from(line.digest), this.#key, Buffer.from(line.signature, "hex"))
    )
      throw new Discrepancy("The signature is not the key's.");
  }
}
