"use server";

import { redirect } from "next/navigation";
import { signOut } from "./config";

export async function signOutAction(): Promise<void> {
  await signOut({ redirect: false, redirectTo: "/" });
  redirect("/signin");
}
