import * as z from "zod";
import { Commit, RECORD_FIELDS } from "@/server/contract/fields";
import { ABOUT_ATTEMPT } from "./attempt";
import { Probing } from "./check";

/** What probing found after the check was recorded. It changes no verdict. */
export const ProbeRecord = z.strictObject({
  type: z.literal("probe"),
  ...RECORD_FIELDS,
  ...ABOUT_ATTEMPT,
  base: Commit,
  tree: Commit.describe("It is shown with a check of this tree against that base"),
  ...Probing.shape,
});
