import picomatch from "picomatch";
import type { GoalFile } from "@/server/contract/jobs";
import { isManifest } from "@/server/runner/conventions";

const SCRIPT = "{js,jsx,mjs,cjs,ts,tsx,mts,cts}";

const TEST_FILES = [
  "**/*.{test,spec,test-d,spec-d,e2e-spec,cy}.*",
  `**/{test,tests,*_test,*_spec}.${SCRIPT}`,
  // Deeper down, such a name is as likely to be that of code about tests.
  `{test-*,*-test}.${SCRIPT}`,
  "**/{test_*,*_test,tests}.py",
  "**/*_test.go",
  "**/*_{test,spec}.{rb,exs,dart}",
];
const TEST_FOLDERS = ["**/{test,tests,__tests__,e2e}/**", "spec/**", "**/src/*Test/**"];
const SAMPLES = ["**/{fixtures,__fixtures__,testdata,test-data,test_data,test-fixtures,testFixtures}/**"];
const SUPPORT = [
  ...SAMPLES,
  "**/{__snapshots__,__mocks__,test-utils,test-helpers,testutil,testutils}/**",
  "**/*.{snap,snapshot,golden}",
  `**/{setupTests,testUtils,testHelpers,test-utils,test-helpers,test-setup}.${SCRIPT}`,
  "**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml}",
  "**/{vitest,jest}.{config,setup,workspace}.*",
  "**/{.mocharc.*,bunfig.toml}",
];
// Rust's modules name one another, so a test module cannot be swapped without the code around it.
const INSIDE_CRATE = "**/src/**/*.rs";

const matching = (globs: string[]): ((path: string) => boolean) =>
  picomatch(globs, { dot: true, ignore: INSIDE_CRATE });
const isSample = matching(SAMPLES);
const isSupport = matching(SUPPORT);
const isConventional = matching([...TEST_FILES, ...TEST_FOLDERS, ...SUPPORT]);

/** Named as a test is, wherever it lies. */
export const isTestFile = matching(TEST_FILES);

export type TestSide = {
  includes: (path: string) => boolean;
  /** On the test side, and not just a runner's config, a fixture or a snapshot. */
  holdsTests: (path: string) => boolean;
};

export function findTestSide({ tests }: Pick<GoalFile, "tests">): TestSide {
  const includes = tests
    ? matchGlobs(tests)
    : (path: string) => isConventional(path) && (!isManifest(path) || isSample(path));
  return { includes, holdsTests: (path) => includes(path) && !isSupport(path) };
}

/** A glob that begins with `!` takes files out. */
export function matchGlobs(globs: string[]): (path: string) => boolean {
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const matches = picomatch(
    globs.filter((glob) => glob && !glob.startsWith("!")),
    { dot: true, ignore },
  );
  return (path) => matches(path);
}
