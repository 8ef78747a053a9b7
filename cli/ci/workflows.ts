// The workflows that `ewb init --ci` writes.

import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

export type WorkflowSettings = { action: string; project: string };

const CHECK_NAME = "Evidence check";

function listWorkflows({ action, project }: WorkflowSettings): Record<string, string> {
  return {
    ".github/workflows/evidence-check.yml": `# This job runs the change's code, so give it no secret.
name: ${CHECK_NAME}

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: evidence-check-\${{ github.ref }}
  cancel-in-progress: true

jobs:
  ewb-check:
    runs-on: ubuntu-latest
    steps:
      # Set up here whatever your tests need and the runner lacks.
      - uses: ${action}
`,
    ".github/workflows/evidence-record.yml": `# This job holds a verifier's token, so it must never run the change's code.
# It starts once the repository has the variable EWB_URL. Keep the secret EWB_TOKEN in the
# environment below, and let only the default branch use that environment.
name: Evidence record

on:
  workflow_run:
    workflows: [${CHECK_NAME}]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  ewb-record:
    if: >-
      vars.EWB_URL != '' && github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    environment: evidence-workbench
    steps:
      - uses: ${action}
        with:
          mode: record
          project: ${JSON.stringify(project)}
          workbench-url: \${{ vars.EWB_URL }}
          workbench-token: \${{ secrets.EWB_TOKEN }}
`,
  };
}

/** A file that is there may have been edited, and is kept. */
export async function writeWorkflows(
  root: string,
  settings: WorkflowSettings,
): Promise<{ written: string[]; kept: string[] }> {
  const workflows = Object.entries(listWorkflows(settings));
  const missing = workflows.filter(([path]) => !existsSync(join(root, path)));
  for (const [path, text] of missing) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  const written = missing.map(([path]) => path);
  return { written, kept: workflows.map(([path]) => path).filter((path) => !written.includes(path)) };
}
