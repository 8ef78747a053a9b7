import type { Finding, Observation } from "@/db/schema/sentinel";
import type { AttentionSection } from "@/server/contract/finding";
import type { Micros } from "@/server/lib/time";

/** What the rest of the workbench needs to know of a detector. */
export type DetectorTraits = {
  name: string;
  /** Where its findings stand in Attention. A critical or high regression needs a decision instead. */
  section: AttentionSection;
  /** An operator's record of the remediation resolves it. */
  remediable?: boolean;
  /** Acknowledging takes it out of Attention. */
  dismissible?: boolean;
};

export type Detector<Subject> = DetectorTraits & {
  /** Pure. Null when the condition does not hold. */
  detect(subject: Subject, now: Micros, open: Finding | undefined): Observation | null;
};
