import * as z from "zod";
import { listOf, Name, oneOf, ProjectKey, Storable } from "./fields";

const PROJECT_ROLES = ["viewer", "agent", "verifier", "operator"] as const;
export const ROLES = [...PROJECT_ROLES, "admin"] as const;
export type Role = (typeof ROLES)[number];

const HOLDERS = {
  read: ["viewer", "verifier", "operator", "admin"],
  report: ["agent", "verifier", "operator", "admin"],
  verify: ["verifier", "operator", "admin"],
  act: ["operator", "admin"],
  manage: ["admin"],
} as const satisfies Record<string, readonly Role[]>;

export type Right = keyof typeof HOLDERS;

export function holds(role: Role | undefined, right: Right): boolean {
  return HOLDERS[right].some((holder) => holder === role);
}

/** A person is never an agent. */
export const PERSON_ROLES = ["viewer", "verifier", "operator"] as const;
export type PersonRole = (typeof PERSON_ROLES)[number];

export const CLASSIFICATIONS = ["internal", "restricted"] as const;
export type Classification = (typeof CLASSIFICATIONS)[number];

/** Who stands behind a ledger entry, with the role that they held at the time. */
export type Sender = {
  kind: "person" | "token" | "system";
  id: string;
  name: string;
  role: Role;
};

export const NewProject = z.strictObject({
  key: ProjectKey,
  classification: oneOf(CLASSIFICATIONS).default("internal"),
  sample: z.boolean().default(false).describe("Labels the project as made-up data"),
});
export type NewProject = z.output<typeof NewProject>;

export const ProjectChange = z.strictObject({ classification: oneOf(CLASSIFICATIONS) });
export type ProjectChange = z.output<typeof ProjectChange>;

export const NewToken = z
  .strictObject({
    name: Name,
    role: oneOf(ROLES),
    projects: listOf(ProjectKey).default([]),
    agent: Name.nullish(),
  })
  .refine(({ role, projects }) => (role === "admin") === (projects.length === 0), {
    path: ["projects"],
    message: "must name at least one project, or none for an admin's token, which covers them all",
  })
  .refine(({ role, agent }) => (role === "agent") === Boolean(agent), {
    path: ["agent"],
    message: "must be given for the agent role, and for no other",
  });
export type NewToken = z.output<typeof NewToken>;

export const Login = Name.trim().toLowerCase().min(1, "is empty");
const Password = Storable.min(12).max(256);

export const NewUser = z.strictObject({
  login: Login.describe("A name, or the e-mail address that the OIDC provider gives"),
  password: Password.nullish(),
  admin: z.boolean().default(false),
  roles: z.record(ProjectKey, oneOf(PERSON_ROLES)).default({}),
});
export type NewUser = z.output<typeof NewUser>;

export const UserChange = z.strictObject({
  password: Password.optional(),
  admin: z.boolean().optional(),
  disabled: z.boolean().optional(),
  roles: z.record(ProjectKey, oneOf(PERSON_ROLES).nullable()).optional().describe("Null takes a role away"),
});
export type UserChange = z.output<typeof UserChange>;
