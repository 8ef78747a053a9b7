import * as z from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { exportResponse } from "@/app/export/respond";
import { asPem, publicKeyText, signingKey } from "@/server/audit/key";
import { exportReply } from "@/server/contract/replies/maintenance";
import { ExportQuery } from "@/server/contract/requests/maintenance";

export const EXPORTS = [
  endpoint({
    method: "GET",
    path: "/export",
    summary:
      "Export a list as JSON or CSV, or a project's signed ledger. /export/schema.json?list=NAME has the JSON Schema, and needs no token",
    query: ExportQuery,
    reply: exportReply(z.looseObject({})),
    handle: ({ db, authenticate, query }) => exportResponse(db, authenticate, query),
  }),
  endpoint({
    method: "GET",
    path: "/export/key",
    summary: "The Ed25519 public key that this workbench's audit exports are signed with",
    reply: z.object({ publicKey: z.string(), pem: z.string() }),
    handle: async ({ db }) => {
      const publicKey = publicKeyText(await signingKey(db));
      return { publicKey, pem: asPem(publicKey) };
    },
  }),
];
