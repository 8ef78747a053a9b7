import type { ReactNode } from "react";
import { Select } from "@/components/forms/controls";

export function ProjectSelect({ keys }: { keys: string[] }): ReactNode {
  return <Select name="project" label="Project" options={keys.map((key) => ({ value: key, label: key }))} />;
}
