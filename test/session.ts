/** Uses up a sign-in link, and gives the `cookie` header of its session. */
export async function cookieOf(signInLink: string) {
  const { headers } = await fetch(signInLink, { redirect: "manual" });
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}
