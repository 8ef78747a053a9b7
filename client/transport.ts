import { ApiError, ConnectionError, type ProblemDocument } from "./errors";

export type ClientOptions = {
  /** Where the workbench is, without `/api/v1`. */
  url: string;
  token: string;
  /** For each request. Default: five minutes. */
  timeoutMs?: number;
  /** Makes each request but a download, in place of `fetch`. */
  exchange?: Exchange;
};

export type Outgoing = { method: Method; headers: Record<string, string>; body?: string };
export type Answer = { status: number; text: string };
export type Exchange = (url: URL, request: Outgoing, timeoutMs: number) => Promise<Answer>;

export type Query = Record<string, string | number | boolean | readonly string[] | null | undefined>;
export type RequestOptions = { query?: Query; body?: unknown };
export type Method = "GET" | "POST" | "PATCH" | "PUT" | "DELETE";

const TIMEOUT_MS = 5 * 60_000;

export class Transport {
  readonly url: string;
  readonly #token: string;
  readonly #timeoutMs: number;
  readonly #exchange: Exchange;

  constructor({ url, token, timeoutMs = TIMEOUT_MS, exchange = fetchAnswer }: ClientOptions) {
    // Both usually come from the environment, where one that is missing has no type to catch it.
    if (!url || !token)
      throw new TypeError(`The client needs a ${url ? "token" : "url"}, and was given none.`);
    this.url = url.replace(/\/+$/, "");
    this.#token = token;
    this.#timeoutMs = timeoutMs;
    this.#exchange = exchange;
  }

  /** Any endpoint under `/api/v1` that answers in JSON. */
  async request<Reply>(method: Method, path: string, options?: RequestOptions): Promise<Reply> {
    const { status, text } = await this.send(method, path, options);
    if (status === 204) return undefined as Reply;
    return (objectIn(text) ?? this.refuseStranger(status)) as Reply;
  }

  /** The reply as it came. A problem document, or anything else that is no answer of the API's, is thrown. */
  async send(method: Method, path: string, { query, body }: RequestOptions = {}): Promise<Answer> {
    const answer = this.#exchange(this.address(path, query), this.outgoing(method, body), this.#timeoutMs);
    return this.accepted(await this.reaching(answer));
  }

  /** A reply to read as a stream. It may take any time, as long as it keeps coming. */
  async download(method: Method, path: string, { query, body }: RequestOptions = {}): Promise<Response> {
    const response = await this.reaching(open(this.address(path, query), this.outgoing(method, body)));
    if (response.ok && response.headers.has("content-disposition")) return response;
    return this.refuseStranger(this.accepted(await this.reaching(readAnswer(response))).status);
  }

  private address(path: string, query: Query = {}): URL {
    const url = new URL(`${this.url}/api/v1${path}`);
    for (const [name, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) url.searchParams.append(name, String(each));
    }
    return url;
  }

  private outgoing(method: Method, body: unknown): Outgoing {
    return {
      method,
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    };
  }

  private reaching<Value>(pending: Promise<Value>): Promise<Value> {
    return pending.catch((error: Error) => Promise.reject(new ConnectionError(this.url, error)));
  }

  private accepted(answer: Answer): Answer {
    if (answer.status >= 300) {
      const reply: (ProblemDocument & { state?: string }) | undefined = objectIn(answer.text);
      if (reply?.code) throw new ApiError(answer.status, reply);
      // An action that was denied or conflicted is an answer, whatever its status.
      if (!reply?.state) this.refuseStranger(answer.status);
    }
    return answer;
  }

  private refuseStranger(status: number): never {
    throw new ApiError(status, {
      detail: `${this.url} answered with status ${status}, and not as a workbench does. Check the address.`,
    });
  }
}

async function fetchAnswer(url: URL, request: Outgoing, timeoutMs: number): Promise<Answer> {
  return readAnswer(await open(url, request, AbortSignal.timeout(timeoutMs)));
}

function open(url: URL, request: Outgoing, signal?: AbortSignal): Promise<Response> {
  // Following a redirect would turn a POST into a GET, and report a success that never was.
  return fetch(url, { ...request, signal, redirect: "manual" });
}

async function readAnswer(response: Response): Promise<Answer> {
  return { status: response.status, text: await response.text() };
}

function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
