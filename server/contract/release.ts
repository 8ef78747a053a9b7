import { version } from "@/package.json";

/** Files that outlive an installation name the release that wrote them. */
export const RELEASE: string = version;
