/** Presses the button of a sign-in link, as a browser without JavaScript does. Gives the session's `cookie` header. */
export async function cookieOf(signInLink) {
  const page = await (await fetch(signInLink, { redirect: "manual" })).text();
  const body = new FormData();
  for (const [, name, value = ""] of page.matchAll(/<input type="hidden" name="(.+?)"(?: value="(.*?)")?/g))
    body.set(name, value);
  if (!body.has("token")) return "";
  const { origin } = new URL(signInLink);
  const { headers } = await fetch(signInLink, {
    method: "POST",
    headers: { origin },
    body,
    redirect: "manual",
  });
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}
