import { expect, test, vi } from "vitest";
import { plain, printJson, table } from "./output";

const HOSTILE = "a\x1b[2Jb\x9b1m\rc\u202ed\nok";

test("escapes, line breaks and reordering marks become visible text on one line", () => {
  expect(plain(HOSTILE)).toBe(String.raw`a\u001b[2Jb\u009b1m\u000dc\u202ed ok`);
});

test("JSON is as harmless, and reads back the same", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  printJson({ title: HOSTILE }, 0);
  const [[text]] = write.mock.calls;
  write.mockRestore();
  expect(text).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(text)).toEqual({ title: HOSTILE });
});

test("a table lines up", () => {
  expect(
    table([
      { Key: "checkout", Rows: 3 },
      { Key: "a", Rows: 12 },
    ]),
  ).toEqual(["Key       Rows", "checkout  3", "a         12"]);
});
