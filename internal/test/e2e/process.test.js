// What takes a real process: signals, and the commands that look at a running server.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beginAuthorization, consent, dataOf, discover, json, postForm, register, useRefreshAndRevoke, withOAuth } from "./lib/oauth.js";
import { command, scratch, serve } from "./lib/server.js";

test("SIGTERM lets a running call finish", async (t) => {
  const { url, child, exited } = await serve(t, { PROXMOX_RISK_LEVEL: "lifecycle" });
  const client = new Client({ name: "e2e", version: "1" });
  t.after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const { vmid } = dataOf(await client.callTool({ name: "list_vms" })).find((vm) => vm.status === "running" && !vm.lock);
  const onprogress = () => child.killed || child.kill("SIGTERM");
  const result = await client.callTool({ name: "create_vm_snapshot", arguments: { vmid, snapname: "last", wait: true } }, undefined, { onprogress });
  assert.ok(child.killed, "no progress arrived");
  assert.equal(dataOf(result).state, "succeeded");
  assert.deepEqual(await exited, [0, null]);
});

test("OAuth state survives a kill", async (t) => {
  const settings = { ...withOAuth, PROXMOX_MCP_STATE_DIR: scratch() };
  const first = await serve(t, settings);
  const metadata = await discover(first.url);
  const { client_id } = await register(metadata, { redirect_uris: ["https://app.example/callback"] });
  const { page, verifier } = beginAuthorization(metadata, { client_id });
  const code = (await consent(page, "lifecycle")).searchParams.get("code");
  const send = (endpoint, fields) => postForm(endpoint, { client_id, ...fields }, { connection: "close" });
  const tokens = await json(send(metadata.token_endpoint, { grant_type: "authorization_code", code, code_verifier: verifier }));
  first.child.kill("SIGKILL");
  await first.exited;

  const second = await serve(t, { ...settings, PROXMOX_MCP_PORT: new URL(first.url).port });
  await useRefreshAndRevoke(second.url, metadata, tokens, "lifecycle", send);
});

test("healthcheck follows the server", async (t) => {
  const { url, child, exited } = await serve(t, withOAuth);
  const check = async (...flags) => (await command(["healthcheck", ...flags], { PROXMOX_MCP_PORT: new URL(url).port })).status;
  assert.deepEqual([await check(), await check("--ready")], [0, 0]);
  child.kill();
  await exited;
  assert.equal(await check(), 1);
});

test("doctor --url takes a token from a file or a variable, and needs no other setting", async (t) => {
  const settings = { PROXMOX_MCP_AUTH_TOKEN: "a-bearer-token" };
  const { url } = await serve(t, { ...withOAuth, ...settings });
  const tokenFile = join(scratch(), "token");
  writeFileSync(tokenFile, "a-bearer-token\n");
  for (const { status, stdout } of [await command(["doctor", "--url", url], settings), await command(["doctor", "--url", url, "--token-file", tokenFile])]) {
    assert.equal(status, 0, stdout);
    assert.match(stdout, /"list_nodes" works/);
  }
  assert.equal((await command(["doctor", "--url", url], { PROXMOX_MCP_AUTH_TOKEN: "wrong" })).status, 1);
});
