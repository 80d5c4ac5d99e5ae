// Opens the viewer in a headless browser, for the tests, the benchmark and the README's pictures.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

export const RPENTO = process.env.RPENTO ?? fileURLToPath(new URL("../target/release/rpento", import.meta.url));
export const SITE = fileURLToPath(new URL("../target/www/site", import.meta.url));

/** The least that a static host knows. It does not know WebAssembly's type. @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** `RPENTO_BROWSER=firefox` chooses that in the place of Chromium. */
export const IS_FIREFOX = process.env.RPENTO_BROWSER === "firefox";

/** @param {string[]} names */
const pathOf = (...names) =>
  execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

export function launch() {
  if (!IS_FIREFOX)
    return chromium.launch({ executablePath: pathOf("chromium", "chromium-browser"), args: ["--disable-quic"] });
  // This channel drives an ordinary Firefox, by WebDriver BiDi. From 1.65, Playwright sends a command that Firefox 153
  // lacks, so its version is fixed. The setting lets a test read the clipboard.
  const firefoxUserPrefs = { "dom.events.testing.asyncClipboard": true };
  return firefox.launch({ channel: "moz-firefox", executablePath: pathOf("firefox-esr", "firefox"), firefoxUserPrefs });
}

/** Where the viewer is, and how to end what serves it. @typedef {{address: string, stop: () => void}} Host */

/**
 * @param {string[]} input The arguments for `rpento view`
 * @returns {Promise<Host>}
 */
export async function serveBinary(input = []) {
  const server = spawn(RPENTO, ["view", ...input, "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
  const [address] = await once(server.stdout, "data");
  return { address: String(address).trim(), stop: () => server.kill() };
}

/**
 * Serves what `scripts/build-web` made, from a folder below the root.
 * @param {Record<string, string>} pages More files, by their names
 * @param {Record<string, string>} headers
 * @returns {Promise<Host>}
 */
export async function serveStatic(pages = {}, headers = {}) {
  const server = createServer(async (request, response) => {
    const name = /^\/life\/([\w.-]*)$/.exec(request.url ?? "")?.[1].replace(/^$/, "index.html") ?? "nothing";
    const file = pages[name] ?? (await readFile(`${SITE}/${name}`).catch(() => undefined));
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    response.writeHead(file ? 200 : 404, { "content-type": type, ...headers }).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { address: `http://127.0.0.1:${port}/life/`, stop: () => server.close().closeAllConnections() };
}

/** Waits until the viewer has started. @param {Page} page */
export const started = (page) =>
  page.locator("#builtin option", { hasText: /^glider$/ }).waitFor({ state: "attached" });

/**
 * Opens the viewer. Closing the page's context ends the host.
 * @param {Browser} browser
 * @param {Host} host
 * @param {BrowserContextOptions} options
 */
export async function view(browser, host, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.on("close", host.stop).setDefaultTimeout(20_000);
  const page = await context.newPage();
  await page.goto(host.address);
  await started(page);
  return page;
}
