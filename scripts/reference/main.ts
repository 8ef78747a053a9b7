import { writeFileSync } from "node:fs";
import { packagePath } from "@/db/package";
import { generatedFiles } from "./files";
import { breakingChanges, presentDocument, savedDocument } from "./openapi";

const breaking = breakingChanges(savedDocument(), presentDocument());
for (const change of breaking) console.error(change);
if (breaking.length > 0 && !process.argv.includes("--breaking")) {
  console.error(
    "These changes break the API's clients, so nothing was written. If they are meant: npm run reference -- --breaking",
  );
  process.exit(1);
}
for (const [path, text] of Object.entries(await generatedFiles())) writeFileSync(packagePath(path), text);
