import { spawnEwb } from "./command";

export type Worker = Awaited<ReturnType<typeof startWorker>>;

/** Runs the built `ewb worker`, and returns once it is ready. */
export async function startWorker(url: string) {
  const { child, finished } = spawnEwb(["worker"], { env: { DATABASE_URL: url } });
  await new Promise((resolve, reject) => {
    child.stdout.once("data", resolve);
    void finished.then(({ stderr }) => reject(new Error(`The worker did not start:\n${stderr}`)));
  });
  return {
    pid: child.pid!,
    stop: (signal: NodeJS.Signals = "SIGTERM") => {
      child.kill(signal);
      return finished;
    },
  };
}
