export type Rules = { version: number };
export const RULES: Rules = { version: 1 };
