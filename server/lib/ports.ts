export const PORT_REFUSAL = "Browsers and fetch refuse that port, which belongs to another protocol.";

/** Whether `fetch` failed for its port alone. */
export function isPortRefusal(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof Error && error.cause.message === "bad port";
}

/** Browsers refuse the same ports as `fetch`. This asks it, with a dispatcher that connects to nothing. */
export function isRefusedPort(port: number): Promise<boolean> {
  const dispatcher = {
    dispatch(): never {
      throw new Error("The port was accepted.");
    },
  };
  return fetch(`http://127.0.0.1:${port}`, { dispatcher } as RequestInit).then(() => false, isPortRefusal);
}
