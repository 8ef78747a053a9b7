const STATUS = {
  invalid_input: 400,
  invalid_cursor: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  already_exists: 409,
  id_conflict: 409,
  goal_version_conflict: 409,
  request_id_conflict: 409,
  limit_exceeded: 413,
  unsupported_encoding: 415,
  internal_error: 500,
  action_failed: 503,
  database_unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUS;

/** Where in the input: the record's index in its request, and the path of the field. */
export type Place = { index?: number; field?: string };

/** A refusal that the caller can act on. Any other error is a fault of ours. */
export class Problem extends Error {
  readonly status: number;

  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly place: Place = {},
  ) {
    super(detail);
    this.name = "Problem";
    this.status = STATUS[code];
  }
}
