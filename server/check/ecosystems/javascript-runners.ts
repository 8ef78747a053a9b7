import { basename } from "node:path";

export type Runner = {
  /** The index of the word that makes a command this runner, or -1. */
  find: (words: string[]) => number;
  format: "junit" | "jest";
  /** What makes it run every test once, and write its report to the path. */
  flags: (report: string) => string[];
  /** What makes it write LCOV to `lcov.info` in the folder, or beside it, if it can with what is installed. */
  coverage?: (folder: string, words: string[], installed: string[]) => string[];
  /** Options that would clash with those, and those of them that take the next word as their value. */
  clashing: { alone?: RegExp; valued?: RegExp };
  /** It takes no option after a file. */
  flagsFirst?: boolean;
  /** For a project without a test script: how to start it, and the files that configure it. */
  command: string;
  config?: RegExp;
};

const named =
  (name: RegExp): Runner["find"] =>
  (words) =>
    words.findIndex((word) => name.test(basename(word)));

const followedBy =
  (program: RegExp, word: string): Runner["find"] =>
  (words) =>
    named(program)(words) < 0 ? -1 : words.indexOf(word, named(program)(words));

export const RUNNERS = {
  vitest: {
    find: named(/^vitest(?:\.mjs)?$/),
    format: "junit",
    flags: (report) => [
      "--run",
      "--bail=0",
      "--reporter=default",
      "--reporter=junit",
      `--outputFile.junit=${report}`,
    ],
    coverage(folder, _words, installed): string[] {
      const provider = ["v8", "istanbul"].find((name) => installed.includes(`@vitest/coverage-${name}`));
      const options = [
        "enabled",
        `provider=${provider}`,
        "reporter=lcovonly",
        `reportsDirectory=${folder}`,
        "reportOnFailure",
      ];
      return provider ? options.map((option) => `--coverage.${option}`) : [];
    },
    clashing: {
      alone: /^(?:--run|--watch|-w|--ui|--update|-u)$/,
      valued: /^--(?:bail|reporter|outputFile\S*)$/,
    },
    command: "vitest",
    config: /^vitest\.(?:config|workspace)\.\w+$/,
  },
  jest: {
    find: (words) =>
      Math.max(named(/^jest(?:\.js)?$/)(words), followedBy(/^(?:react-scripts|craco)$/, "test")(words)),
    format: "jest",
    flags: (report) => ["--ci", "--bail=0", "--json", `--outputFile=${report}`],
    // The default provider rewrites the code, which fails a test that turns a function into text.
    coverage: (folder, words) => [
      ...(words.includes("--coverage") ? [] : ["--coverage", "--coverageProvider=v8"]),
      ...["--coverageReporters=lcovonly", `--coverageDirectory=${folder}`],
    ],
    clashing: {
      alone: /^(?:--ci|--json|--watch|--watchAll|--updateSnapshot|-u)$/,
      valued: /^(?:--bail|-b|--outputFile)$/,
    },
    command: "jest",
    config: /^jest\.config\.\w+$/,
  },
  mocha: {
    find: named(/^_?mocha(?:\.js)?$/),
    format: "junit",
    flags: (report) => ["--no-bail", "--reporter=xunit", `--reporter-option=output=${report}`],
    clashing: { alone: /^(?:--bail|-b|--watch|-w)$/, valued: /^(?:--reporter(?:-options?)?|-R|-O)$/ },
    command: "mocha",
    config: /^\.mocharc\.\w+$/,
  },
  bun: {
    find: (words) => words.findIndex((word, at) => word === "test" && words[at - 1] === "bun"),
    format: "junit",
    flags: (report) => ["--reporter=junit", `--reporter-outfile=${report}`],
    coverage: (folder) => ["--coverage", "--coverage-reporter=lcov", `--coverage-dir=${folder}`],
    clashing: { alone: /^--(?:bail|watch|update-snapshots)$/, valued: /^--reporter(?:-outfile)?$/ },
    command: "bun test",
    config: /^(?:bunfig\.toml|bun\.lockb?)$/,
  },
  node: {
    find: followedBy(/^(?:node|tsx)$/, "--test"),
    format: "junit",
    flags: (report) => [
      ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
      ...["--test-reporter=junit", `--test-reporter-destination=${report}`],
    ],
    // Behind a loader, Node 20 gives the lines of the compiled code.
    coverage: (folder, words) =>
      words.some((word) => /^(?:tsx|-r|--(?:import|require|(?:experimental-)?loader))(?:=|$)/.test(word))
        ? []
        : [
            "--experimental-test-coverage",
            "--test-reporter=lcov",
            `--test-reporter-destination=${folder}.info`,
          ],
    clashing: { alone: /^--watch$/, valued: /^--test-reporter(?:-destination)?$/ },
    flagsFirst: true,
    command: "node --test",
  },
} satisfies Record<string, Runner>;

export function findRunner(words: string[]): Runner | undefined {
  return Object.values<Runner>(RUNNERS).find(({ find }) => find(words) >= 0);
}

/** The indexes of the words that clash with the runner's flags. */
export function findClashes({ find, clashing: { alone, valued } }: Runner, words: string[]): number[] {
  return words.flatMap((word, at) => {
    const [option = "", value] = word.split("=");
    if (at <= find(words) && !option.startsWith("--test-")) return [];
    if (!valued?.test(option)) return alone?.test(option) ? [at] : [];
    // The number after --bail may be left out.
    const next = /^(?:--bail|-b)$/.test(option) ? /^\d+$/ : /^[^-]/;
    return value === undefined && next.test(words[at + 1] ?? "") ? [at, at + 1] : [at];
  });
}
