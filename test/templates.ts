import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { MIGRATIONS } from "@/db/migrate";
import { openDatabase } from "@/db/open";
import { packagePath } from "@/db/package";
import { digest } from "@/server/contract/ids";
import { runSql, withDatabaseName } from "./postgres";

/** A migrated, empty database to copy: a data folder, or a database on a server. */
export type Template = { folder: string } | { serverUrl: string; name: string };

/** One copy of a template. `url` is set on a server. */
export type Store = { url?: string; dataDir: string; remove(): Promise<void> };

/** Creating an embedded database takes seconds, so the folder is kept until what it is made from changes. */
export async function embeddedTemplate(): Promise<Template> {
  const cache = packagePath("node_modules", ".cache", "database-templates");
  const pglite = readFileSync(packagePath("node_modules/@electric-sql/pglite/package.json"), "utf8");
  const folder = join(cache, digest([pglite, readMigrationFiles(MIGRATIONS)]).slice(0, 16));
  if (existsSync(folder)) return { folder };

  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, "draft-"));
  await (await openDatabase({ dataDir: draft })).close();
  // Another run may have got there first.
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return { folder };
}

export async function serverTemplate(serverUrl: string) {
  const { url, name, drop } = await createDatabase(serverUrl, "template0");
  await (await openDatabase({ url, dataDir: "" })).close();
  return { template: { serverUrl, name }, drop };
}

/** With `migrated: false`, a store that no workbench has opened yet. */
export async function copyTemplate(template: Template, { migrated = true } = {}): Promise<Store> {
  const dataDir = mkdtempSync(join(tmpdir(), "ewb-test-"));
  const removeFolder = async () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
  if ("folder" in template) {
    if (migrated) cpSync(template.folder, dataDir, { recursive: true });
    return { dataDir, remove: removeFolder };
  }
  const { url, drop } = await createDatabase(template.serverUrl, migrated ? template.name : "template0");
  return { url, dataDir, remove: () => drop().then(removeFolder) };
}

async function createDatabase(serverUrl: string, template: string) {
  const name = `ewb_test_${randomUUID().replaceAll("-", "")}`;
  await runSql(serverUrl, `create database ${name} template ${template}`);
  const drop = async () => void (await runSql(serverUrl, `drop database ${name} with (force)`));
  return { url: withDatabaseName(serverUrl, name), name, drop };
}
