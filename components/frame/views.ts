/** The rail, in order. `key` is the letter that follows `g`. */
export const VIEWS = [
  { view: "overview", title: "Overview", key: "o" },
  { view: "attention", title: "Attention", key: "a" },
  { view: "missions", title: "Missions", key: "m" },
  { view: "proofs", title: "Proofs", key: "p" },
  { view: "verification", title: "Verification", key: "v" },
  { view: "autonomy", title: "Autonomy", key: "u" },
  { view: "activity", title: "Activity", key: "y" },
];

export const TOOLS = [
  { view: "search", title: "Search", key: "s" },
  { view: "changes", title: "What changed", key: "c" },
];

/** Pages that stand under another entry of the rail. */
export const PARENT_VIEWS: Record<string, string> = {
  findings: "attention",
  reports: "missions",
  compare: "autonomy",
};
