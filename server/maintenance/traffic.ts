import { Histogram } from "prom-client";
import { processWide } from "@/db/process-wide";

/** The command's server fills it, and a route of the web app reads it. */
export const requestDurations = processWide(
  "traffic",
  () =>
    new Histogram({
      name: "ewb_http_request_duration_seconds",
      help: "How long requests took.",
      labelNames: ["area", "method", "status"],
      buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
      registers: [],
    }),
);
