import { systemCaller } from "@/server/access/caller";
import { deriveId } from "@/server/contract/ids";
import { setRetention } from "@/server/intake/retention";
import { DAY, HOUR } from "@/server/lib/time";
import { type Beat, operate, SAMPLE, sampleCommit } from "./story";
import { attempt, checks, proof, setUp } from "./work";

const LARGE = setUp("docs", "docs-agent", "atlas-2");

/** An old failure whose log has expired, and a record that was sent by mistake and retracted. */
export function upkeepStory(): Beat[] {
  const log = "docs/setup.md:41: broken link to ./install.md\n1 error, so nothing was built";
  const failure = { commit: sampleCommit("docs-broken-link"), payload: log };
  const reason = "A dry run of the reporter, sent by mistake";
  return [
    {
      ago: 27 * DAY,
      records: [proof("docs-build", "broken-link", "failed", failure, [{ name: "links", status: "failed" }])],
    },
    { ago: 26 * DAY, run: (db) => setRetention(db, systemCaller("Setup"), SAMPLE, { payloadDays: 21 }) },
    {
      ago: 4 * DAY + 2 * HOUR,
      records: [
        attempt("docs-dry-run", LARGE, 0, { title: "Try the reporter", commit: null }),
        checks("docs-dry-run", "failed"),
      ],
    },
    {
      ago: 4 * DAY + HOUR,
      run: (db) =>
        operate(db, {
          action: "evidence.retract",
          subject: deriveId("ent", SAMPLE, "attempt", "docs-dry-run", null),
          reason,
        }),
    },
  ];
}
