// Runs each scenario in a headless browser twice: against `rpento view`, and against the static build.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { IS_FIREFOX, launch, serveBinary, serveStatic, view } from "../../../scripts/browser.js";

export const browser = await launch();
after(() => browser.close());

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** The `pattern` is a built-in one's name, or a file's text. */
export function scenario(
  name,
  pattern,
  steps,
  { hosts = { binary: serveBinary, static: serveStatic }, skip, ...options } = {},
) {
  for (const [kind, serve] of Object.entries(hosts)) {
    test(`${name} (${kind})`, { skip }, async (context) => {
      const host = await serve();
      context.after(host.stop);
      const page = await view(browser, host, {
        permissions: IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"],
        ...options,
      });
      context.after(() => page.context().close());
      clickOnlyWhenStill(page);
      const faults = [];
      // Firefox fails the calls that are under way when a page is left, and reports that though the page has handled it.
      const isFromLeaving = ({ message }) => IS_FIREFOX && message.includes("does not answer");
      page.on("pageerror", (error) => isFromLeaving(error) || faults.push(error.message));
      page.on("dialog", (dialog) => faults.push(dialog.message()));
      await paste(page, pattern);
      await page.locator("#undo:enabled").waitFor();
      await steps(page, host);
      assert.deepEqual(faults, []);
    });
  }
}

/** The result of the last command may move the buttons, and a click that is under way would then miss. */
function clickOnlyWhenStill(page) {
  const click = page.click.bind(page);
  page.click = async (...target) => {
    await page.waitForFunction(() => document.querySelector("#panel:not([aria-busy=true]), #busy:not([hidden])"));
    return click(...target);
  };
}

export const reads = (page, id, text) =>
  page.waitForFunction(([id, text]) => document.getElementById(id).textContent === text, [id, text]);

export async function download(page, format = "rle") {
  await page.selectOption("#format", format);
  if (IS_FIREFOX) {
    // Its driver hears of no downloads, so the file is caught on its way to the browser.
    await page.evaluate(
      () =>
        void (window.file = new Promise((resolve) => (URL.createObjectURL = (blob) => (resolve(blob.text()), "#")))),
    );
    await page.evaluate(() => (HTMLAnchorElement.prototype.click = () => {}));
    await page.click("#download");
    return page.evaluate(() => window.file);
  }
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return readFile(await file.path(), "utf8");
}

export function paste(page, text) {
  return page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    // Firefox would ignore the data if it were given to a ClipboardEvent.
    document.body.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
  }, text);
}

/** Lifespan takes seconds over this. On the plane it would soon be given up, for its size. */
export const EXPLOSION = "x = 4, y = 3, rule = B2/S23:T1500,1500\nb3o$2o$bo!";

export async function go(page, generation) {
  await page.fill("#target", generation);
  await page.press("#target", "Enter");
}

/** Waits until the 3×3 cells in the middle of the canvas look like `picture`, at 22 pixels a cell. */
export function shows(page, picture) {
  return page.waitForFunction((picture) => {
    const canvas = document.getElementById("board");
    const isDark = (dx, dy) =>
      canvas.getContext("2d").getImageData(canvas.width / 2 + 22 * dx, canvas.height / 2 + 22 * dy, 1, 1).data[0] < 99;
    return [-1, 0, 1].map((dy) => [-1, 0, 1].map((dx) => (isDark(dx, dy) ? "O" : ".")).join("")).join("/") === picture;
  }, picture);
}

/** The point on the screen that is so many cells from the middle, at 22 pixels a cell. */
export async function at(page, right, down) {
  const { x, y, width, height } = await page.locator("#board").boundingBox();
  return [x + width / 2 + 22 * right, y + height / 2 + 22 * down];
}

export async function drag(page, from, to) {
  await page.mouse.move(...(await at(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await at(page, ...to)), { steps: (2 * Math.hypot(to[0] - from[0], to[1] - from[1])) | 0 });
  await page.mouse.up();
}

export const says = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

export async function setRule(page, rule) {
  await page.fill("#new-rule", rule);
  await page.press("#new-rule", "Enter");
}

export const charts = (page, label) => page.locator(`#chart[aria-label^="${label}"]`).waitFor();
