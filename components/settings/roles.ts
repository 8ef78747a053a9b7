import type { Option } from "@/components/forms/controls";
import type { Role } from "@/server/contract/access";
import { capitalised } from "@/server/contract/wording";

const MEANINGS: Record<Role, string> = {
  viewer: "reads and exports",
  agent: "reports its own work, asks “may I?”",
  verifier: "reads, and reports results",
  operator: "reads, reports and takes actions",
  admin: "manages everything",
};

export function roleOptions(roles: readonly Role[]): Option[] {
  return roles.map((value) => ({ value, label: `${capitalised(value)}: ${MEANINGS[value]}` }));
}

export function accessWords({ admin, roles }: { admin: boolean; roles: Record<string, Role> }): string {
  if (admin) return "Admin of every project";
  const held = Object.entries(roles).map(([project, role]) => `${role} in ${project}`);
  return capitalised(held.join(", ")) || "No role in any project";
}
