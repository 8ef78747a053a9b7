// proxy.ts adds the ones that depend on the request.
const SECURITY_HEADERS = {
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  // Not "no-referrer": a form would then send no origin, and Next would refuse it.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), microphone=(), geolocation=()",
};

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  headers: () => [
    { source: "/:path*", headers: Object.entries(SECURITY_HEADERS).map(([key, value]) => ({ key, value })) },
  ],
  images: { unoptimized: true },
  // `npm run typecheck` does this, for the whole project.
  typescript: { ignoreBuildErrors: true },
  // Keeps a lock file further up the tree from being taken for the project's root.
  turbopack: { root: import.meta.dirname },
  experimental: {
    // The upgrade reminder asks the npm registry.
    agentUpgrade: false,
  },
};
