import type { Section } from "@/app/settings/section";
import { account } from "./account";
import { folders } from "./folders";
import { people } from "./people";
import { policy } from "./policy";
import { projects } from "./projects";
import { repositories } from "./repositories";
import { retention } from "./retention";
import { sources } from "./sources";
import { status } from "./status";
import { tokens } from "./tokens";
import { webhooks } from "./webhooks";

/** In the order of their tabs. */
export const SECTIONS: Section[] = [
  projects,
  people,
  tokens,
  sources,
  repositories,
  folders,
  webhooks,
  policy,
  retention,
  status,
  account,
];
