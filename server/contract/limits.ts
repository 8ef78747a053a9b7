const KIB = 1024;
const MIB = 1024 * KIB;

// A request is one commit, and a larger one would keep other writers waiting.
export const REQUEST_RECORDS_MAX = 5_000;
export const REQUEST_BYTES_MAX = 16 * MIB;
// An empty object is two bytes as text, and thirty times that once parsed.
export const REQUEST_OBJECTS_MAX = 1_000_000;
export const JSON_DEPTH_MAX = 32;
export const FILE_BYTES_MAX = 256 * MIB;
export const PAYLOAD_BYTES_MAX = MIB;
export const NAME_LENGTH_MAX = 256;
export const TEXT_BYTES_MAX = 16 * KIB;
export const LIST_LENGTH_MAX = 1_000;
// A goal's protected files are looked for among these, so the list must hold nearly any real commit.
export const CHANGED_FILES_MAX = 50_000;
export const CHANGED_FILES_BYTES_MAX = 4 * MIB;
// Every page ranks all cohorts, and each new config of a trusted set-up begins on probation.
export const AGENT_COHORTS_MAX = 200;
// Leaves room for a sender's wrong clock or zone, and no more.
export const FUTURE_HOURS_MAX = 24;
export const PAGE_ROWS_MAX = 200;
// A mission is folded whole whenever one of its parts changes.
export const MISSION_PARTS_MAX = 10_000;
export const EXPORT_ROWS_MAX = 5_000;
export const EXPORT_BYTES_MAX = 8 * MIB;
