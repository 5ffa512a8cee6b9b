// The MCP Inspector's command line, on the binary over stdio and HTTP.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dataOf } from "./lib/oauth.js";
import { binary, run, scratch, serve } from "./lib/server.js";

const everything = { PROXMOX_RISK_LEVEL: "all", PROXMOX_TOOLSETS: "everything" };
const config = join(scratch(), "mcp.json");
writeFileSync(config, JSON.stringify({ mcpServers: { proxmox: { command: binary, args: ["--demo"], env: everything } } }));
const overStdio = ["--config", config, "--server", "proxmox"];

const call = (name, args) => ["--method", "tools/call", "--tool-name", name, "--tool-args-json", JSON.stringify(args)];

for (const era of ["legacy", "modern"]) {
  async function inspect(args, wantStatus = 0) {
    const { status, stdout, stderr } = await run("mcp-inspector", ["--cli", ...args, "--protocol-era", era, "--format", "json"]);
    assert.equal(status, wantStatus, stdout + stderr);
    return JSON.parse(stdout);
  }

  test(`${era}: every tool's schema passes the strict check`, async () => {
    const { result, ...findings } = await inspect([...overStdio, "--method", "tools/list", "--strict"]);
    assert.deepEqual(findings, {});
    const names = result.tools.map((tool) => tool.name);
    assert.ok(names.includes("list_vms") && names.includes("delete_vm_snapshot"), names.join());
  });

  test(`${era}: a read, a write and a refusal`, async () => {
    const vms = dataOf((await inspect([...overStdio, ...call("list_vms", {})])).result);
    const { name } = vms.find((vm) => vm.status === "running" && !vm.lock && !vm.hastate);
    const snapshot = dataOf((await inspect([...overStdio, ...call("create_vm_snapshot", { vmid: name, snapname: "inspected", wait: true })])).result);
    assert.equal(snapshot.state, "succeeded");
    const { result } = await inspect([...overStdio, ...call("get_vm_status", { vmid: "no-such-vm" })], 5);
    assert.match(result.content[0].text, /no-such-vm/);
  });

  test(`${era}: HTTP with a bearer token`, async (t) => {
    const { url } = await serve(t, { PROXMOX_MCP_AUTH_TOKEN: "a-bearer-token" });
    const { result } = await inspect([url, "--header", "Authorization: Bearer a-bearer-token", "--stored-auth-only", ...call("list_nodes", {})]);
    assert.ok(dataOf(result).some((node) => node.status === "online"));
  });
}
