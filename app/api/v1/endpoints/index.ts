import type { Endpoint } from "@/app/api/v1/endpoint";
import { ACCESS } from "./access";
import { AUTHORITY } from "./authority";
import { EVIDENCE } from "./evidence";
import { EXPORTS } from "./exports";
import { INQUIRIES } from "./inquiries";
import { MAINTENANCE } from "./maintenance";
import { MISSIONS } from "./missions";
import { READING } from "./reading";
import { SOURCES } from "./sources";

export const ENDPOINTS: Endpoint[] = [
  ...EVIDENCE,
  ...READING,
  ...MISSIONS,
  ...INQUIRIES,
  ...AUTHORITY,
  ...ACCESS,
  ...SOURCES,
  ...EXPORTS,
  ...MAINTENANCE,
];
