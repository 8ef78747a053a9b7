import { ApiError, ConnectionError, type ProblemDocument } from "./errors";

export type ClientOptions = {
  /** Where the workbench is, without `/api/v1`. */
  url: string;
  token: string;
  /** For each request. Default: five minutes. */
  timeoutMs?: number;
};

export type Query = Record<string, string | number | boolean | readonly string[] | null | undefined>;
export type RequestOptions = { query?: Query; body?: unknown };
export type Method = "GET" | "POST" | "PATCH" | "PUT" | "DELETE";

const TIMEOUT_MS = 5 * 60_000;

export class Transport {
  readonly url: string;
  readonly #token: string;
  readonly #timeoutMs: number;

  constructor({ url, token, timeoutMs = TIMEOUT_MS }: ClientOptions) {
    this.url = url.replace(/\/+$/, "");
    this.#token = token;
    this.#timeoutMs = timeoutMs;
  }

  /** Any endpoint under `/api/v1` that answers in JSON. */
  async request<Reply>(method: Method, path: string, options?: RequestOptions): Promise<Reply> {
    const { status, text } = await this.send(method, path, options);
    if (status === 204) return undefined as Reply;
    return (objectIn(text) ?? this.refuseStranger(status)) as Reply;
  }

  /** The reply as it came. A problem document, or anything else that is no answer of the API's, is thrown. */
  async send(
    method: Method,
    path: string,
    options?: RequestOptions,
  ): Promise<{ status: number; headers: Headers; text: string }> {
    return this.answer(await this.open(method, path, options, AbortSignal.timeout(this.#timeoutMs)));
  }

  /** A reply to read as a stream. It may take any time, as long as it keeps coming. */
  async download(method: Method, path: string, options?: RequestOptions): Promise<Response> {
    const response = await this.open(method, path, options);
    if (response.ok && response.headers.has("content-disposition")) return response;
    return this.refuseStranger((await this.answer(response)).status);
  }

  private open(
    method: Method,
    path: string,
    { query = {}, body }: RequestOptions = {},
    signal?: AbortSignal,
  ): Promise<Response> {
    const url = new URL(`${this.url}/api/v1${path}`);
    for (const [name, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) url.searchParams.append(name, String(each));
    }
    return fetch(url, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
      // Following one would turn a POST into a GET, and report a success that never was.
      redirect: "manual",
      signal,
    }).catch((error: Error) => Promise.reject(new ConnectionError(this.url, error)));
  }

  private async answer(response: Response): Promise<{ status: number; headers: Headers; text: string }> {
    const { status, headers } = response;
    const text = await response
      .text()
      .catch((error: Error) => Promise.reject(new ConnectionError(this.url, error)));
    if (status >= 300) {
      const reply: (ProblemDocument & { state?: string }) | undefined = objectIn(text);
      if (reply?.code) throw new ApiError(status, reply);
      // An action that was denied or conflicted is an answer, whatever its status.
      if (!reply?.state) this.refuseStranger(status);
    }
    return { status, headers, text };
  }

  private refuseStranger(status: number): never {
    throw new ApiError(status, {
      detail: `${this.url} answered with status ${status}, and not as a workbench does. Check the address.`,
    });
  }
}

function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
