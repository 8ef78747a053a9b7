import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return { port: (server.address() as AddressInfo).port, stop };
}

/** Ends TLS and passes requests on, as nginx or Caddy would. */
export async function startTlsProxy(target: string) {
  const make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -";
  const pem = execFileSync("openssl", make.split(" "), { stdio: "pipe" });
  const server = createTlsServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const headers = {
      ...incoming.headers,
      host: new URL(target).host,
      "x-forwarded-host": incoming.headers.host,
      "x-forwarded-proto": "https",
    };
    const forwarded = request(target + incoming.url, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  const listening = await listen(server);
  return { ...listening, url: `https://localhost:${listening.port}` };
}

/** A real OpenID provider. Its account is whichever address is typed, verified unless it starts with "unverified" or "silent". */
export async function startProvider() {
  const server = createServer();
  const listening = await listen(server);
  const issuer = `http://localhost:${listening.port}`;
  const client = { client_id: "workbench", client_secret: "a secret for tests" };

  function register(...workbenches: string[]) {
    const provider = new Provider(issuer, {
      clients: [{ ...client, redirect_uris: workbenches.map((url) => `${url}/api/auth/callback/oidc`) }],
      claims: { email: ["email", "email_verified"] },
      // The library's own pages load a font from another host.
      features: { devInteractions: { enabled: false } },
      renderError: (context, out) => {
        context.body = out;
      },
      findAccount: (_, email) => ({
        accountId: email,
        claims: () => ({
          sub: email,
          email,
          ...(!email.startsWith("silent") && { email_verified: !email.startsWith("unverified") }),
        }),
      }),
    });
    server.on("request", async (incoming, outgoing) => {
      const { pathname, searchParams } = new URL(incoming.url!, issuer);
      if (!pathname.startsWith("/interaction/")) return provider.callback()(incoming, outgoing);
      const accountId = searchParams.get("email");
      if (accountId === null) {
        const form = '<form><input name="email" aria-label="E-mail"><button>Continue</button></form>';
        return outgoing.setHeader("content-type", "text/html").end(form);
      }
      if (!accountId) return provider.interactionFinished(incoming, outgoing, { error: "access_denied" });
      const grant = new provider.Grant({ accountId, clientId: client.client_id });
      grant.addOIDCScope("openid email");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(incoming, outgoing, result);
    });
  }

  const env = {
    EWB_OIDC_ISSUER: issuer,
    EWB_OIDC_CLIENT_ID: client.client_id,
    EWB_OIDC_CLIENT_SECRET: client.client_secret,
    EWB_OIDC_NAME: "Test provider",
  };
  return { ...listening, env, register };
}
