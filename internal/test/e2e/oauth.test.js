import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { openPage, screenshot } from "./lib/browser.js";
import { basic, beginAuthorization, consent, dataOf, discover, json, password, postForm, register, useRefreshAndRevoke, withOAuth } from "./lib/oauth.js";
import { listen, scratch, serve } from "./lib/server.js";

/** An OAuthClientProvider of the TypeScript SDKs that keeps everything in `kept`. */
function memoryProvider(kept) {
  const redirectUrl = "http://localhost:7777/callback";
  return {
    redirectUrl,
    clientMetadata: { client_name: "TypeScript SDK", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (page) => void (kept.page = page),
    invalidateCredentials: () => void delete kept.tokens,
  };
}

const sdks = [
  { name: "1, with the initialize handshake", sdk: { Client, StreamableHTTPClientTransport, UnauthorizedError }, answerOf: (query) => query.get("code") },
  { name: "2, at 2026-07-28", sdk: v2, options: { versionNegotiation: { mode: "auto" } }, answerOf: (query) => query, version: "2026-07-28" },
];
for (const { name, sdk, options, answerOf, version } of sdks) {
  test(`the official TypeScript client ${name}`, async (t) => {
    const auditLog = join(scratch(), "audit.jsonl");
    const { url, origin } = await serve(t, { ...withOAuth, PROXMOX_AUDIT_LOG: auditLog });
    const kept = {};
    const transport = () => new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider: memoryProvider(kept) });
    const newClient = () => new sdk.Client({ name: "e2e", version: "1" }, options);

    const first = transport();
    await assert.rejects(newClient().connect(first));
    await first.finishAuth(answerOf((await consent(kept.page, "lifecycle")).searchParams));
    const client = newClient();
    t.after(() => client.close());
    await client.connect(transport());
    if (version) assert.equal(client.getNegotiatedProtocolVersion(), version);
    const names = (await client.listTools()).tools.map((tool) => tool.name);
    assert.ok(names.includes("start_vm") && !names.includes("delete_vm_snapshot"), names.join());
    assert.equal(dataOf(await client.callTool({ name: "start_vm", arguments: { vmid: "win-test" } })).state, "accepted");
    assert.match(readFileSync(auditLog, "utf8"), /"caller":"oauth:TypeScript SDK#[0-9a-f]+"/);

    const spent = kept.tokens.refresh_token;
    kept.tokens.access_token = "expired";
    assert.ok(dataOf(await client.callTool({ name: "list_vms" })).length > 0);
    assert.notEqual(kept.tokens.refresh_token, spent);

    delete kept.page;
    await json(postForm(`${origin}/revoke`, { client_id: kept.client.client_id, token: kept.tokens.access_token }));
    await assert.rejects(client.callTool({ name: "list_vms" }), sdk.UnauthorizedError);
    assert.ok(kept.page, "the client asks for consent again");
  });
}

test("Gemini's habits: six redirect URIs, no scope, the client id only in the Basic header", async (t) => {
  const { url, log } = await serve(t, { ...withOAuth, MCP_OAUTH_PASSWORD: "" });
  const printed = log.find((line) => line.startsWith("Owner's password")).split(" ").at(-1);
  const metadata = await discover(url);
  assert.ok(metadata.token_endpoint_auth_methods_supported.includes("none"));
  const redirect_uris = ["", "-sandbox", "-test"].flatMap((host) => ["r", "a"].map((path) => `https://oauth-redirect${host}.google.example/${path}/user_bound_custom-mcp-1`));
  const { client_id } = await register(metadata, { client_name: "Google", redirect_uris });

  const { page, verifier } = beginAuthorization(metadata, { client_id, redirect_uri: redirect_uris[3] });
  const answer = await consent(page, "all", printed);
  assert.equal(answer.origin + answer.pathname, redirect_uris[3]);
  const send = (endpoint, fields) => postForm(endpoint, fields, basic(client_id));
  const tokens = await json(send(metadata.token_endpoint, { grant_type: "authorization_code", code: answer.searchParams.get("code"), code_verifier: verifier, redirect_uri: redirect_uris[3] }));
  await useRefreshAndRevoke(url, metadata, tokens, "all", send);
});

test("Chromium on the consent page", async (t) => {
  const { url, origin } = await serve(t, withOAuth);
  const visits = [];
  const redirect_uri = `${await listen(t, createServer((request, response) => (visits.push(request), response.end("done"))))}/callback`;
  const metadata = await discover(url);
  const client_name = `Notes <img src=x onerror="alert(1)">`;
  const { client_id } = await register(metadata, { client_name, redirect_uris: [redirect_uri] });
  const { page: address, verifier } = beginAuthorization(metadata, { client_id, redirect_uri, resource: url });

  const page = await openPage(t, { viewport: { width: 760, height: 860 } });
  const complaints = [];
  page.on("console", (message) => message.text().includes("Content Security Policy") && complaints.push(message.text()));
  const answer = async () => (await page.waitForURL(`${redirect_uri}?**`), new URL(page.url()).searchParams);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  await page.goto(address);
  assert.equal(await page.textContent("#client"), client_name);
  assert.equal(await page.textContent("#destination"), new URL(redirect_uri).host);
  await screenshot(page, "consent-light");
  const light = await background();
  await page.getByRole("button", { name: "Deny" }).click();
  assert.equal((await answer()).get("error"), "access_denied");

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(address);
  assert.notEqual(await background(), light);
  await page.getByRole("radio", { name: "Lifecycle" }).check();
  await page.getByLabel("Owner's password").fill("wrong");
  await page.getByRole("button", { name: "Allow" }).click();
  assert.match(await page.getByRole("alert").textContent(), /wrong/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page fits a phone");
  await screenshot(page, "consent-dark");

  await page.getByLabel("Owner's password").fill(password);
  await page.keyboard.press("Enter");
  const query = await answer();
  assert.deepEqual([query.get("iss"), query.get("state"), complaints], [origin, "xyz", []]);
  const callbacks = visits.filter((request) => request.url.startsWith("/callback")).map((request) => [request.method, request.headers.referer]);
  assert.deepEqual(callbacks, Array(2).fill(["GET", undefined]), "the client sees neither the form nor the page's address");

  const send = (endpoint, fields) => postForm(endpoint, { client_id, ...fields });
  const tokens = await json(send(metadata.token_endpoint, { grant_type: "authorization_code", code: query.get("code"), code_verifier: verifier, redirect_uri }));
  await useRefreshAndRevoke(url, metadata, tokens, "lifecycle", send);
});

test("Chromium lets only an allowed origin call the endpoint", async (t) => {
  const [allowed, other] = await Promise.all([0, 1].map(() => listen(t, createServer((_, response) => response.end("app")))));
  const { url } = await serve(t, { PROXMOX_MCP_ALLOWED_ORIGINS: allowed, PROXMOX_MCP_AUTH_TOKEN: "a-bearer-token" });
  const page = await openPage(t);
  const pingFrom = async (origin) => {
    await page.goto(origin);
    return page.evaluate(async (endpoint) => {
      const headers = { "content-type": "application/json", authorization: "Bearer a-bearer-token", "mcp-protocol-version": "2025-11-25" };
      return (await fetch(endpoint, { method: "POST", headers, body: '{"jsonrpc":"2.0","id":1,"method":"ping"}' })).status;
    }, url);
  };
  assert.equal(await pingFrom(allowed), 200);
  await assert.rejects(pingFrom(other), /Failed to fetch/);
});
