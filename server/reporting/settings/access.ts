import type { Project, Token, User } from "@/db/schema/access";
import type { ProjectReply, TokenReply, UserReply } from "@/server/contract/replies/answers";
import { formatTime } from "@/server/lib/time";
import { instant } from "@/server/reporting/item";

export function projectReply({ key, classification, sample, createdAt }: Project): ProjectReply {
  return { key, classification, sample, createdAt: formatTime(createdAt) };
}

export function tokenReply({ id, name, role, projects, agent, createdAt, revokedAt }: Token): TokenReply {
  return { id, name, role, projects, agent, createdAt: formatTime(createdAt), revokedAt: instant(revokedAt) };
}

export function userReply({ id, login, admin, disabled, passwordHash, roles, createdAt }: User): UserReply {
  return {
    id,
    login,
    admin,
    disabled,
    hasPassword: passwordHash !== null,
    roles,
    createdAt: formatTime(createdAt),
  };
}
