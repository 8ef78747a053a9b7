// Which file of the tree a report means by a name. A name that could mean several means none.

import { posix } from "node:path";
import { distinct, sortBy } from "@/server/lib/collections";
import { type CoverageReport, joinMarks } from "./report";

/** `outer` is what the name has in front of the file's path. */
type Place = { file: string; outer: string };

const INSTALLED = /(?:^|\/)(?:node_modules|site-packages|dist-packages)\//;
const ELSEWHERE = /^(?:\/|[a-z]:\/|\.\.\/)/i;

/** By path in the tree, the marks of all these reports. `root` is where the tests ran. */
export function placeCoverage(
  reports: CoverageReport[],
  root: string,
  paths: Iterable<string>,
): Map<string, Uint8Array> {
  const byEnding = indexEndings(paths);
  const placed = new Map<string, Uint8Array>();
  for (const report of reports) {
    const find = (name: string): Place | undefined => findPlace(tidy(name), root, report.path, byEnding);
    const found = [...report.files].flatMap(([name, marks]) => {
      const sources = ELSEWHERE.test(tidy(name)) ? [] : report.sources;
      const inSources = sources.flatMap((source) => find(`${source}/${name}`) ?? []);
      const isClear = distinct(inSources.map(({ file }) => file)).length < 2;
      const place = isClear && (inSources[0] ?? find(name));
      return place ? [{ ...place, marks }] : [];
    });
    const outers = new Set(found.map(({ outer }) => outer));
    for (const { file, outer, marks } of found) {
      if (isInsideAnother(outer, outers)) continue;
      const known = placed.get(file);
      placed.set(file, known ? joinMarks(known, marks) : marks);
    }
  }
  return placed;
}

function findPlace(
  name: string,
  root: string,
  reportPath: string,
  byEnding: Map<string, string[]>,
): Place | undefined {
  const isHere = name.startsWith(`${root}/`);
  for (const ending of isHere ? [name.slice(root.length + 1)] : listEndings(name)) {
    const outer = name.slice(0, -ending.length);
    if (!isHere && INSTALLED.test(outer)) return undefined;
    // A name may begin in a package's folder, and Go puts the module's name in that folder's place.
    const mayBeDeeper = !isHere && (outer === "" || name.endsWith(".go"));
    const files = (byEnding.get(ending) ?? []).filter((file) => mayBeDeeper || file === ending);
    if (files.length === 0) continue;
    // A package's report lies in its folder, or is named after it.
    const hinted = files.filter((file) => dashed(reportPath).includes(dashed(file.slice(0, -ending.length))));
    const [file] = files.length === 1 ? files : sortBy(hinted, ({ length }) => [-length]);
    return file === undefined ? undefined : { file, outer };
  }
  return undefined;
}

/** Beside `src/a.js`, a name such as `dist/src/a.js` is a built copy with lines of its own. */
function isInsideAnother(outer: string, outers: Set<string>): boolean {
  const above = listEndings(outer).map((ending) => outer.slice(0, outer.length - ending.length));
  return above.some((each) => each !== outer && outers.has(each) && (each !== "" || !ELSEWHERE.test(outer)));
}

function indexEndings(paths: Iterable<string>): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const path of paths)
    for (const ending of listEndings(path)) index.get(ending)?.push(path) ?? index.set(ending, [path]);
  return index;
}

/** The longest first. */
function listEndings(path: string): string[] {
  return path.split("/").map((_, at, parts) => parts.slice(at).join("/"));
}

function tidy(name: string): string {
  return posix.normalize(name.replaceAll("\\", "/").replace(/^file:\/\//, ""));
}

function dashed(path: string): string {
  return `/${path}`.replace(/\W+/g, "-");
}
