import { Option } from "commander";
import { checkedBy } from "@/cli/options";
import { Name } from "@/server/contract/fields";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import { COHORT_OPTIONS, type CohortOptions } from "./cohort";

export function cohortOptions(defaultAgent: string): Option[] {
  const help: Required<CohortOptions> = {
    capability: `the kind of work (default: ${DEFAULT_CAPABILITY})`,
    agent: `the agent's name (default: ${defaultAgent})`,
    model: "its model (default: what the agent reports)",
    harness: "the lineage of its tool, such as a major version",
    config: "the lineage of its prompt or workflow",
    resource: "what it works on (default: this repository)",
  };
  return COHORT_OPTIONS.map((name) => new Option(`--${name} <name>`, help[name]).argParser(checkedBy(Name)));
}
