/** For a source that does not say what kind of work it was. */
export const DEFAULT_CAPABILITY = "code-change";
