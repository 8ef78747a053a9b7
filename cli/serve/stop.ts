import { warn } from "@/cli/output";

const STOP_DEADLINE_MS = 20_000;

/** The listeners stay, because npm passes on a Ctrl-C that the terminal has already sent. */
export async function stopSignal(): Promise<void> {
  await new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  setTimeout(() => {
    warn("error: Work that was under way did not end in time, and was cut off.");
    process.exit(1);
  }, STOP_DEADLINE_MS);
}
