import type { Project, Token, User } from "@/db/schema/access";
import { formatTime } from "@/server/evidence/time";
import { instant } from "./item";
import type { ProjectReply, TokenReply, UserReply } from "./replies/answers";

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
