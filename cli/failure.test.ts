import { expect, test, vi } from "vitest";
import { ConnectionError } from "@/client/errors";
import { reportFailure } from "./failure";

test.each([
  ["ECONNREFUSED", "ewb serve"],
  ["DEPTH_ZERO_SELF_SIGNED_CERT", "NODE_EXTRA_CA_CERTS"],
  ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "NODE_EXTRA_CA_CERTS"],
])("no answer because of %s points to %s", (code, advice) => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const error = new ConnectionError("https://workbench.example.com", Object.assign(new Error(), { code }));
  expect(reportFailure(error)).toBe(1);
  expect(write).toHaveBeenCalledWith(expect.stringContaining(advice));
});
