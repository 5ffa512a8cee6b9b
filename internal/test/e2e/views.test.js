// The MCP Apps views in Chromium, hosted by the official bridge and fed by the built binary.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { build } from "esbuild";
import { openPage, screenshot } from "./lib/browser.js";
import { root, serve } from "./lib/server.js";

const markup = `<img src="x" onerror="document.body.remove()"><b>bold</b>`;

/** Changes a result's data, for states that the demo cluster does not have. */
const changed = (change) => (result) => ({ content: [{ type: "text", text: JSON.stringify(change(JSON.parse(result.content[0].text))) }] });

test("views", async (t) => {
  const { url } = await serve(t);
  const client = new Client({ name: "e2e", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  t.after(() => client.close());
  const { tools } = await client.listTools();
  const bundle = await build({ entryPoints: [join(root, "lib/apps-host.js")], bundle: true, write: false });

  const page = await openPage(t);
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("request", (request) => mishaps.push(`requested ${request.url()}`));
  page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
  await page.exposeFunction("callTool", (params) => client.callTool(params));
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  const view = page.frameLocator("iframe");
  const texts = (selector) => view.locator(selector).allTextContents();

  /** Waits until the view has had its frame sized to fit, and checks that nothing sticks out at the side. */
  async function fitted(width) {
    const frame = page.frames()[1];
    await page.setViewportSize({ width, height: 600 });
    await frame.waitForFunction((want) => innerWidth === want && Math.abs(innerHeight - document.body.offsetHeight) <= 1, width);
    // Chromium paints only the part of a sandboxed frame that is in the viewport.
    await page.setViewportSize({ width, height: await frame.evaluate(() => innerHeight) });
    await frame.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
    assert.ok(await frame.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }

  async function show(name, input, { alter = (result) => result, capabilities = { serverTools: {} } } = {}) {
    const tool = tools.find((each) => each.name === name);
    const [resource] = (await client.readResource({ uri: tool._meta.ui.resourceUri })).contents;
    assert.equal(resource.mimeType, "text/html;profile=mcp-app");
    const result = alter(await client.callTool({ name, arguments: input }));
    await page.evaluate(async () => {
      await window.bridge?.teardownResource({});
      await window.bridge?.close();
      document.body.replaceChildren();
    });
    const hostContext = { theme: "light", locale: "en-GB", timeZone: "UTC", toolInfo: { tool } };
    await page.evaluate((call) => window.showView(call), { html: resource.text, hostContext, capabilities, input, result });
    await view.locator("h1, [role=alert]").waitFor();
    await fitted(760);
  }

  async function inBothThemesAndNarrow(name) {
    await screenshot(page, name);
    const becomes = (colour) => page.frames()[1].waitForFunction((want) => getComputedStyle(document.body).backgroundColor === want, colour);
    await becomes("rgb(255, 255, 255)");
    await page.evaluate(() => window.bridge.sendHostContextChange({ theme: "dark" }));
    await becomes("rgb(23, 25, 29)");
    await screenshot(page, `${name}-dark`);
    await fitted(320);
    await screenshot(page, `${name}-narrow`);
    await page.evaluate(() => window.bridge.sendHostContextChange({ styles: { variables: { "--color-background-primary": "rgb(1, 2, 3)" } } }));
    await becomes("rgb(1, 2, 3)");
  }

  await t.test("health shows the demo's findings, nodes, guests and storage", async () => {
    await show("check_health", {});
    assert.deepEqual(await texts("h1, header .pill"), ["Cluster demo", "critical"]);
    assert.match((await texts(".findings li"))[0], /backups — 96% used.*Prune/);
    assert.ok((await texts(".findings strong")).includes("pbs: main/demo ct/200"));
    assert.deepEqual(await texts(".nodes h3"), ["pve1", "pve2", "pve3"]);
    assert.ok((await texts(".nodes .guest[title=stopped]")).includes("104"));
    assert.deepEqual(await texts(".storage .critical"), ["backups96% of 12 TiB"]);
    await inBothThemesAndNarrow("health");
  });

  await t.test("health of all clusters names each row's own", async () => {
    await show("check_health", { cluster: "*" }, { alter: changed((report) => ({ ...report, ignored: 2 })) });
    assert.deepEqual(await texts("h1, header p, .nodes h3"), ["All clusters", "3 of 3 nodes online · 9 guests", "demo: pve1", "demo: pve2", "demo: pve3"]);
    assert.match((await texts(".findings li"))[0], /demo: backups — 96% used/);
    assert.ok((await texts(".findings strong")).includes("pbs: main/demo ct/200"));
    assert.ok((await texts("main > p")).includes("2 accepted findings not shown."));
  });

  await t.test("health does not call fine what was not checked", async () => {
    const nodes = [{ node: "pve1", status: "offline", guests: 120 }];
    await show("check_health", {}, { alter: changed((report) => ({ ...report, status: "unknown", findings: [], unchecked: ["pve1: offline"], nodes, storage: [] })) });
    assert.deepEqual(await texts(".message, .unchecked li, .nodes p"), ["No findings in what could be checked.", "pve1: offline", "No figures", "120 guests"]);
    await screenshot(page, "health-unknown");
  });

  await t.test("markup in names, notes and errors is shown as text", async () => {
    const plant = (report) => JSON.parse(JSON.stringify({ ...report, unchecked: ["db-1"] }).replace(/db-1|demo|pve2|backups|stopped|zstd/g, JSON.stringify(markup).slice(1, -1)));
    await show("check_health", {}, { alter: changed(plant) });
    for (const place of ["h1", ".findings strong", ".unchecked", ".nodes h3", ".storage", ".guests"]) assert.ok((await texts(place)).join().includes(markup), place);
    assert.equal(await view.locator("img, b").count(), 0);
    await show("get_vm_rrd_data", { vmid: 100 }, { alter: () => ({ isError: true, content: [{ type: "text", text: markup }] }) });
    assert.deepEqual(await texts("[role=alert]"), [markup]);
  });

  await t.test("a node's history has units, a time axis and a note on merging", async () => {
    await show("get_node_rrd_data", { node: "pve1" });
    assert.deepEqual(await texts("h2"), ["CPU", "Memory", "Network", "Load average", "Root disk", "Pressure stall"]);
    assert.deepEqual(await texts("figure:nth-child(2) .level"), ["0", "64 GiB", "128 GiB"]);
    assert.match((await texts("figure:nth-child(3) .legend"))[0], /^In [\d.]+ [KM]iB\/sOut/);
    assert.match((await texts("figure:first-child .moment")).join(" "), /^\d\d:00( \d\d:00){2,3}$/);
    assert.match((await texts("main > p"))[0], /^1440 samples are merged into \d+/);
    await inBothThemesAndNarrow("history");
  });

  await t.test("another period is fetched through the host, if it allows calls", async () => {
    await show("get_container_rrd_data", { vmid: "200", timeframe: "hour" });
    await view.getByRole("button", { name: "year" }).click();
    await view.getByRole("button", { name: "year", pressed: true }).waitFor();
    assert.match((await texts(".moment"))[0], /^\w+ \d{4}$/);
    await show("get_container_rrd_data", { vmid: "200" }, { capabilities: {} });
    assert.equal(await view.getByRole("button").count(), 0);
  });

  await t.test("missing values and missing rows are gaps, not zeros", async () => {
    const holes = (rows) => rows.slice(0, 50).flatMap((row, i) => (i >= 10 && i < 20 && i !== 15 ? { time: row.time } : i >= 35 && i < 40 ? [] : { ...row, cpu: 0.25 }));
    await show("get_vm_rrd_data", { vmid: "web-1", timeframe: "hour" }, { alter: changed(holes) });
    const cpu = view.locator("figure").first();
    assert.deepEqual([await cpu.locator(".line").count(), await cpu.locator(".lone").count(), await cpu.locator(".gap").count()], [4, 1, 3]);
    assert.equal(await cpu.locator(".legend").textContent(), "Used 25%");
    await cpu.locator(".gap").first().hover({ force: true });
    await cpu.getByText("no data").waitFor();
    await screenshot(page, "history-gaps");
  });

  await t.test("an empty series, a single sample and an error each show what they are", async () => {
    for (const alter of [changed(() => []), (result) => result]) {
      await show("get_vm_rrd_data", { vmid: 104 }, { alter });
      assert.deepEqual(await texts(".message"), ["Proxmox has no samples for this period."]);
    }
    await show("get_vm_rrd_data", { vmid: 100 }, { alter: changed((rows) => rows.slice(-1)) });
    assert.equal(await view.locator("figure:first-child .lone").count(), 1);
    await show("get_vm_rrd_data", { vmid: 999 });
    assert.match((await texts("[role=alert]"))[0], /no VM with id 999/);
  });

  assert.deepEqual(mishaps, []);
});
