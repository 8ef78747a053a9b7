import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { packagePath } from "@/db/package";

const PAGES = globSync(["*.md", "docs/**/*.md"], { cwd: packagePath() });
const SOURCE_PATH =
  /^(?:\.ci|app|bench|cli|client|components|db|docs|drizzle|e2e|scripts|server|test)\/[\w./[\]-]*$/;

const read = (path) => readFileSync(packagePath(path), "utf8");
const exists = (path) => existsSync(packagePath(path));

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(
    marked.lexer(read(page)),
    (token) => void (types.includes(token.type) && found.push(token)),
  );
  return found;
}

const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("each link, path and npm script that %s names exists", (page) => {
  const links = tokensOf(page, "link", "image").map(({ href }) => href);
  const broken = links.filter((href) => {
    const [file, anchor] = href.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !URL.canParse(href) && !(exists(target) && (!anchor || anchorsOf(target).includes(anchor)));
  });
  const paths = tokensOf(page, "codespan").map(({ text }) => text);
  const named = [...read(page).matchAll(/npm run (?:-s )?([\w:]+)/g)].map(([, name]) => name);
  const { scripts } = JSON.parse(read("package.json"));
  expect([
    ...broken,
    ...paths.filter((path) => SOURCE_PATH.test(path) && !exists(path)),
    ...named.filter((name) => !scripts[name]),
  ]).toEqual([]);
});

test("the README leads to every page", () => {
  const links = tokensOf("README.md", "link").map(({ href }) => href);
  expect(PAGES.filter((page) => page !== "README.md" && !links.includes(page))).toEqual([]);
});
