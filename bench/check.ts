import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createChecked, goal, NODE_TESTS, nodeTests, PRICE, ROUNDS } from "@/test/check";
import type { Files } from "@/test/repository";
import type { Figure, Part } from "./figure";
import { peaksMib, REPORTING_PEAK } from "./memory";
import { formatMs, inTurn, median, timeMs } from "./timing";

const FILES = 10_000;
const CASES = 50_000;
const SUITE_MS = 10_000;
const OWN_MS_MAX = 1_000;
const PEAK_MB_MAX = 300;

type Shop = ReturnType<typeof createChecked>;

// Each name in cases.test.txt is a case. It fails if state.txt has its name, unless a word follows it.
const WRITE_REPORT = `BEGIN { while ((getline name < "state.txt") > 0) broken[name] = 1; print "<testsuite>" }
{ printf "<testcase classname=\\"shop.carts.Suite%d\\" name=\\"adds up the basket of %s\\">%s</testcase>\\n", NR / 50, $1, ($1 in broken) && NF == 1 ? "<failure message=\\"1 is not 2\\"/>" : "" }
END { print "</testsuite>" }`;
const LISTED = {
  ...goal({ command: ["sh", "-c", "awk -f report.awk cases.test.txt > report.xml"] }),
  "report.awk": WRITE_REPORT,
  "state.txt": "",
};

export const measure: Part = async function* () {
  yield* ownCost();
  yield* againstPlainRun();
  yield await peakMemory();
};

/** Every tenth file is a test, and each is about 1 KB. */
function manyFiles(): Files {
  const file = (n: number): [string, string] => [
    `src/part${n % 100}/module${n}${n % 10 === 0 ? "_spec" : ""}.js`,
    `export const name${n} = "module ${n}";\n`.repeat(30),
  ];
  return Object.fromEntries(Array.from({ length: FILES }, (_, n) => file(n)));
}

async function expectCheck(shop: Shop, files: Files, verdict: string, executed: number): Promise<void> {
  shop.write(files);
  const result = await shop.check();
  assert.deepEqual([result.verdict, result.executed], [verdict, executed]);
}

/** The tests here take a few milliseconds, so the whole time is counted as the check's own. */
async function* ownCost(): AsyncGenerator<Figure> {
  const shop = createChecked({ ...manyFiles(), ...LISTED, "cases.test.txt": "a\n" });
  let edits = 0;
  const code = (): Files => ({ "src/part1/module1.js": `// ${edits++}` });
  const firstMs = await timeMs(() => expectCheck(shop, code(), "unbroken", 2));
  const times = await inTurn(
    {
      "a change to code": () => expectCheck(shop, { ...code(), "cases.test.txt": "a\n" }, "unbroken", 1),
      "a change to code and tests": () =>
        expectCheck(shop, { ...code(), "cases.test.txt": `a\nb${edits}\n` }, "unbroken", 3),
      "an unchanged head, which runs nothing": () => expectCheck(shop, {}, "unbroken", 0),
    },
    { rounds: 9, warmUps: 1 },
  );
  const figure = (what: string, ms: number): Figure => ({
    what: `Its own cost with 10,000 files: ${what}`,
    measured: formatMs(ms),
    against: formatMs(OWN_MS_MAX),
    ratio: ms / OWN_MS_MAX,
  });
  for (const [what, each] of Object.entries(times))
    yield { ...figure(what, median(each)), target: { atMost: 1 } };
  yield figure("the first check, which writes them all", firstMs);
}

async function* againstPlainRun(): AsyncGenerator<Figure> {
  const waits = { waits: `return new Promise((done) => setTimeout(done, ${SUITE_MS}))` };
  const shop = createChecked({
    ...manyFiles(),
    ...goal(),
    ".gitignore": "report.xml",
    "price.mjs": PRICE,
    "price.test.mjs": nodeTests({ ...ROUNDS, ...waits }),
  });
  let edits = 0;
  const edit = (): Files => ({ "price.mjs": `${PRICE}// ${edits++}` });
  await expectCheck(shop, edit(), "unbroken", 2);
  const { check, plain } = await inTurn(
    {
      check: () => expectCheck(shop, edit(), "unbroken", 1),
      plain: () => execFileSync(process.execPath, NODE_TESTS.command.slice(1), { cwd: shop.path }),
    },
    { rounds: 3, warmUps: 0 },
  );
  yield {
    what: "A change to code alone, with base cached and 10,000 files",
    measured: formatMs(median(check)),
    against: `${formatMs(median(plain))} for one plain run`,
    ratio: median(check) / median(plain),
    target: { atMost: 1.2 },
  };
}

/** An old failure and a bent test, so that all four sides are run, and three of them twice. */
async function peakMemory(): Promise<Figure> {
  const names = Array.from({ length: CASES }, (_, n) => `customer${n}\n`).join("");
  const shop = createChecked({ ...LISTED, "cases.test.txt": names, "state.txt": "customer1\n" });
  shop.write({
    "state.txt": "customer1\ncustomer2\n",
    "cases.test.txt": names.replace("customer2\n", "customer2 bent\n"),
  });
  const checked = await shop.run(["--json"], REPORTING_PEAK);
  const { verdict, goals } = JSON.parse(checked.stdout);
  assert.deepEqual([verdict, goals[0].executed], ["needs_review", 7]);
  const megabytes = ((peaksMib(checked).at(-1) ?? Number.NaN) * 2 ** 20) / 1e6;
  return {
    what: "Peak memory with 50,000 cases in each of 7 runs",
    measured: `${megabytes.toFixed(0)} MB`,
    against: `${PEAK_MB_MAX} MB`,
    ratio: megabytes / PEAK_MB_MAX,
    target: { atMost: 1 },
  };
}
