import { expect, test } from "vitest";
import { doubtAboutEmail, oidcSettings } from "./oidc";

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

test("trust in the issuer's addresses is off unless it is set, and a typo is refused", () => {
  const trusts = (value) => oidcSettings({ ...whole, EWB_OIDC_TRUST_EMAIL: value })?.trustsEmail;
  expect([undefined, "false", "True"].map(trusts)).toEqual([false, false, true]);
  expect(() => trusts("ture")).toThrow("must be true or false");
});

test.each([
  [{ email_verified: true }, {}, null, null],
  [{}, {}, "unvouched", null],
  [{}, { xms_edov: true }, "unvouched", null],
  [{ email_verified: false }, {}, "unverified", "unverified"],
  [{ email_verified: "false" }, {}, "unverified", "unverified"],
  [{}, { email_verified: false }, "unverified", "unverified"],
  [{}, { xms_edov: false }, "unverified", "unverified"],
  [{ email: undefined, email_verified: true }, {}, "nameless", "nameless"],
])("user info %j and an ID token %j raise the doubt %s, and with trust %s", (claims, idToken, ...doubts) => {
  const userInfo = { email: "lead@team.test", ...claims };
  expect([false, true].map((trust) => doubtAboutEmail(trust, userInfo, idToken))).toEqual(doubts);
});
