// The viewer, from end to end, in headless Chromium.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launch, view } from "../../../../scripts/browser.js";

const browser = await launch();
after(() => browser.close());

function scenario(name, input, steps, options) {
  test(name, async (context) => {
    const page = await view(browser, input, options);
    context.after(() => page.close());
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    await steps(page);
    assert.deepEqual(faults, []);
  });
}

const reads = (page, id, text) =>
  page.waitForFunction(([id, text]) => document.getElementById(id).textContent === text, [id, text]);

async function download(page, format = "rle") {
  await page.selectOption("#format", format);
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return readFile(await file.path(), "utf8");
}

function paste(page, text) {
  return page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

async function go(page, generation) {
  await page.fill("#target", generation);
  await page.press("#target", "Enter");
}

/** Waits until the 3×3 cells in the middle of the canvas look like `picture`, at 22 pixels a cell. */
function shows(page, picture) {
  return page.waitForFunction((picture) => {
    const canvas = document.getElementById("board");
    const isDark = (dx, dy) =>
      canvas.getContext("2d").getImageData(canvas.width / 2 + 22 * dx, canvas.height / 2 + 22 * dy, 1, 1).data[0] < 99;
    return [-1, 0, 1].map((dy) => [-1, 0, 1].map((dx) => (isDark(dx, dy) ? "O" : ".")).join("")).join("/") === picture;
  }, picture);
}

scenario("play, pause, step back and reset", ["glider"], async (page) => {
  await shows(page, ".O./..O/OOO");
  await page.click("#step");
  await shows(page, ".../O.O/.OO");
  await page.click("#play");
  await page.waitForFunction(() => Number(document.getElementById("generation").title) > 10);
  await page.click("#play");
  await go(page, "4e20");
  await reads(page, "generation", "4.0000e20");
  await page.click("#back");
  await reads(page, "generation", "3.9999e20");
  assert.match(await download(page), /Gen=399999999999999999999\n/);
  await page.click("#reset");
  await shows(page, ".O./..O/OOO");
});

scenario("draw, erase and undo", ["block"], async (page) => {
  await page.click("#clear");
  await reads(page, "population", "0");
  await page.click("#draw");
  const { x, y, width, height } = await page.locator("#board").boundingBox();
  await page.mouse.move(x + width / 2 - 44, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 44, y + height / 2, { steps: 2 });
  await page.mouse.up();
  await reads(page, "population", "5");
  await page.click("#erase");
  await page.mouse.click(x + width / 2, y + height / 2);
  await reads(page, "population", "4");
  assert.equal(await download(page, "cells"), "OO.OO\n");
  for (const population of ["5", "0", "4"]) {
    await page.keyboard.press("Control+z");
    await reads(page, "population", population);
  }
});

scenario(
  "the keyboard alone, at a phone's width",
  ["blinker"],
  async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    for (const key of ["d", "ArrowUp", "Enter"]) await page.keyboard.press(key);
    await reads(page, "population", "4");
    for (const key of ["n", "n", "b"]) await page.keyboard.press(key);
    assert.match(await download(page), /Gen=1\n/);
    await reads(page, "population", "7");
  },
  { viewport: { width: 360, height: 740 } },
);

scenario("a pasted comment stays text, and a bad paste is explained", ["block"], async (page) => {
  const attack = "<script>alert(1)</script><img src=x onerror=alert(2)>";
  await paste(page, `[code]#N ${attack}\n#C ${attack}\nx = 3, y = 1\n3o![/code]`);
  await reads(page, "comments", attack);
  await reads(page, "name", attack);
  assert.equal(await page.locator("aside script, aside img").count(), 0);
  await paste(page, "[[0,1],[0]]");
  await page.locator("#error", { hasText: "row 2" }).waitFor();
  await reads(page, "population", "3");
});

scenario("a file, a rule, a soup and the analysis", ["block"], async (page) => {
  await page.setInputFiles("#file", { name: "a", mimeType: "application/gzip", buffer: gzipSync("bo$2bo$3o!") });
  await reads(page, "population", "5");
  await page.click("#identify");
  await page.locator("#answer", { hasText: "c/4 diagonal" }).waitFor();
  await page.selectOption("#builtin", "r-pentomino");
  await page.click("#lifespan");
  await page.locator("#answer", { hasText: "1103" }).waitFor();
  await page.fill("#new-rule", "HighLife");
  await page.press("#new-rule", "Enter");
  await page.check("#wraps");
  await page.click("#soup button");
  await reads(page, "rule", "B36/S23:T256,256");
});

scenario(
  "a long computation leaves the page alive, and can be cancelled",
  ["soup:64x64", "-r", "B34/S34"],
  async (page) => {
    await go(page, "1e18");
    await page.locator("#progress", { hasText: "generation" }).waitFor();
    await page.click("#farther");
    await reads(page, "scale", "A cell is 6 px");
    await page.click("#cancel");
    await page.locator("#busy").waitFor({ state: "hidden" });
    assert.notEqual(await page.textContent("#generation"), "0");
    assert.ok(await page.isHidden("#error"));
  },
);

scenario("the lesson marks, and then settles", ["block"], async (page) => {
  await paste(page, "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]");
  await reads(page, "rule", "B3/S23:P3,4");
  await page.click("#lesson");
  await page.dblclick("#lesson-next");
  assert.match(await page.textContent("#explanation"), /row 0, column 1: 1 of its neighbours is above 0.*marked 2/);
  for (const expected of ["0 2 0 -1 0 1 2 1 1 0 -1 0", "0 0 0 1 0 1 0 1 1 0 1 0"]) {
    await page.click("#lesson-skip");
    assert.equal((await page.locator("#matrix td").allTextContents()).join(" "), expected);
  }
});
