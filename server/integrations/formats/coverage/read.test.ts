import { expect, test } from "vitest";
import { placeCoverage } from "./places";
import { readCoverage } from "./read";

const TREE = [
  "src/cart.js",
  "cart.js",
  "packages/a/lib/index.js",
  "packages/b/lib/index.js",
  "svc/tax/rate.go",
];
const CART = { "src/cart.js": { ran: [1, 4], missed: [2] } };

function read(text: string | Buffer, path = "coverage/report") {
  const placed = placeCoverage([readCoverage({ path, bytes: Buffer.from(text) })], "/here/shop", TREE);
  const linesWith = (marks, mark) => [...marks.keys()].filter((line) => marks[line] === mark);
  return Object.fromEntries(
    [...placed].map(([file, marks]) => [file, { ran: linesWith(marks, 2), missed: linesWith(marks, 1) }]),
  );
}

const lcov = (file = "src/cart.js", hits = ["1,3", "2,0", "4,1,abc"]) =>
  `TN:\nSF:${file}\nFN:1,total\n${hits.map((each) => `DA:${each}\n`).join("")}BRDA:1,0,0,-\nend_of_record\n`;
const cobertura = (file = "src/cart.js", ...sources: string[]) =>
  `<?xml version="1.0" ?>\n<coverage><sources>${sources.map((each) => `<source>${each}</source>`).join("")}</sources>
<packages><package><classes><class filename="${file}"><lines>
<line number="1" hits="3"/><line number="2" hits="0"/><line number="4" hits="1"/></lines></class></classes></package></packages></coverage>\n`;
const PROFILE = `mode: set
example.test/shop/tax/rate.go:3.20,4.11 1 0
example.test/shop/tax/rate.go:4.11,6.3 1 0
example.test/shop/tax/rate.go:3.20,4.11 1 1
`;

test.each([
  "src/cart.js",
  "./src/cart.js",
  "src\\cart.js",
  "/here/shop/src/cart.js",
  "file:///here/shop/src/cart.js",
  "/builds/team/shop/src/cart.js",
  "C:\\Users\\dev\\shop\\src\\cart.js",
  "../shop/src/cart.js",
])("%s is the same file, in LCOV and in Cobertura", (file) => {
  expect([read(lcov(file)), read(cobertura(file))]).toEqual([CART, CART]);
});

test.each([
  ["a byte order mark", (text) => `\uFEFF${text}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["empty lines", (text) => `\n${text.replaceAll("\n", "\n\n")}`],
  ["no last line end", (text) => text.trimEnd()],
])("a file with %s gives the same lines", (_, save) => {
  for (const text of [lcov(), cobertura(), PROFILE]) expect(read(save(text))).toEqual(read(text));
});

test("of several records for one file, under any spelling, a line ran if it did in any", () => {
  expect(read(lcov("src/cart.js", ["1,0", "2,0", "4,1"]) + lcov("/ci/src/cart.js", ["1,2", "4,0"]))).toEqual(
    CART,
  );
  expect(read(PROFILE)).toEqual({ "svc/tax/rate.go": { ran: [3, 4], missed: [5, 6] } });
});

test("a name is looked for in the report's sources and in its package, and one that stays unclear is no file", () => {
  expect(read(cobertura("cart.js", "/ci/src"))).toEqual(CART);
  expect(read(cobertura("cart.js", "/here/shop/src", "/here/shop"))).toEqual({});
  for (const path of ["packages/b/coverage/lcov.info", ".evidence/local/packages-b/lcov.info"])
    expect(Object.keys(read(lcov("lib/index.js"), path))).toEqual(["packages/b/lib/index.js"]);
  expect(read(lcov("lib/index.js"))).toEqual({});
});

test.each(["dist/src/cart.js", "/here/shop/dist/cart.js", "/usr/lib/node_modules/x/src/cart.js"])(
  "%s is another file, and covers nothing of ours",
  (other) => {
    expect(read(lcov() + lcov(other, ["2,9"]))).toEqual(CART);
  },
);

test.each([
  [lcov().slice(0, -8), "coverage/report:8: it is cut off"],
  [lcov().replace("end_of_record\n", lcov()), "coverage/report:9: it is cut off"],
  [cobertura().slice(0, -30), "coverage/report:4: the XML is malformed or cut off"],
  [PROFILE.slice(0, -4), "coverage/report:4: it is cut off"],
  ["", "it is empty"],
  ['{"total": 1}', "it is not LCOV"],
  ['<report name="jacoco"/>', "not Cobertura"],
  ["<coverage><project/></coverage>", "not Cobertura"],
  [lcov("src/cart.js", ["999999999,1"]), "more lines than can be read"],
])("a bad file is refused with its place: %#", (text, message) => {
  expect(() => read(text)).toThrow(message);
});
