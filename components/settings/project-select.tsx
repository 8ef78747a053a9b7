"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Select } from "@/components/forms/controls";

/** It starts on the project that the reader came from. */
export function ProjectSelect({ keys }: { keys: string[] }): ReactNode {
  const value = useSearchParams().get("project") ?? undefined;
  return (
    <Select
      name="project"
      label="Project"
      value={value}
      options={keys.map((key) => ({ value: key, label: key }))}
    />
  );
}
