export type { ActionInput } from "@/server/evidence/action";
export type { ListQuery } from "@/server/evidence/query";
export type { EvidenceInput } from "@/server/evidence/record";
export type { ActionReply, AdmissionReply, ReceiptReply } from "@/server/reporting/replies/answers";
export { Client } from "./client";
export { ApiError, ConnectionError } from "./errors";
export type { ListName, Lists, Page } from "./lists";
export type { ClientOptions } from "./transport";
