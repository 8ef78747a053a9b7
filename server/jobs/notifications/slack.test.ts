import { expect, test } from "vitest";
import { isSlack } from "./slack";

test.each([
  ["https://hooks.slack.com/services/T0/B0/sample", true],
  ["https://hooks.slack.com/triggers/T0/0/sample", false],
  ["https://hooks.slack.com.example/services/T0/B0/sample", false],
])("%s is one of Slack's incoming webhooks: %s", (url, expected) => {
  expect(isSlack(url)).toBe(expected);
});
