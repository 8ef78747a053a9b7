import { holds, type Right, type Role, type Sender } from "@/server/contract/access";
import { Problem } from "@/server/contract/problem";

/** Who is asking, with the rights that the database gave them for this request. */
export type Caller = {
  kind: Sender["kind"];
  id: string;
  name: string;
  admin: boolean;
  roles: ReadonlyMap<string, Role>;
  /** The only agent name that this caller may speak for. */
  agent: string | null;
};

export function roleIn(caller: Caller, project: string): Role | undefined {
  return caller.admin ? "admin" : caller.roles.get(project);
}

export function may(caller: Caller, right: Right, project: string): boolean {
  return holds(roleIn(caller, project), right);
}

export function senderIn(caller: Caller, project: string): Sender {
  const role = roleIn(caller, project);
  if (!role) throw noSuchProject(project);
  return { kind: caller.kind, id: caller.id, name: caller.name, role };
}

/** The workbench acting by itself, as the runner does. */
export function systemCaller(name: string): Caller {
  return { kind: "system", id: name.toLowerCase(), name, admin: true, roles: new Map(), agent: null };
}

export function requireAdmin(caller: Caller): void {
  if (!caller.admin) throw new Problem("forbidden", "Only an admin may do this.");
}

/** The same answer whether it is missing or hidden. */
export function noSuchProject(project: string, index?: number): Problem {
  return new Problem(
    "not_found",
    `There is no project "${project}" that you can use. An admin can create it, or give you a role in it.`,
    { index, field: "project" },
  );
}
