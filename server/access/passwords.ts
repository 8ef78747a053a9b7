import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

// One of OWASP's settings for scrypt, at 32 MiB a hash.
const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 64 * 1024 * 1024 };
const SCHEME = "scrypt-1";

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return [SCHEME, salt, (await derive(password, salt)).toString("hex")].join("$");
}

/** Takes as long for an account with no password, so that timing names no login. */
export async function passwordMatches(password: string, stored: string | null | undefined): Promise<boolean> {
  const [, salt = "", hash] = stored?.split("$") ?? [];
  const derived = await derive(password, salt);
  return hash !== undefined && timingSafeEqual(derived, Buffer.from(hash, "hex"));
}

function derive(password: string, salt: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize("NFKC"), salt, 32, COST, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}
