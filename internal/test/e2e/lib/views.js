// Shows the built binary's views in Chromium, hosted by the official bridge.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { build } from "esbuild";
import { openPage, screenshot } from "./browser.js";
import { root, serve } from "./server.js";

/** Connects to a server of its own on the demo cluster, until the test ends. */
export async function connect(t, settings) {
  const { url } = await serve(t, settings);
  const client = new Client({ name: "e2e", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  t.after(() => client.close());
  return client;
}

/** Changes a result's data, and replaces its note, for states that the demo cluster does not have. */
export const changed = (change, note) => (result) => ({
  content: [change(JSON.parse(result.content[0].text)), ...(note ? [note] : [])].map((block) => ({ type: "text", text: JSON.stringify(block) })),
});

/** Opens a host. Its mishaps gather each error and each request of a page. */
export async function openHost(t) {
  const demo = await connect(t);
  const { tools } = await demo.listTools();
  const bundle = await build({ entryPoints: [join(root, "lib/apps-host.js")], bundle: true, write: false });

  const page = await openPage(t);
  const mishaps = [];
  let answer;
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("request", (request) => mishaps.push(`requested ${request.url()}`));
  page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
  await page.exposeFunction("callTool", (params) => answer(params));
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  const view = page.frameLocator("iframe");
  const painted = () => page.frames()[1].evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

  /** Waits until the view has had its frame sized to fit, and checks that nothing sticks out at the side. */
  async function fitted(width) {
    const frame = page.frames()[1];
    await page.setViewportSize({ width, height: 600 });
    await frame.waitForFunction((want) => innerWidth === want && Math.abs(innerHeight - document.body.offsetHeight) <= 1, width);
    // Chromium paints only the part of a sandboxed frame that is in the viewport.
    await page.setViewportSize({ width, height: await frame.evaluate(() => innerHeight) });
    await painted();
    assert.ok(await frame.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `the page is wider than ${width} pixels`);
  }

  /** Calls a tool, and shows its result in the view that it names. again answers the view's own calls. */
  async function show(name, input = {}, { client = demo, alter = (result) => result, again, capabilities = { serverTools: {} }, context } = {}) {
    const tool = tools.find((each) => each.name === name);
    const [resource] = (await client.readResource({ uri: tool._meta.ui.resourceUri })).contents;
    assert.equal(resource.mimeType, "text/html;profile=mcp-app");
    const result = alter(await client.callTool({ name, arguments: input }));
    answer = again ?? ((params) => client.callTool(params));
    await page.evaluate(async () => {
      await window.bridge?.teardownResource({});
      await window.bridge?.close();
      document.body.replaceChildren();
    });
    const hostContext = { theme: "light", locale: "en-GB", timeZone: "UTC", toolInfo: { tool }, ...context };
    await page.evaluate((call) => window.showView(call), { html: resource.text, hostContext, capabilities, input, result });
    await view.locator("h1, [role=alert]").waitFor();
    await fitted(760);
  }

  async function restyle(change, background) {
    await page.evaluate((context) => window.bridge.sendHostContextChange(context), change);
    await page.frames()[1].waitForFunction((want) => getComputedStyle(document.body).backgroundColor === want, background);
    await painted();
  }

  /** Checks that the view fits in both themes, wide and narrow, and takes a picture of each. */
  async function inEveryLook(name) {
    for (const [size, width] of Object.entries({ "-narrow": 320, "": 760 })) {
      await fitted(width);
      await restyle({ theme: "dark" }, "rgb(23, 25, 29)");
      await screenshot(page, `${name}${size}-dark`);
      await restyle({ theme: "light" }, "rgb(255, 255, 255)");
      await screenshot(page, `${name}${size}`);
    }
  }

  return {
    tools,
    view,
    mishaps,
    show,
    restyle,
    inEveryLook,
    /** Says that some table has to be scrolled sideways. */
    scrolls: () => view.locator(".table").evaluateAll((all) => all.some((table) => table.scrollWidth > table.clientWidth)),
    texts: (selector) => view.locator(selector).allTextContents(),
    /** Gives the texts of the parts of each element, such as the cells of each row. */
    parts: (selector) => view.locator(selector).evaluateAll((all) => all.map((each) => [...each.children].map((part) => part.textContent).filter(Boolean))),
  };
}
