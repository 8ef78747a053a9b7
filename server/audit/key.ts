import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import type { Database } from "@/db/database";
import { loadSecret } from "@/server/ledger/secrets";

/** The instance's own, made on first use. It lives in the database, so a restore keeps it. */
export async function signingKey(db: Database): Promise<KeyObject> {
  const make = (): string =>
    generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  return createPrivateKey(await loadSecret(db, "audit", make));
}

/** One line: what stands between the markers of the key's PEM form. */
export function publicKeyText(privateKey: KeyObject): string {
  return createPublicKey(privateKey).export({ type: "spki", format: "der" }).toString("base64");
}

export function asPem(text: string): string {
  return `-----BEGIN PUBLIC KEY-----\n${text}\n-----END PUBLIC KEY-----\n`;
}

/** From PEM or the one line. Null when it is no Ed25519 public key. */
export function parsePublicKey(text: string): KeyObject | null {
  try {
    const key = createPublicKey(asPem(text.replace(/-----(BEGIN|END) PUBLIC KEY-----|\s/g, "")));
    return key.asymmetricKeyType === "ed25519" ? key : null;
  } catch {
    return null;
  }
}
