import { Command } from "commander";
import type { Client } from "@/client/client";
import { examples, type JsonOption, jsonOption } from "./options";
import { printResult, table } from "./output";
import { connect } from "./settings";

type Listing<Item> = {
  description: string;
  read(client: Client): Promise<Item[]>;
  row(item: Item): Record<string, string | number>;
  empty: string;
};

type Removal = { description: string; sampleId: string; remove(client: Client, id: string): Promise<void> };

/** `ewb KIND list` */
export function listCommand<Item>(kind: string, { description, read, row, empty }: Listing<Item>): Command {
  return new Command("list")
    .description(description)
    .addOption(jsonOption())
    .addHelpText("after", examples(`ewb ${kind} list`))
    .action(async (options: JsonOption) => {
      const items = await read(connect());
      printResult(options, { items }, ...(items.length > 0 ? table(items.map(row)) : [empty]));
    });
}

/** `ewb KIND remove ID` */
export function removeCommand(kind: string, { description, sampleId, remove }: Removal): Command {
  return new Command("remove")
    .description(description)
    .argument("<id>", "from the list")
    .addOption(jsonOption())
    .addHelpText("after", examples(`ewb ${kind} remove ${sampleId}`))
    .action(async (id: string, options: JsonOption) => {
      await remove(connect(), id);
      printResult(options, { id, removed: true }, "Removed.");
    });
}
