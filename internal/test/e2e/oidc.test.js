// Runs against oidc-provider, a certified OpenID provider, on loopback.
import assert from "node:assert/strict";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import Provider from "oidc-provider";
import { basic, callTool, discover, json, levelOf, postForm } from "./lib/oauth.js";
import { listen, serve } from "./lib/server.js";

const audience = "urn:proxmox-mcp";

function newProvider(issuer) {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const client = (client_id) => ({ client_id, client_secret: "secret", grant_types: ["client_credentials"], redirect_uris: [], response_types: [] });
  return new Provider(issuer, {
    jwks: { keys: [{ ...key, kid: randomUUID() }] },
    clients: ["robot", "admin", "brief"].map(client),
    ttl: { ClientCredentials: (_context, _token, { clientId }) => (clientId === "brief" ? 1 : 600) },
    extraTokenClaims: (_context, { clientId }) => (clientId === "admin" ? { groups: ["pve-admins"] } : undefined),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: { getResourceServerInfo: (_context, resource) => ({ audience: resource, scope: "pve:view pve:run", accessTokenFormat: "jwt" }) },
    },
  }).callback();
}

test("two replicas accept a provider's tokens", async (t) => {
  let provider;
  const issuer = await listen(t, createServer((request, response) => provider(request, response)));
  provider = newProvider(issuer);
  const settings = {
    PROXMOX_RISK_LEVEL: "all",
    PROXMOX_MCP_OIDC_ISSUER: issuer,
    PROXMOX_MCP_OIDC_AUDIENCE: audience,
    PROXMOX_MCP_OIDC_SCOPES: "pve:view=read,pve:run=lifecycle",
    PROXMOX_MCP_OIDC_GROUPS: "pve-admins=all",
  };
  const [one, two] = await Promise.all([serve(t, settings), serve(t, settings)]);
  const { token_endpoint } = await discover(one.url);
  const tokenFor = async (client, scope, resource = audience) =>
    (await json(postForm(token_endpoint, { grant_type: "client_credentials", resource, ...(scope && { scope }) }, basic(client, "secret")))).access_token;
  const statusOf = async (token) => (await callTool(one.url, token, "list_nodes")).status;

  const brief = await tokenFor("brief", "pve:view");
  for (const { url } of [one, two]) {
    assert.equal(await levelOf(url, await tokenFor("robot", "pve:view")), "read");
    assert.equal(await levelOf(url, await tokenFor("robot", "pve:view pve:run")), "lifecycle");
    assert.equal(await levelOf(url, await tokenFor("admin")), "all");
  }
  assert.equal(await statusOf(await tokenFor("robot")), 403);
  assert.equal(await statusOf(await tokenFor("admin", "pve:run", "urn:another-service")), 401);

  // The server asks for keys at most every five seconds.
  const beforeRotation = await tokenFor("admin");
  await sleep(5100);
  assert.equal(await statusOf(brief), 401);
  provider = newProvider(issuer);
  assert.equal(await statusOf(await tokenFor("admin")), 200);
  assert.equal(await statusOf(beforeRotation), 401);
});
