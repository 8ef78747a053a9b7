import { expect, test } from "vitest";
import { oidcSettings } from "./oidc";

const whole = {
  EWB_OIDC_ISSUER: "https://id.test/realm",
  EWB_OIDC_CLIENT_ID: "ewb",
  EWB_OIDC_CLIENT_SECRET: "s",
};

test("a provider is named by its host unless it is given a name", () => {
  expect(oidcSettings({})).toBeNull();
  expect(oidcSettings(whole)?.name).toBe("id.test");
  expect(oidcSettings({ ...whole, EWB_OIDC_NAME: "Company login" })?.name).toBe("Company login");
});

test("half a set-up is refused with what it lacks", () => {
  expect(() => oidcSettings({ ...whole, EWB_OIDC_CLIENT_SECRET: " " })).toThrow(
    "needs EWB_OIDC_CLIENT_SECRET.",
  );
});

test.each(["http://id.test", "id.test", "ftp://localhost"])("the issuer %s is refused", (issuer) => {
  expect(() => oidcSettings({ ...whole, EWB_OIDC_ISSUER: issuer })).toThrow("must be an https address");
});
