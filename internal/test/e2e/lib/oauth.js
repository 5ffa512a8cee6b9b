// The steps of an OAuth exchange, written by hand so that a test can imitate one connector's habits.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";

export const password = "the owner's password";
export const withOAuth = { MCP_OAUTH: "true", MCP_OAUTH_PASSWORD: password, PROXMOX_RISK_LEVEL: "all" };

export async function json(request, status = 200) {
  const response = await request;
  const text = await response.text();
  assert.equal(response.status, status, text);
  return JSON.parse(text);
}

export const postForm = (url, fields, headers) => fetch(url, { method: "POST", body: new URLSearchParams(fields), headers, redirect: "manual" });

export const basic = (id, secret = "") => ({ authorization: `Basic ${btoa(`${id}:${secret}`)}` });

export function callTool(url, token, name, args = {}) {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
}

/** Returns the data in a tool's result. */
export function dataOf(result) {
  assert.ok(result && !result.isError, JSON.stringify(result));
  return JSON.parse(result.content[0].text);
}

export const levelOf = async (url, token) => dataOf((await json(callTool(url, token, "get_server_info"))).result).risk_level;

/** Follows the endpoint's challenge to the authorization server's metadata. */
export async function discover(url) {
  const challenge = (await callTool(url, undefined, "list_nodes")).headers.get("www-authenticate");
  const resource = await json(fetch(challenge.match(/resource_metadata="([^"]+)"/)[1]));
  assert.equal(resource.resource, url);
  return json(fetch(`${resource.authorization_servers[0]}/.well-known/oauth-authorization-server`));
}

export function register(metadata, client) {
  return json(fetch(metadata.registration_endpoint, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(client) }), 201);
}

/** Returns the address of the consent page, and the PKCE verifier that goes with it. */
export function beginAuthorization(metadata, params) {
  const verifier = randomBytes(32).toString("base64url");
  const code_challenge = createHash("sha256").update(verifier).digest("base64url");
  const query = new URLSearchParams({ response_type: "code", state: "xyz", code_challenge, code_challenge_method: "S256", ...params });
  return { page: `${metadata.authorization_endpoint}?${query}`, verifier };
}

/** Submits the consent page without a browser, and returns where it redirects. That address is not visited. */
export async function consent(page, level, ownerPassword = password) {
  const html = await (await fetch(page, { headers: { accept: "text/html" }, redirect: "manual" })).text();
  const request = html.match(/name="request" value="([^"]+)"/)?.[1] ?? assert.fail(html);
  const answer = await postForm(new URL("authorize", page), { request, level, password: ownerPassword, decision: "approve" });
  assert.equal(answer.status, 303);
  return new URL(answer.headers.get("location"));
}

/** Takes tokens through a tool call, a refresh and a revocation. send posts a form as the client would. */
export async function useRefreshAndRevoke(url, metadata, tokens, level, send) {
  assert.equal(await levelOf(url, tokens.access_token), level);
  const refresh = (token) => send(metadata.token_endpoint, { grant_type: "refresh_token", refresh_token: token });
  const renewed = await json(refresh(tokens.refresh_token));
  assert.equal((await json(refresh(tokens.refresh_token), 400)).error, "invalid_grant");
  assert.ok(dataOf((await json(callTool(url, renewed.access_token, "list_vms"))).result).length > 0);

  await json(send(metadata.revocation_endpoint, { token: renewed.refresh_token }));
  const refused = await callTool(url, renewed.access_token, "list_vms");
  assert.equal(refused.status, 401);
  assert.match(refused.headers.get("www-authenticate"), /error="invalid_token", resource_metadata=/);
  assert.equal((await json(refresh(renewed.refresh_token), 400)).error, "invalid_grant");
}
