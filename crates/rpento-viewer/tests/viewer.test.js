// The viewer's main jobs, from end to end.

import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { serveStatic, started } from "../../../scripts/browser.js";
import { EXPLOSION, at, download, drag, go, paste, reads, says, scenario, shows } from "./scenario.js";


scenario("play, pause, step back and reset", "glider", async (page) => {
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

scenario("draw, erase and undo", "block", async (page) => {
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
  "blinker",
  async (page) => {
    assert.ok(await page.locator("html").evaluate((html) => html.scrollWidth === html.clientWidth));
    for (const key of ["d", "ArrowUp", "Enter"]) await page.keyboard.press(key);
    await reads(page, "population", "4");
    for (const key of ["n", "n", "b"]) await page.keyboard.press(key);
    assert.match(await download(page), /Gen=1\n/);
    await reads(page, "population", "7");
  },
  { viewport: { width: 360, height: 740 } },
);

scenario("a pasted comment stays text, and a bad paste is explained", "block", async (page) => {
  const attack = "<script>alert(1)</script><img src=x onerror=alert(2)>";
  await paste(page, `[code]#N ${attack}\n#C ${attack}\nx = 3, y = 1\n3o![/code]`);
  await reads(page, "comments", attack);
  await reads(page, "name", attack);
  assert.equal(await page.locator("aside script, aside img").count(), 0);
  await paste(page, "[[0,1],[0]]");
  await page.locator("#error", { hasText: "row 2" }).waitFor();
  await reads(page, "population", "3");
});

scenario("a file, a rule, a soup and the analysis", "block", async (page) => {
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

scenario("a long computation leaves the page alive, and can be cancelled", EXPLOSION, async (page) => {
  await go(page, "1e18");
  await page.locator("#progress", { hasText: "generation" }).waitFor();
  const scale = await page.textContent("#scale");
  await page.click("#farther");
  await page.waitForFunction((before) => document.getElementById("scale").textContent !== before, scale);
  await page.click("#cancel");
  await page.locator("#busy").waitFor({ state: "hidden" });
  assert.notEqual(await page.textContent("#generation"), "0");
  await page.click("#lifespan");
  await page.click("#cancel");
  await page.locator("#busy").waitFor({ state: "hidden" });
  assert.ok((await page.isHidden("#error")) && (await page.isHidden("#answer")));
});

scenario("each algorithm of the lesson, under each rule", "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]", async (page) => {
  const passes = async (...expected) => {
    for (const values of expected) {
      await page.click("#lesson-skip");
      assert.equal((await page.locator("#matrix table:last-child td").allTextContents()).join(" "), values);
    }
  };
  const choose = async (algorithm, opening) => {
    await page.selectOption("#lesson-algorithm", algorithm);
    await says(page, "#explanation", opening);
  };
  const next = "0 0 0 1 0 1 0 1 1 0 1 0";
  await page.click("#lesson");
  await says(page, "#statement", "born if it has 3 live neighbours. A live cell lives on if it has 2 or 3");
  await page.dblclick("#lesson-next");
  assert.match(await page.textContent("#explanation"), /row 0, column 1: 1 of its neighbours is above 0.*marked 2/);
  await passes("0 2 0 -1 0 1 2 1 1 0 -1 0", next);
  await choose("plus-two", "if it is odd");
  await passes("0 1 0 2 0 3 1 3 3 0 2 0", next);
  await choose("copy", "read from a copy");
  await passes("0 1 0 0 0 1 1 1 1 0 0 0", next);

  await choose("set", "the set of live cells");
  await page.dblclick("#lesson-skip");
  const kinds = await page.locator("#matrix table:last-child td").evaluateAll((all) => all.map((td) => td.className));
  const picture = kinds.map((kind) => (kind.includes("alive") ? "O" : ".")).join("");
  assert.equal(picture.match(/.{3}/g).join("/"), ".../O.O/.OO/.O.");

  await page.selectOption("#lesson-rule", "simplified");
  await says(page, "#statement", "born if it has 2 or more");
  await choose("sign", "above 0");
  await passes("0 2 -1 -1 -1 1 2 1 1 -1 -1 -1", "0 0 1 1 1 1 0 1 1 1 1 1");
});

scenario("select, turn, mirror, move, cut, paste and fill", "glider", async (page) => {
  await page.click("#select");
  await drag(page, [-1, -1], [1, 1]);
  await reads(page, "selected", "3 × 3");
  for (const [button, picture] of [
    ["#turn", "O../O.O/OO."],
    ["#mirror-x", "..O/O.O/.OO"],
    ["#mirror-y", ".OO/O.O/..O"],
    ["#undo", "..O/O.O/.OO"],
    ["#redo", ".OO/O.O/..O"],
  ]) {
    await page.click(button);
    await shows(page, picture);
  }
  await drag(page, [-1, -1], [1, 1]);
  await drag(page, [0, 0], [4, 0]);
  await shows(page, ".../.../...");
  await page.keyboard.press("Control+c");
  await says(page, "#note", "Copied as RLE");
  await page.mouse.move(...(await at(page, 0, 0)));
  await page.keyboard.press("Control+v");
  await shows(page, ".OO/O.O/..O");
  // The copy is dragged right across the first glider, which comes to no harm.
  await drag(page, [0, 0], [8, 0]);
  await shows(page, ".../.../...");
  await page.waitForFunction(() => document.getElementById("population").textContent === "10");
  await page.click("#cut");
  await reads(page, "population", "5");
  assert.equal(await download(page, "cells").then((text) => text.replace(/^!.*\n/gm, "")), ".OO\nO.O\n..O\n");

  await drag(page, [-9, -5], [0, 4]);
  await page.click("#fill");
  await page.waitForFunction(() => Math.abs(document.getElementById("population").textContent - 55) < 30);
  await page.keyboard.press("Delete");
  await reads(page, "population", "5");
});

scenario("the pencil toggles, in the state that is chosen", "x = 3, y = 3, rule = /2/4\nA2$2.A!", async (page) => {
  await page.click("#draw");
  await page.selectOption("#ink", { label: "3: dying" });
  const colours = await page
    .locator("#ink, #ink option")
    .evaluateAll((all) => all.map(({ style }) => style.background));
  assert.ok(new Set(colours).size === 3 && colours[0] === colours[3], String(colours));
  await page.mouse.click(...(await at(page, 0, 0)));
  await reads(page, "population", "3");
  await reads(page, "place", "x 1, y 1");
  assert.match(await download(page), /A\$\.C\$2\.A!/);
  await page.mouse.click(...(await at(page, 0, 0)));
  await reads(page, "population", "2");
});

scenario("the objects in view are labelled", "x = 12, y = 3\n2o8bo$2o9bo$9b3o!", async (page) => {
  await page.evaluate(() => {
    const context = document.getElementById("board").getContext("2d");
    window.written = new Set();
    context.fillText = (text) => window.written.add(text);
  });
  await page.click("#labels");
  await page.waitForFunction(() => String([...window.written].sort()) === "block,glider");
});

scenario("the board's size and edges", "glider", async (page) => {
  await page.selectOption("#edges", "T");
  for (const side of ["#width", "#height"]) await page.fill(side, "2");
  await page.click("#grid button");
  await says(page, "#error", "span 3 by 3");
  for (const side of ["#width", "#height"]) await page.fill(side, "8");
  await page.click("#grid button");
  await reads(page, "grid-text", "8 × 8 with wrapped edges");
  const cells = await download(page, "csv");
  await go(page, "32");
  await reads(page, "generation", "32");
  assert.equal(await download(page, "csv"), cells);
});

scenario("a pattern that is too large gets a message, and the page lives", "glider", async (page) => {
  await paste(page, "P4\n4000000 4000000\n");
  await says(page, "#error", /memory|too large|ends/);
  await page.selectOption("#builtin", "acorn");
  await page.click("#step");
  await reads(page, "population", "8");
});

scenario(
  "a link carries a pattern, and nothing is fetched from elsewhere",
  "#N Größe (1)\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!",
  async (page, { address }) => {
    await page.click("#link");
    await says(page, "#note", "Copied a link");
    const [link, other] = [await page.evaluate(() => navigator.clipboard.readText()), await page.context().newPage()];
    const requests = [];
    page.context().on("request", (request) => requests.push(request.url()));
    await other.goto(link);
    await started(other);
    await reads(other, "name", "Größe (1)");
    await reads(other, "rule", "B36/S23");
    await shows(other, ".O./..O/OOO");
    assert.ok(requests.length > 10 && requests.every((request) => request.startsWith(address)));
  },
  { hosts: { static: serveStatic } },
);
