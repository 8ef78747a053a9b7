import { expect, test } from "vitest";
import { percent } from "./layout";

test("only all is 100%, and only none is 0%", () => {
  expect([0, 0.0004, 0.5, 0.9996, 1].map(percent)).toEqual(["0%", "0.1%", "50%", "99.9%", "100%"]);
});
