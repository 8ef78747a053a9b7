import { type Dirent, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, isAbsolute, join, posix, relative, sep } from "node:path";
import { FILE_BYTES_MAX } from "@/server/contract/limits";
import { unreadable } from "@/server/integrations/formats/reading";
import { formatTime } from "@/server/lib/time";

const WALK_DEPTH_MAX = 6;

/**
 * A folder that is only read, and never left by a path or a link.
 * Paths are written as from the project's root. `mount` is where in the project the folder lies.
 */
export class Folder {
  readonly root: string;

  constructor(
    path: string,
    readonly mount = "",
  ) {
    try {
      this.root = realpathSync(path);
      readdirSync(this.root);
    } catch (error) {
      throw unreadable(path, `it cannot be read as a folder (${readErrorCode(error)}). Check the path.`);
    }
  }

  get name(): string {
    return basename(this.root);
  }

  /** Whether it lies in its project, and is no copy from there. */
  get inPlace(): boolean {
    return this.mount !== "" && this.root.split(sep).join("/").endsWith(`/${this.mount}`);
  }

  /** The project's own folder, where the path shows it. */
  get projectName(): string {
    return this.inPlace ? basename(this.root.slice(0, -this.mount.length)) : this.name;
  }

  folders(path: string): string[] {
    const below = posix.relative(`/${path}`, `/${this.mount}`);
    if (below && !below.startsWith("..")) return [posix.join(path, below.split("/")[0] ?? "")];
    return this.entries(path, (entry) => entry.isDirectory());
  }

  files(path: string, name = /./): string[] {
    return this.entries(path, (entry) => !entry.isDirectory() && name.test(entry.name));
  }

  walk(path: string, name = /./, depth = WALK_DEPTH_MAX): string[] {
    const deeper =
      depth > 0 ? this.folders(path).filter((each) => !/(^|\/)(node_modules|\.git)$/.test(each)) : [];
    return [...this.files(path, name), ...deeper.flatMap((each) => this.walk(each, name, depth - 1))];
  }

  /** `outside` is what may not be looked at, so nothing is known of it. */
  find(path: string): "file" | "folder" | "absent" | "outside" {
    const found = this.locate(path);
    if (typeof found === "string") return found;
    return found.stats.isDirectory() ? "folder" : "file";
  }

  has(path: string): boolean {
    return typeof this.locate(path) !== "string";
  }

  /** Whether the name is there, be it a link that leads out. */
  lists(path: string): boolean {
    return this.files(posix.dirname(path)).includes(path);
  }

  bytes(path: string, limit = FILE_BYTES_MAX): Uint8Array {
    const found = this.locate(path);
    if (typeof found === "string") throw new Error("it is a link that leads out of the folder, or nowhere");
    if (!found.stats.isFile()) throw new Error("it is not a regular file");
    if (found.stats.size > limit) throw new Error(`it is over the limit of ${limit / 2 ** 20} MiB`);
    try {
      return readFileSync(found.real);
    } catch (error) {
      throw new Error(`it cannot be opened (${readErrorCode(error)})`);
    }
  }

  modifiedAt(path: string): string | null {
    const found = this.locate(path);
    return typeof found === "string" ? null : formatTime(Math.floor(found.stats.mtimeMs) * 1000);
  }

  /** An absolute path inside the folder, written as from the project's root. Any other path is only tidied. */
  fromRoot(path: string): string {
    const inside = isAbsolute(path) && this.holds(path);
    return posix.normalize(
      (inside ? join(this.mount, relative(this.root, path)) : path).replaceAll("\\", "/"),
    );
  }

  private holds(path: string): boolean {
    const below = relative(this.root, path);
    return below.split(sep)[0] !== ".." && !isAbsolute(below);
  }

  private locate(path: string): { real: string; stats: Stats } | "absent" | "outside" {
    const tidy = posix.normalize(path);
    if (/^(?:[/~]|[a-z]:|\.\.(?:\/|$))/i.test(tidy)) return "outside";
    const place = join(this.root, posix.relative(`/${this.mount}`, `/${tidy}`));
    if (!this.holds(place)) return "outside";
    try {
      const real = realpathSync(place);
      return this.holds(real) ? { real, stats: statSync(real) } : "outside";
    } catch (error) {
      return ["ENOENT", "ENOTDIR"].includes(readErrorCode(error)) ? "absent" : "outside";
    }
  }

  private entries(path: string, wanted: (entry: Dirent) => boolean): string[] {
    const found = this.locate(path);
    if (typeof found === "string" || !found.stats.isDirectory()) return [];
    try {
      const entries = readdirSync(found.real, { withFileTypes: true }).filter(wanted);
      const names = entries.map(({ name }) => name).filter((name) => !name.startsWith("._"));
      return names.sort(BY_NUMBER.compare).map((name) => posix.join(path, name));
    } catch (error) {
      throw unreadable(
        found.real,
        `the folder cannot be listed (${readErrorCode(error)}). Check its permissions.`,
      );
    }
  }
}

const BY_NUMBER = new Intl.Collator("en", { numeric: true });

function readErrorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "unknown error";
}

/** The last part of a path, without its extension if it is a file's. */
export function stem(path: string): string {
  return posix.basename(path).replace(/\.(?:md|jsonl?|ndjson|ya?ml)$/i, "");
}
