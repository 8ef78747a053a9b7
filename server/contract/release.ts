// biome-ignore lint/style/noRestrictedImports: the manifest is data, and belongs to no layer.
import { version } from "@/package.json";

/** Files that outlive an installation name the release that wrote them. */
export const RELEASE: string = version;
