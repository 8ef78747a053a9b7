import { MISSION_FORMATS, type MissionFormat } from "@/server/contract/records/mission/folder";
import { joinReadings, type Reading, unreadable } from "@/server/integrations/formats/reading";
import { distinct } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { type CollectOptions, collectMount, readCollect } from "./collect";
import { Series } from "./draft";
import { Folder } from "./folder";
import { geasMount, readGeas } from "./geas";
import { guildMount, readGuild } from "./guild";
import { refuseRepeatedKeys } from "./namesakes";
import { readWazir, wazirMount } from "./wazir";

type Framework = {
  home: string;
  /** Where in a project a folder with this content would lie. Null when it is not this framework's. */
  mount: (folder: Folder) => string | null;
  read: (series: Series, options: CollectOptions) => void;
};

const FRAMEWORKS = {
  geas: { home: ".geas", mount: geasMount, read: readGeas },
  guild: { home: ".guild", mount: guildMount, read: readGuild },
  wazir: { home: ".wazir", mount: wazirMount, read: readWazir },
  collect: { home: ".agent", mount: collectMount, read: readCollect },
} satisfies Record<MissionFormat, Framework>;

export type FolderOptions = CollectOptions & { project: string; now: Micros; resource?: string | null };

function homeMount(folder: Folder, home: string): string | null {
  return folder.find(home) === "folder" ? "" : folder.name === home ? home : null;
}

/** Other tools keep a folder named .agent too. */
function hasWorkloads(path: string): boolean {
  return ["prompts", "outputs"].some((name) =>
    [name, `.agent/${name}`].some((each) => new Folder(path).has(each)),
  );
}

/** The frameworks whose files a folder holds. One that is there by name outranks any that only looks so. */
export function missionFormats(path: string): MissionFormat[] {
  const folder = new Folder(path);
  const named = MISSION_FORMATS.filter(
    (format) =>
      homeMount(folder, FRAMEWORKS[format].home) !== null && (format !== "collect" || hasWorkloads(path)),
  );
  return named.length > 0
    ? named
    : MISSION_FORMATS.filter((format) => FRAMEWORKS[format].mount(folder) !== null).slice(0, 1);
}

/**
 * Reads a project's folder, a framework's folder in it, or the folder of one mission.
 * Without a format, it reads every framework that the project uses.
 */
export function readMissionFolder(
  path: string,
  format: MissionFormat | null,
  options: FolderOptions,
): Reading {
  const formats = format ? [format] : missionFormats(path);
  if (formats.length === 0)
    throw unreadable(path, `it holds no mission in a known layout of ${MISSION_FORMATS.join(", ")}.`);
  const reading = joinReadings(formats.map((each) => readMissions(path, each, options)));
  refuseRepeatedKeys(reading.records);
  return reading;
}

function readMissions(path: string, format: MissionFormat, options: FolderOptions): Reading {
  const { home, mount, read }: Framework = FRAMEWORKS[format];
  const given = new Folder(path);
  const folder = new Folder(path, homeMount(given, home) ?? mount(given) ?? "");
  const series = new Series(folder);
  read(series, options);
  if (series.missions.size === 0) {
    const [fault] = series.unread;
    if (fault) throw unreadable(fault.file, fault.problem);
    throw unreadable(
      path,
      `no ${format} mission is here in a known layout. Give the folder that holds ${home}/.`,
    );
  }
  const readings = [...series.missions.values()].map((draft) => {
    draft.head = {
      tool: format,
      resource: options.resource,
      series: `${folder.projectName}/${home}`,
      tracks: [],
      ...draft.head,
    };
    draft.unread.push(...series.unread);
    return draft.finish(options.project, options.now);
  });
  return {
    records: readings.flatMap(({ records }) => records),
    notes: distinct(readings.flatMap(({ notes }) => notes)),
    warnings:
      folder.inPlace && folder.mount !== home
        ? [
            `${path} is only part of ${home}/. What the rest says of its missions is left out, also if it was imported before. Import ${home}/ for all of it.`,
          ]
        : [],
  };
}
