// Drives the Chromium that is installed: CHROMIUM, or the one on PATH.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";

/** Opens a page in a browser that can reach loopback only, until the test ends. */
export async function openPage(t, options = {}) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
  });
  t.after(() => browser.close());
  return browser.newPage(options);
}

/** Saves a picture of the page if E2E_SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  if (process.env.E2E_SCREENSHOTS) await page.screenshot({ path: join(process.env.E2E_SCREENSHOTS, `${name}.png`), fullPage: true });
}
