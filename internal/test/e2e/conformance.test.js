// The scenarios of the official suite that apply to a server without the suite's fixture tools.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { consent, discover, register, withOAuth } from "./lib/oauth.js";
import { listen, root, run, serve } from "./lib/server.js";

const inBoth = ["tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection"];
const scenarios = {
  "2025-11-25": [...inBoth, "server-initialize", "ping"],
  "2026-07-28": [...inBoth, "server-stateless", "caching", "sep-2164-resource-not-found", "http-header-validation", "server-sse-multiple-streams"],
};

function assertPassed({ status, stdout, stderr }) {
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /Passed: [1-9]|[1-9]\d* passed/, "the scenario checked nothing");
}

for (const [revision, names] of Object.entries(scenarios)) {
  test(`server scenarios at ${revision}`, async (t) => {
    const { url } = await serve(t, { PROXMOX_RISK_LEVEL: "all", PROXMOX_TOOLSETS: "everything" });
    const expected = join(root, "conformance-expected-failures.yaml");
    for (const name of names) {
      await t.test(name, async () => {
        assertPassed(await run("conformance", ["server", "--url", url, "--scenario", name, "--spec-version", revision, "--expected-failures", expected]));
      });
    }
  });
}

test("authorization server scenarios", async (t) => {
  const { url, origin } = await serve(t, withOAuth);
  const placeholder = createServer();
  const { port } = new URL(await listen(t, placeholder));
  const { client_id } = await register(await discover(url), { redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  placeholder.close();

  // The suite prints the consent page's address, and only then begins to listen for the redirect.
  let approval;
  const result = await run("conformance", ["authorization", "--url", origin, "--client-id", client_id, "--resource", url, "-p", port], (output) => {
    const page = output.match(/(http:\S+\/authorize\?\S+)\s/)?.[1];
    if (page && output.includes("Callback server started")) approval ??= consent(page, "read").then(fetch);
  });
  assert.ok(await approval, result.stdout);
  assertPassed(result);
});
