/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  images: { unoptimized: true },
  // `npm run typecheck` does this, for the whole project.
  typescript: { ignoreBuildErrors: true },
  // Keeps a lock file further up the tree from being taken for the project's root.
  turbopack: { root: import.meta.dirname },
  experimental: {
    // The upgrade reminder asks the npm registry.
    agentUpgrade: false,
    // Next cuts off a longer body without a word, so this stays above the API's own limit.
    proxyClientMaxBodySize: "32mb",
  },
};
