import type { ReactNode } from "react";
import type { Section } from "@/app/settings/section";
import { perform } from "@/app/workbench/perform";
import { ActionForm } from "@/components/actions/action-form";
import { Answers } from "@/components/actions/answers";
import type { FormReply } from "@/components/actions/reply";
import { Hidden } from "@/components/field";
import { Input } from "@/components/forms/controls";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { PolicyFields } from "@/components/settings/policy-fields";
import { policyChange, policyFields } from "@/components/settings/policy-form";
import { Notice } from "@/components/status";
import { parseJson } from "@/server/contract/parse";
import type { PolicyItem } from "@/server/contract/replies/cohorts";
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
        Revision {item.revision}. It sets how cohorts earn and lose autonomy.{" "}
        <Link href={paths.view(scene, "activity", { project, state: "policy.updated" })}>Its changes</Link>
      </>
    );
    return (
      <Block title={`Policy of ${project}`} about={about}>
        {projects.length > 1 && (
          <nav className="picks" aria-label="Project">
            {projects.map((key) => (
              <Link
                key={key}
                href={paths.here(scene, { of: key })}
                aria-current={key === project ? "page" : undefined}
              >
                {key}
              </Link>
            ))}
          </nav>
        )}
        <Answers scene={scene} answers={answers} />
        {startLevel > maximum && (
          <Notice tone="warn">
            <p>
              The start level, {startLevel}, is above the maximum. No cohort may go above level {maximum}, so
              a new one begins there.
            </p>
          </Notice>
        )}
        {snapshot.caller.admin && !snapshot.historical ? (
          <PolicyForm scene={scene} item={item} />
        ) : (
          <fieldset className="stack" disabled key={`${item.id}/${item.revision}`}>
            <p>{snapshot.historical ? "This is how it stood then." : "Only an admin may change it."}</p>
            <PolicyFields fields={policyFields(item.policy)} />
          </fieldset>
        )}
      </Block>
    );
  },
};

function PolicyForm({
  scene,
  item: { id, revision, policy },
}: {
  scene: Scene;
  item: PolicyItem;
}): ReactNode {
  const requestId = crypto.randomUUID();
  const fields = policyFields(policy);
  return (
    <ActionForm
      requestId={requestId}
      request={{ action: "policy.update", subject: id, expectedRevision: revision }}
      back={paths.here(scene, { of: id })}
      label="Save policy"
      look="primary"
      consequence={`Saving applies it at once to every cohort of ${id}, which can lower their levels. On revision ${revision}.`}
      submit={save}
    >
      <Hidden values={{ shown: JSON.stringify(fields) }} />
      <PolicyFields fields={fields} />
      <Input name="reason" label="Reason (optional)" maxLength={4000} />
    </ActionForm>
  );
}

async function save(_: FormReply, form: FormData): Promise<FormReply> {
  "use server";
  return perform(form, (fixed) => {
    const shown = Object(parseJson(String(form.get("shown"))));
    return [{ ...fixed, reason: form.get("reason"), policy: policyChange(form, shown) }];
  });
}
