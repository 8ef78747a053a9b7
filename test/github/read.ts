import { gitHubApi } from "@/cli/github/api";
import { readGitHub } from "@/cli/github/read";
import { EvidenceRecord } from "@/server/contract/records/record";
import { at } from "./samples";

/** One sync's reading of the stand-in at this address. */
export async function readHub(url: string, { owners = {}, since = at(0), waits = [], checks = [] } = {}) {
  const api = gitHubApi({
    baseUrl: url,
    token: "sample",
    onWait: (seconds) => waits.push(seconds),
    secondMs: 1,
  });
  const reading = await readGitHub(api, {
    owner: "acme",
    repo: "shop",
    project: "shop",
    resource: undefined,
    since: new Date(since),
    checks,
    agents: {},
    ownersOf: async (commits) =>
      new Map(Object.entries(owners).filter(([commit]) => commits.includes(commit))),
  });
  const parsed = reading.records.map((record) => EvidenceRecord.parse(record));
  return { ...reading, of: (type: string) => parsed.filter((record) => record.type === type) };
}
