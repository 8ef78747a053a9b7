import * as z from "zod";

/** A report laid out for reading. The page and the Markdown are both drawn from it. Every string is plain text. */
export const Block = z.discriminatedUnion("block", [
  z.object({ block: z.literal("heading"), text: z.string(), level: z.union([z.literal(2), z.literal(3)]) }),
  z.object({ block: z.literal("text"), text: z.string() }),
  z.object({ block: z.literal("quote"), text: z.string() }),
  z.object({ block: z.literal("code"), language: z.string(), text: z.string() }),
  z.object({
    block: z.literal("list"),
    items: z.array(z.object({ text: z.string(), checked: z.boolean().optional() })),
  }),
  z.object({ block: z.literal("table"), columns: z.array(z.string()), rows: z.array(z.array(z.string())) }),
]);
export type Block = z.output<typeof Block>;
