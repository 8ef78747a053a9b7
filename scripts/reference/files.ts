import { endpointsPage, reasonsPage, recordsPage } from "./api";
import { commandsPage } from "./commands";
import { presentDocument, SAVED_DOCUMENT, textOf } from "./openapi";
import { settingsPage } from "./settings";

/** By path, the text of each file that is made from the source. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const document = presentDocument();
  return {
    "docs/reference/commands.md": await commandsPage(),
    "docs/reference/endpoints.md": endpointsPage(document),
    "docs/reference/records.md": recordsPage(),
    "docs/reference/reasons.md": reasonsPage(),
    "docs/reference/settings.md": settingsPage(),
    [SAVED_DOCUMENT]: `${textOf(document)}\n`,
  };
}
