import { CredentialsSignin } from "next-auth";
import { signIn, Throttled } from "./config";

type Given = { login: string; password: string } | { token: string };

/** Sets the session's cookie, or says why it did not. */
export async function signInWith(given: Given): Promise<"signed_in" | "refused" | "throttled"> {
  try {
    await signIn("token" in given ? "link" : "password", { ...given, redirect: false, redirectTo: "/" });
    return "signed_in";
  } catch (error) {
    if (error instanceof Throttled) return "throttled";
    if (error instanceof CredentialsSignin) return "refused";
    throw error;
  }
}
