import { availableParallelism, cpus, totalmem } from "node:os";
import { Argument, program } from "commander";
import setUpScratch from "@/test/setup-scratch";
import { isMet, type Part, TABLE_HEAD, tableRow } from "./figure";

const PARTS: Record<string, () => Promise<{ measure: Part }>> = {
  check: () => import("./check"),
  views: () => import("./views"),
  growth: () => import("./growth"),
  overview: () => import("./overview"),
  writes: () => import("./writes"),
  waits: () => import("./waits"),
  admission: () => import("./admission"),
  hook: () => import("./hook"),
  junit: () => import("./junit"),
  readers: () => import("./readers"),
  coverage: async () => ({ measure: (await import("./readers")).measureCoverage }),
  change: () => import("./change"),
  export: () => import("./export"),
  policy: () => import("./policy"),
};

program
  .name("npm run bench --")
  .description("Measure each ratio of docs/performance.md, and fail if one misses its target")
  .addArgument(new Argument("[parts...]", "the parts to run (default: all)").choices(Object.keys(PARTS)))
  .parse();

process.on("exit", setUpScratch());

const memoryGib = Math.round(totalmem() / 2 ** 30);
console.log(
  `${availableParallelism()} cores (${cpus()[0]?.model}), ${memoryGib} GiB, Node ${process.version}`,
);
for (const [name, load] of Object.entries(PARTS)) {
  if (program.args.length > 0 && !program.args.includes(name)) continue;
  console.log(`\n${name}\n\n${TABLE_HEAD}`);
  for await (const figure of (await load()).measure()) {
    console.log(tableRow(figure));
    if (!isMet(figure)) process.exitCode = 1;
  }
}
