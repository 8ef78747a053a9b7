import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SECTIONS } from "@/app/settings/sections";
import { missing } from "@/app/workbench/refusal";
import { renderPage } from "@/app/workbench/render";
import type { PageProps } from "@/app/workbench/request";
import { Heading } from "@/components/frame/heading";
import { Link } from "@/components/link";
import { PROJECTS_SHOWN, ProjectPicks } from "@/components/project-picks";
import { paths } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { FilterChips } from "@/components/table/filters";
import { sharedDatabase } from "@/db/database";
import { authorizedKeys } from "@/server/reporting/snapshot";

export default function SettingsPage(props: PageProps): Promise<ReactNode> {
  return renderPage({ view: "settings" }, props, async (drawing) => {
    const { snapshot, scene } = drawing;
    const offered = SECTIONS.filter(({ adminsOnly }) => snapshot.caller.admin || !adminsOnly);
    if (!scene.selected) redirect(paths.row(scene, offered[0]?.slug ?? ""));
    const section = SECTIONS.find(({ slug }) => slug === scene.selected) ?? missing();

    let content: ReactNode;
    if (!offered.includes(section)) {
      content = <Block title={section.title} about="Only an admin may see this." />;
    } else if (snapshot.historical && !section.hasPast) {
      content = (
        <Block title={section.title} about="This is kept only as it is now.">
          <p>
            <Link href={paths.view(scene, "activity")}>Activity</Link> has each change up to this time.
          </p>
        </Block>
      );
    } else {
      content = await section.draw({ ...drawing, db: { ...sharedDatabase(), queries: snapshot.tx } });
    }

    const keys = authorizedKeys(snapshot);
    const children = (
      <>
        <Heading title="Settings">
          {keys.length > PROJECTS_SHOWN && <ProjectPicks scene={scene} keys={keys} />}
        </Heading>
        <FilterChips scene={scene} ignored={[]} />
        <nav className="tabs" aria-label="Settings">
          {offered.map(({ slug, title }) => (
            <Link
              key={slug}
              href={paths.view(scene, "settings", {}, slug)}
              aria-current={slug === section.slug ? "page" : undefined}
            >
              {title}
            </Link>
          ))}
        </nav>
        <div className="settings">{content}</div>
      </>
    );
    return { title: `${section.title} · Settings`, children };
  });
}
