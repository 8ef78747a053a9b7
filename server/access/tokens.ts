import { timingSafeEqual } from "node:crypto";
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import { builtOnce, type Database } from "@/db/database";
import { type Token, tokens } from "@/db/schema/access";
import type { NewToken } from "@/server/contract/access";
import { deriveId, sha256 } from "@/server/contract/ids";
import { Problem } from "@/server/contract/problem";
import { commit } from "@/server/ledger/commit";
import { borrowing } from "@/server/ledger/loan";
import { randomSecret } from "@/server/ledger/secrets";
import { distinct } from "@/server/lib/collections";
import { INSTANCE } from "@/server/rules/entry";
import { auditAccess } from "./audit";
import { type Caller, requireAdmin } from "./caller";
import { requireProjects } from "./projects";

export const ADMIN_TOKEN_LENGTH_MIN = 32;

const validToken = builtOnce((tx) =>
  tx
    .select()
    .from(tokens)
    .where(and(eq(tokens.hash, sql.placeholder("hash")), isNull(tokens.revokedAt)))
    .prepare("token"),
);

export async function callerOfToken(db: Database, secret: string): Promise<Caller | null> {
  const hash = sha256(secret);
  const setting = process.env.EWB_ADMIN_TOKEN ?? "";
  if (
    setting.length >= ADMIN_TOKEN_LENGTH_MIN &&
    timingSafeEqual(Buffer.from(hash), Buffer.from(sha256(setting)))
  ) {
    return {
      kind: "token",
      id: "admin-token",
      name: "Admin token",
      admin: true,
      roles: new Map(),
      agent: null,
    };
  }
  const [token] = await borrowing(db, (lent) => validToken(lent?.tx ?? db.queries).execute({ hash }));
  if (!token) return null;
  const roles = new Map(token.projects.map((project) => [project, token.role]));
  return {
    kind: "token",
    id: token.id,
    name: token.name,
    admin: token.role === "admin",
    roles,
    agent: token.agent,
  };
}

export async function listTokens(db: Database, caller: Caller): Promise<Token[]> {
  requireAdmin(caller);
  return db.queries.select().from(tokens).orderBy(desc(tokens.createdAt));
}

/** The secret is shown this once: only its hash is kept. */
export async function createToken(
  db: Database,
  caller: Caller,
  input: NewToken,
): Promise<Token & { secret: string }> {
  requireAdmin(caller);
  const secret = `ewb_${randomSecret()}`;
  return commit(db, async (open) => {
    await requireProjects(open.tx, caller, input.projects);
    const token: Token = {
      id: deriveId("tok", randomSecret()),
      name: input.name,
      hash: sha256(secret),
      role: input.role,
      projects: distinct(input.projects),
      agent: input.agent ?? null,
      createdAt: open.watermark,
      revokedAt: null,
    };
    await open.tx.insert(tokens).values(token);
    const role = token.agent ? `the agent ${token.agent}` : token.role;
    await auditAccess(
      open,
      caller,
      listLedgers(token),
      token.id,
      `Token “${token.name}” created, as ${role}`,
    );
    return { ...token, secret };
  });
}

export async function revokeToken(db: Database, caller: Caller, id: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const [token] = await open.tx.select().from(tokens).where(eq(tokens.id, id));
    if (!token) throw new Problem("not_found", "There is no such token.");
    if (token.revokedAt) return;
    await open.tx.update(tokens).set({ revokedAt: open.watermark }).where(eq(tokens.id, id));
    await auditAccess(open, caller, listLedgers(token), id, `Token “${token.name}” revoked`);
  });
}

function listLedgers(token: Token): string[] {
  return token.role === "admin" ? [INSTANCE] : token.projects;
}
