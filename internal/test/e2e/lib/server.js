// Starts the built binary on its simulated cluster, away from the developer's own settings.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const root = resolve(import.meta.dirname, "..");
export const binary = resolve(process.env.E2E_BINARY ?? join(root, "../../../bin/proxmox-mcp"));

const scratchRoot = mkdtempSync(join(tmpdir(), "proxmox-mcp-e2e-"));
process.once("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** Returns an empty folder that lasts as long as this process. */
export const scratch = () => mkdtempSync(join(scratchRoot, "home-"));

function launch(program, args, settings) {
  const home = scratch();
  return spawn(program, args, { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...settings }, stdio: ["ignore", "pipe", "pipe"], timeout: 300_000 });
}

/** Serves HTTP on a free loopback port until the test ends. */
export async function serve(t, settings = {}) {
  const child = launch(binary, ["--demo", "--transport", "streamable-http", "--log-format", "json"], { PROXMOX_MCP_PORT: "0", ...settings });
  const exited = once(child, "exit");
  t.after(() => (child.kill(), exited));
  const log = [];
  const url = await new Promise((found, failed) => {
    createInterface(child.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes("serving MCP over HTTP")) found(JSON.parse(line).url);
    });
    exited.then(() => failed(new Error(`the server stopped:\n${log.join("\n")}`)), failed);
  });
  return { url, origin: new URL(url).origin, log, child, exited };
}

/** Runs a program of one of this package's dependencies. onOutput sees all of stdout so far. */
export const run = (name, args, onOutput) => finish(launch(join(root, "node_modules/.bin", name), args, { NO_COLOR: "1" }), onOutput);

/** Runs one of the binary's commands. */
export const command = (args, settings) => finish(launch(binary, args, settings));

async function finish(child, onOutput = () => {}) {
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text) => onOutput((stdout += text)));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  const [status] = await once(child, "close");
  return { status, stdout, stderr };
}

/** Starts a Node HTTP server on a free loopback port until the test ends, and returns its origin. */
export async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
