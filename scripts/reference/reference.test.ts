import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { packagePath } from "@/db/package";
import { generatedFiles } from "./files";
import { breakingChanges, presentDocument, savedDocument } from "./openapi";
import { settingsPage } from "./settings";

const read = (path) => readFileSync(packagePath(path), "utf8");

test("the API keeps all that the saved OpenAPI document promised", () => {
  expect(breakingChanges(savedDocument(), presentDocument()), "changes that break the API's clients").toEqual(
    [],
  );
});

test("the reference and the saved OpenAPI document are up to date", async () => {
  const stale = Object.entries(await generatedFiles()).filter(([path, text]) => read(path) !== text);
  expect(
    stale.map(([path]) => path),
    "To accept an addition, run `npm run reference` and commit these",
  ).toEqual([]);
});

test("the settings page has each variable of the workbench's own, and no other", () => {
  const namesIn = (text) => [...new Set(text.match(/\bEWB_[A-Z_]*[A-Z]\b/g))].sort();
  const sources = globSync(["{app,cli,db,server}/**/*.{ts,tsx,mjs}", "!**/*.test.ts"], {
    cwd: packagePath(),
  });
  expect(namesIn(settingsPage())).toEqual(namesIn(sources.map(read).join("\n")));
});

function admission(document) {
  const { requestBody, responses, parameters } = document.paths["/admission"].post;
  const schemaIn = ({ content }) => content["application/json"].schema;
  return {
    ...document,
    parameters,
    body: schemaIn(requestBody),
    reply: schemaIn(responses[200]),
    actions: schemaIn(document.paths["/actions"].post.requestBody).oneOf,
  };
}

const PRESENT = { ...presentDocument() };
PRESENT.paths = { "/admission": PRESENT.paths["/admission"]!, "/actions": PRESENT.paths["/actions"]! };
const TEXT = { type: "string" };

test.each([
  ["POST /admission is gone", ({ paths }) => delete paths["/admission"]],
  ["reply(200).ceiling is gone", ({ reply }) => delete reply.properties.ceiling],
  ["reply(200).reasons[].next is gone", ({ components }) => delete components.schemas.Reason.properties.next],
  ["reply(200).decision may now be left out", ({ reply }) => reply.required.shift()],
  [
    "reply(200).ceiling may now have another type",
    ({ reply }) => Object.assign(reply.properties, { ceiling: TEXT }),
  ],
  ["body.cohort.model is gone", ({ body }) => delete body.properties.cohort.properties.model],
  ["body.cohort.model is newly required", ({ body }) => body.properties.cohort.required.push("model")],
  ["body.level takes less than it did", ({ body }) => body.properties.level.maximum--],
  [
    "query.why is newly required",
    ({ parameters }) => parameters.push({ name: "why", in: "query", required: true, schema: TEXT }),
  ],
  ["body<finding.acknowledge> is gone", ({ actions }) => actions.shift()],
])("a breaking change is named: %s", (named, change) => {
  const later = structuredClone(PRESENT);
  change(admission(later));
  expect(breakingChanges(PRESENT, later)).toContainEqual(expect.stringContaining(named));
});

test("a new route, action, optional input, reply field or reply word breaks nothing", () => {
  const later = structuredClone(PRESENT);
  const { paths, actions, body, reply } = admission(later);
  paths["/new"] = paths["/admission"];
  actions.unshift({ properties: { action: { const: "new" } }, required: ["action"] });
  body.properties.note = { properties: { text: TEXT }, required: ["text"] };
  reply.properties.note = TEXT;
  reply.required.push("note");
  reply.properties.decision.enum.push("wait");
  expect(breakingChanges(PRESENT, later)).toEqual([]);
});
