export const READ = 0;
/** Asked for as level 1 where that is the ceiling. */
export const WORK = 2;
export const PUSH = 3;
export const PULL_REQUEST = 4;
export const MERGE = 5;
