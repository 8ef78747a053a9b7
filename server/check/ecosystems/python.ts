import { execFile } from "node:child_process";
import { parse } from "smol-toml";
import * as z from "zod";
import { LOCAL_FOLDER } from "@/server/integrations/formats/goal-files";
import { unreadable } from "@/server/integrations/formats/reading";
import { findFiles, type Project, type Recipe } from "./project";
import { toScript } from "./shell";

const Lists = z.record(z.string(), z.array(z.unknown())).catch({});
const PyProject = z.object({
  project: z
    .object({ dependencies: z.array(z.string()).catch([]), "optional-dependencies": Lists })
    .optional(),
  "dependency-groups": Lists,
});

const REPORT = `${LOCAL_FOLDER}/report.xml`;
const COVERAGE = `${LOCAL_FOLDER}/coverage.xml`;
const OWN_ENVIRONMENT = `${LOCAL_FOLDER}/venv`;
const PYTEST = ["-m", "pytest", "--continue-on-collection-errors", "--maxfail=0", `--junitxml=${REPORT}`];
const REQUIREMENTS =
  /^(?:requirements(?:[-_/](?:base|dev|tests?|testing))?|(?:dev|tests?)[-_/]requirements)\.txt$/;
// Written when the package is built, and ignored by git.
const VERSION_FILE = /(?:version[-_]file|write_to)\s*=\s*["']([^"']+\.py)["']/;

export async function pytest(project: Project): Promise<Recipe | null> {
  const configs = ["pyproject.toml", "setup.cfg", "tox.ini", "setup.py", ...findFiles(project, REQUIREMENTS)];
  const isNamed = (await Promise.all(configs.map(project.read))).some((text) => text.includes("pytest"));
  const hasConfig = findFiles(project, /^(?:\.?pytest\.(?:ini|toml)|(?:tests?\/)?conftest\.py)$/).length > 0;
  return isNamed || hasConfig ? pytestRecipe(project) : null;
}

export async function pytestFiles(project: Project): Promise<Recipe | null> {
  return findFiles(project, /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/).length > 0
    ? pytestRecipe(project)
    : null;
}

async function pytestRecipe(project: Project): Promise<Recipe> {
  const text = await project.read("pyproject.toml");
  const { project: described, "dependency-groups": groups } = readPyProject(text);
  const [extra, extraNeeds] = findTestList(described?.["optional-dependencies"] ?? {});
  const [group, groupNeeds] = findTestList(groups);
  const versionFile = VERSION_FILE.exec(text)?.[1];
  const hasSrc = findFiles(project, /^src\/.*\.py$/).length > 0 && !project.files.has("src/__init__.py");
  const measuring = await chooseCoverageFlags(project);
  const run = (python: string[], hasCov: boolean, variables = hasSrc ? ["PYTHONPATH=src"] : []): Recipe => {
    const env = hasCov ? [...variables, `COVERAGE_FILE=${LOCAL_FOLDER}/coverage`] : variables;
    return {
      command: [
        ...(env.length > 0 ? ["env", ...env] : []),
        ...python,
        ...PYTEST,
        ...(hasCov ? measuring : []),
      ],
      junit: REPORT,
      coverage: hasCov ? COVERAGE : undefined,
    };
  };
  const runInstalled = async (python: string): Promise<Recipe> =>
    run([python], await hasPytestCov(project, python));

  if (project.files.has("uv.lock")) {
    const chosen = [...(extra ? ["--extra", extra] : []), ...(group ? ["--group", group] : [])];
    const setup = ["uv", "sync", "--frozen", "--all-packages", ...chosen];
    const hasCov = [...extraNeeds, ...groupNeeds].some(isPytestCov);
    return { setup, ...run(["uv", "run", "--no-sync", "python"], hasCov, []) };
  }
  const [environment] = project.virtualEnvironments;
  const carry = versionFile ? [versionFile] : undefined;
  if (environment) return { ...(await runInstalled(`${environment}/bin/python`)), carry };

  const files = findFiles(project, REQUIREMENTS);
  const listed = (await Promise.all(files.map(project.read))).flatMap(
    (each) => each.match(/^[\w-].*/gm) ?? [],
  );
  const needs = [...(described?.dependencies ?? []), ...extraNeeds, ...groupNeeds, ...listed];
  const isLegacyPackage = /install_requires|tool\.poetry\.dependencies/.test(
    text + (await project.read("setup.py")) + (await project.read("setup.cfg")),
  );
  const needsNothing = needs.every(isPytest) && !versionFile && !isLegacyPackage;
  if (needsNothing || process.env.VIRTUAL_ENV) return { ...(await runInstalled("python3")), carry };

  const python = `${OWN_ENVIRONMENT}/bin/python`;
  const install = [
    ...(described || isLegacyPackage ? ["--editable", extra ? `.[${extra}]` : "."] : []),
    ...files.flatMap((file) => ["--requirement", file]),
    ...groupNeeds,
  ];
  const steps = [
    ["python3", "-m", "venv", "--system-site-packages", OWN_ENVIRONMENT],
    [python, "-m", "pip", "install", "--quiet", "pytest", ...install],
  ];
  return { setup: ["sh", "-c", steps.map(toScript).join(" && ")], ...run([python], needs.some(isPytestCov)) };
}

/** The extra or the group that holds pytest, with what else it holds. */
function findTestList(lists: z.output<typeof Lists>): [name: string | undefined, needs: string[]] {
  const names = ["test", "tests", "testing", "dev", ...Object.keys(lists)];
  const needsOf = (name = ""): string[] => (lists[name] ?? []).filter((need) => typeof need === "string");
  const name = names.find((each) => needsOf(each).some((need) => need.startsWith("pytest")));
  return [name, needsOf(name)];
}

/** A project that measures already keeps its own threshold. For any other, measuring must fail no run. */
async function chooseCoverageFlags(project: Project): Promise<string[]> {
  const texts = await Promise.all(["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"].map(project.read));
  const isMeasured = texts.some((text) => /^addopts\b.*(?:\r?\n[ \t].*)*?--cov(?![\w-])/m.test(text));
  return [...(isMeasured ? [] : ["--cov", "--cov-fail-under=0"]), `--cov-report=xml:${COVERAGE}`];
}

function hasPytestCov({ root }: Project, python: string): Promise<boolean> {
  // With the work tree off the path, so that none of the change's code runs here.
  const script =
    "import sys; del sys.path[0]; import importlib.util as u; sys.exit(not u.find_spec('pytest_cov'))";
  return new Promise((resolve) =>
    execFile(python, ["-c", script], { cwd: root }, (error) => resolve(!error)),
  );
}

function isPytestCov(requirement: string): boolean {
  return /^pytest[-_]cov(?![\w-])/i.test(requirement);
}

function isPytest(requirement: string): boolean {
  return /^pytest(?![\w-])/i.test(requirement);
}

function readPyProject(text: string): z.output<typeof PyProject> {
  try {
    return PyProject.parse(parse(text));
  } catch (error) {
    throw unreadable(
      "pyproject.toml",
      `${(error as Error).message.split("\n")[0]}.`,
      (error as { line?: number }).line,
    );
  }
}
