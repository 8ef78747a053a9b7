export type { EvidenceInput } from "@/server/evidence/record";
export * from "./client";
export { ApiError, ConnectionError } from "./errors";
export type { ClientOptions } from "./transport";
