import { expect, test } from "vitest";
import { Name, Text } from "@/server/contract/fields";
import { decodeText, Notes } from "./reading";

test("a byte order mark is dropped, and bytes that are not UTF-8 are refused by file name", () => {
  expect(decodeText({ path: "a.json", bytes: Buffer.from("\uFEFFé") })).toBe("é");
  expect(() => decodeText({ path: "a.json", bytes: Buffer.from("é", "latin1") })).toThrow(
    "a.json: the file is not UTF-8",
  );
});

test("long names fit the limit and stay apart", () => {
  const notes = new Notes();
  const [first, second] = ["1", "2"].map((end) => Name.parse(notes.name("🙂".repeat(200) + end, "a key")));
  expect(first).not.toBe(second);
  expect(notes.all()).toEqual(["Shortened a key to 256 characters. (2 times)"]);
});

test("long text fits the limit without leaving half a secret", () => {
  const text = new Notes().text(`${"é".repeat(8180)} ghp_${"a".repeat(36)} ${"x".repeat(50)}`, "a title");
  expect(Text.parse(text)).not.toContain("ghp_");
});

test("a NUL is replaced, with a note, and what fits is left alone", () => {
  const notes = new Notes();
  expect([notes.text("a\0b", "a title"), notes.name("fine", "a key")]).toEqual(["a\uFFFDb", "fine"]);
  expect(notes.all()).toEqual(["Replaced a NUL or a broken character in a title."]);
});
