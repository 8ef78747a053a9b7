/** Runs work that must clear up after itself. A signal to this process aborts it, with the signal as the reason. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const interrupt = new AbortController();
  const abort = (name: string): void => interrupt.abort(name);
  const names = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const name of names) process.on(name, abort);
  try {
    return await work(interrupt.signal);
  } finally {
    for (const name of names) process.off(name, abort);
  }
}
