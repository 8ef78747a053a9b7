import type { Metadata, Viewport } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { ActionProvider } from "@/components/actions/action-form";
import { PlaceKeeper, ZoneKeeper } from "@/components/frame/keeper";
import { ZONE_COOKIE } from "@/components/scene";
import { submitAction } from "./workbench/actions";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/frame.css";
import "./styles/table.css";
import "./styles/pane.css";
import "./styles/forms.css";
import "./styles/settings.css";
import "./styles/missions.css";
import "./styles/change.css";
import "./styles/overview.css";
import "./styles/touch.css";

// Each reply has its own nonce, and its own snapshot.
export const dynamic = "force-dynamic";

export const metadata: Metadata = { icons: "/icon.svg", manifest: "/manifest.webmanifest" };

export const viewport: Viewport = { colorScheme: "light dark" };

export default async function Layout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <html lang="en">
      <body>
        <ActionProvider submit={submitAction}>{children}</ActionProvider>
        <PlaceKeeper />
        <ZoneKeeper cookie={ZONE_COOKIE} known={(await cookies()).get(ZONE_COOKIE)?.value ?? "UTC"} />
      </body>
    </html>
  );
}
