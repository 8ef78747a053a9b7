import type { ReactNode } from "react";
import type { Section } from "@/app/settings/section";
import { goOn, perform } from "@/app/workbench/perform";
import { ActionForm } from "@/components/actions/action-form";
import { Answers } from "@/components/actions/answers";
import type { FormReply } from "@/components/actions/reply";
import { Hidden } from "@/components/field";
import { Input } from "@/components/forms/controls";
import { Link } from "@/components/link";
import { PROJECTS_SHOWN } from "@/components/project-picks";
import { paths, type Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { Change } from "@/components/settings/policy-change";
import { PolicyInputs } from "@/components/settings/policy-fields";
import { policyChange, policyFields } from "@/components/settings/policy-form";
import { Trial } from "@/components/settings/trial";
import { Notice } from "@/components/status";
import { Ago } from "@/components/time";
import { sharedDatabase } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { parseInput, parseJson } from "@/server/contract/parse";
import { type Policy, PolicyFields, withFields } from "@/server/contract/policy";
import type { PolicyItem } from "@/server/contract/replies/policies";
import { tryPolicy } from "@/server/maintenance/trial/trial";
import { policyList } from "@/server/reporting/autonomy/policies";

export const policy: Section = {
  slug: "policy",
  title: "Policy",
  adminsOnly: false,
  hasPast: true,
  async draw({ snapshot, scene, answers }): Promise<ReactNode> {
    const { projects } = scene.snapshot;
    const project = projects.find((key) => key === scene.params.of) ?? projects[0];
    const item = project && (await policyList.detail(snapshot, project));
    if (!item)
      return (
        <Block
          title="Policy"
          about="Each project has a policy of its own, and there is no project here yet."
        />
      );
    const { startLevel, maximum } = item.policy;
    const about = (
      <>
        It sets how cohorts earn and lose autonomy.{" "}
        <Link href={paths.view(scene, "activity", { project, state: "policy.updated" })}>Its changes</Link>
      </>
    );
    const tried = snapshot.historical ? undefined : scene.params.try;
    const fields = tried ? parseInput(PolicyFields, parseJson(tried)) : {};
    const { lastChange } = item;
    return (
      <>
        {tried && (
          <Block
            title="Tried on history"
            about={`All of ${project}’s evidence, decided again by the values below. Nothing was saved.`}
          >
            <Tried scene={scene} caller={snapshot.caller} project={project} fields={fields} />
          </Block>
        )}
        <Block title={`Policy of ${project}`} about={about}>
          {projects.length > 1 && projects.length <= PROJECTS_SHOWN && (
            <nav className="picks" aria-label="Project">
              {projects.map((key) => (
                <Link
                  key={key}
                  href={paths.here(scene, { of: key, try: null })}
                  aria-current={key === project ? "page" : undefined}
                >
                  {key}
                </Link>
              ))}
            </nav>
          )}
          <Answers scene={scene} answers={answers} />
          {lastChange && (
            <details open={answers.length > 0}>
              <summary>
                Last changed <Ago scene={scene} at={lastChange.at} /> by {lastChange.by}
              </summary>
              <Change scene={scene} change={lastChange} none="No level moved." />
            </details>
          )}
          {startLevel > maximum && (
            <Notice tone="warn">
              <p>
                The start level, {startLevel}, is above the maximum. No cohort may go above level {maximum},
                so a new one begins there.
              </p>
            </Notice>
          )}
          {snapshot.caller.admin && !snapshot.historical ? (
            <PolicyForm scene={scene} item={item} tried={fields} />
          ) : (
            <fieldset className="stack" disabled key={`${item.id}/${item.revision}`}>
              <p>{snapshot.historical ? "This is how it stood then." : "Only an admin may change it."}</p>
              <PolicyInputs fields={policyFields(withFields(item.policy, fields))} />
            </fieldset>
          )}
        </Block>
      </>
    );
  },
};

type TriedProps = { scene: Scene; caller: Caller; project: string; fields: PolicyFields };

/** A component runs after the page's snapshot has closed, so the replay holds nobody up. */
async function Tried({ scene, caller, project, fields }: TriedProps): Promise<ReactNode> {
  return <Trial scene={scene} trial={await tryPolicy(sharedDatabase(), caller, project, fields)} />;
}

function PolicyForm({
  scene,
  item: { id, revision, policy },
  tried,
}: {
  scene: Scene;
  item: PolicyItem;
  tried: PolicyFields;
}): ReactNode {
  const requestId = crypto.randomUUID();
  return (
    <ActionForm
      requestId={requestId}
      request={{ action: "policy.update", subject: id, expectedRevision: revision }}
      back={paths.here(scene, { of: id, try: null })}
      label="Save policy"
      look="primary"
      choices={{ save: "Save policy", try: "Try on history" }}
      consequence={`Saving applies it at once to every cohort of ${id}, which can move their levels. Trying it saves nothing.`}
      submit={save}
    >
      <Hidden values={{ shown: JSON.stringify(policyFields(policy)) }} />
      <PolicyInputs fields={policyFields(withFields(policy, tried))} />
      <Input name="reason" label="Reason (optional)" maxLength={4000} />
    </ActionForm>
  );
}

async function save(_: FormReply, form: FormData): Promise<FormReply> {
  "use server";
  const readChange = (): Partial<Policy> => policyChange(form, Object(parseJson(String(form.get("shown")))));
  if (form.get("choice") === "try") return goOn(form, () => ({ try: JSON.stringify(readChange()) }));
  return perform(form, (fixed) => [{ ...fixed, reason: form.get("reason"), policy: readChange() }]);
}
