/** An RFC 9457 problem document, as the API sends it. */
export type ProblemDocument = {
  code?: string;
  title?: string;
  detail?: string;
  index?: number;
  field?: string;
};

/** The workbench answered, and refused. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  /** Stable, unlike the message. */
  readonly code: string;
  /** For bad input: the record's place in the request, and the path of the field. */
  readonly index?: number;
  readonly field?: string;

  constructor(
    readonly status: number,
    problem: ProblemDocument,
  ) {
    super(problem.detail ?? problem.title ?? `The workbench answered with status ${status}.`);
    this.code = problem.code ?? "unexpected_reply";
    this.index = problem.index;
    this.field = problem.field;
  }
}

/** No answer came, so a write may or may not have happened. Evidence and actions are safe to send again. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";

  constructor(url: string, cause: Error) {
    const { code, message } = (cause.cause ?? cause) as Error & { code?: unknown };
    super(`No answer from ${url} (${typeof code === "string" ? code : message}).`, { cause });
  }
}
