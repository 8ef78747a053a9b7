import * as z from "zod";
import { endpoint, itemsReply } from "@/app/api/v1/endpoint";
import { changeProject, createProject, listProjects } from "@/server/access/projects";
import { removeSample } from "@/server/access/removal";
import { issueSignInLink } from "@/server/access/sign-in";
import { createToken, listTokens, revokeToken } from "@/server/access/tokens";
import { changeUser, createUser, listUsers } from "@/server/access/users";
import { NewProject, NewToken, NewUser, ProjectChange, UserChange } from "@/server/contract/access";
import { NewTokenReply, ProjectReply, TokenReply, UserReply } from "@/server/contract/replies/answers";
import { projectReply, tokenReply, userReply } from "@/server/reporting/settings/access";

export const ACCESS = [
  endpoint({
    method: "GET",
    path: "/projects",
    summary: "The projects in which you have a role",
    reply: itemsReply(ProjectReply),
    handle: async ({ db, caller }) => ({ items: (await listProjects(db.queries, caller)).map(projectReply) }),
  }),
  endpoint({
    method: "POST",
    path: "/projects",
    summary: "Create a project",
    body: NewProject,
    reply: ProjectReply,
    status: 201,
    handle: async ({ db, caller, body }) => projectReply(await createProject(db, caller, body)),
  }),
  endpoint({
    method: "PATCH",
    path: "/projects/{key}",
    summary: "Change a project's classification",
    body: ProjectChange,
    reply: ProjectReply,
    handle: async ({ db, caller, id, body }) =>
      projectReply(await changeProject(db, caller, id.toLowerCase(), body)),
  }),
  endpoint({
    method: "DELETE",
    path: "/projects/{key}",
    summary: "Remove a sample project. No other can be removed",
    status: 204,
    handle: ({ db, caller, id }) => removeSample(db, caller, id.toLowerCase()),
  }),
  endpoint({
    method: "GET",
    path: "/tokens",
    summary: "List tokens, without their secrets",
    reply: itemsReply(TokenReply),
    handle: async ({ db, caller }) => ({ items: (await listTokens(db, caller)).map(tokenReply) }),
  }),
  endpoint({
    method: "POST",
    path: "/tokens",
    summary: "Create a token",
    body: NewToken,
    reply: NewTokenReply,
    status: 201,
    handle: async ({ db, caller, body }) => {
      const token = await createToken(db, caller, body);
      return { ...tokenReply(token), token: token.secret };
    },
  }),
  endpoint({
    method: "DELETE",
    path: "/tokens/{id}",
    summary: "Revoke a token",
    status: 204,
    handle: ({ db, caller, id }) => revokeToken(db, caller, id),
  }),
  endpoint({
    method: "GET",
    path: "/users",
    summary: "List people",
    reply: itemsReply(UserReply),
    handle: async ({ db, caller }) => ({ items: (await listUsers(db, caller)).map(userReply) }),
  }),
  endpoint({
    method: "POST",
    path: "/users",
    summary: "Add a person",
    body: NewUser,
    reply: UserReply,
    status: 201,
    handle: async ({ db, caller, body }) => userReply(await createUser(db, caller, body)),
  }),
  endpoint({
    method: "PATCH",
    path: "/users/{login}",
    summary: "Change a person's roles or password, or disable them",
    body: UserChange,
    reply: UserReply,
    handle: async ({ db, caller, id, body }) =>
      userReply(await changeUser(db, caller, id.toLowerCase(), body)),
  }),
  endpoint({
    method: "POST",
    path: "/users/{login}/link",
    summary: "Make a link that signs a person in once, within a day",
    reply: z.object({ path: z.string() }),
    status: 201,
    handle: async ({ db, caller, id }) => ({ path: await issueSignInLink(db, caller, id.toLowerCase()) }),
  }),
];
