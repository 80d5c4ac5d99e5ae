// What the user has made and chosen is kept, and what the page says of it is true.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { RPENTO, serveStatic, started } from "../../../scripts/browser.js";
import { EXPLOSION, at, charts, download, go, paste, reads, says, scenario, setRule, shows } from "./scenario.js";

const STATIC = { hosts: { static: serveStatic } };

async function reload(page) {
  await page.reload();
  await started(page);
}

async function drawAt(page, right, down, population) {
  await page.click("#draw");
  await page.mouse.click(...(await at(page, right, down)));
  await reads(page, "population", population);
}

async function goTo(page, generation) {
  await go(page, String(generation));
  await reads(page, "generation", generation.toLocaleString("en"));
}

async function setTorus(page) {
  await page.selectOption("#edges", "T");
  await page.click("#grid button");
}

scenario("a reload keeps each tab's board, its past and its undos", "glider", async (page, { address }) => {
  await drawAt(page, 6, 0, "6");
  await setRule(page, "HighLife");
  await goTo(page, 8);
  const [before, second] = [await download(page), await page.context().newPage()];
  await second.goto(address);
  await started(second);
  await second.selectOption("#builtin", "acorn");
  await reads(second, "population", "7");
  await reload(second);
  await reads(second, "name", "acorn");
  await page.bringToFront();
  await reload(page);
  assert.equal(await download(page), before);
  await page.click("#reset");
  await reads(page, "population", "6");
  await page.click("#undo");
  await reads(page, "rule", "B3/S23");
  await page.click("#undo");
  await reads(page, "population", "5");
});

scenario(
  "the address is never stale",
  "glider",
  async (page) => {
    await page.click("#link");
    await says(page, "#note", "Copied a link");
    const link = await page.evaluate(() => location.href);
    await reload(page);
    assert.equal(await page.evaluate(() => location.href), link);
    await drawAt(page, 6, 0, "6");
    assert.equal(await page.evaluate(() => location.hash), "");
    await reload(page);
    await reads(page, "population", "6");
    // To follow a link loses nothing either.
    await page.evaluate((link) => location.assign(link), link);
    await reads(page, "population", "5");
    await page.evaluate(() => location.assign("#rle=3o%21"));
    await reads(page, "population", "3");
    await page.evaluate(() =>
      new Promise((done) => (addEventListener("hashchange", done), history.back())).then(() => {}),
    );
    await page.waitForFunction(() => location.hash === "");
    await reload(page);
    for (const population of ["5", "6"]) {
      await page.click("#undo");
      await reads(page, "population", population);
    }
  },
  STATIC,
);

scenario(
  "the browser asks before it leaves work that could not be stored",
  "glider",
  async (page) => {
    const asks = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    assert.ok(!(await asks()));
    await page.evaluate(() => (Storage.prototype.setItem = () => JSON.parse("full")));
    await drawAt(page, 6, 0, "6");
    assert.ok(await asks());
  },
  STATIC,
);

scenario("answers are about the whole run, in the chart's generations", "r-pentomino", async (page) => {
  await goTo(page, 1200);
  // Neither of these changes anything.
  await setRule(page, "Life");
  await page.click("#erase");
  await page.mouse.click(...(await at(page, 9, 9)));
  await page.click("#pan");
  await page.click("#lifespan");
  await says(page, "#answer", /lifespan1103.*319 at generation 821/);
  await page.click("#reset");
  await page.locator("#answer").waitFor({ state: "hidden" });

  await paste(page, "diehard");
  await goTo(page, 200);
  await page.click("#identify");
  await says(page, "#answer", "from generation130");
  await page.selectOption("#stamp", "r-pentomino");
  await page.click("#lifespan");
  await says(page, "#answer", /lifespan1103settlesat generation 1303.*319 at generation 1021/);
});

scenario("the chart keeps what it has measured, until an edit", "r-pentomino", async (page) => {
  for (const generation of [1200, 5000, 3000, 100]) {
    await goTo(page, generation);
    await charts(page, "Population, up to 319");
  }
  await goTo(page, 2999);
  // A jump lets go of any selection once it has been drawn. A download waits for that.
  assert.match(await download(page), /Gen=2999\n/);
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await reads(page, "population", "0");
  await charts(page, "Population, up to 319");
  await page.click("#reset");
  await goTo(page, 10);
  await charts(page, "Population, up to 18");
});

scenario("a pattern keeps the rule and the board, or the page says that it does not", "block", async (page) => {
  await setRule(page, "HighLife");
  await setTorus(page);
  await reads(page, "rule", "B36/S23:T64,64");
  await paste(page, "bo$2bo$3o!");
  await reads(page, "population", "5");
  await reads(page, "rule", "B36/S23:T64,64");
  await paste(page, "70o!");
  await says(page, "#note", "now B36/S23 on the infinite plane, and was B36/S23:T64,64");
  await page.selectOption("#builtin", "acorn");
  await says(page, "#note", "now B3/S23 on the infinite plane, and was B36/S23");
});

scenario("the lesson of the set keeps to the board's edges", "[[1,1,1],[0,0,0]]", async (page) => {
  for (const [rule, picture] of [
    ["Life", ".O..O."],
    ["Life:T3,2", "OOO..."],
  ]) {
    await setRule(page, rule);
    await page.click("#lesson");
    for (const [algorithm, opening] of Object.entries({ sign: "above 0", set: "This board has edges" })) {
      await page.selectOption("#lesson-algorithm", algorithm);
      await says(page, "#explanation", opening);
      await page.dblclick("#lesson-skip");
      const cells = page.locator("#matrix table:last-child td");
      const kinds = await cells.evaluateAll((all) =>
        all.map(({ classList }) => (classList.contains("alive") ? "O" : ".")),
      );
      assert.equal(kinds.join(""), picture, `${rule} by ${algorithm}`);
    }
    await page.click("#lesson-restart");
    await says(page, "#explanation", "Keep only");
    await page.click("#lesson-play");
    await says(page, "#explanation", "Pass one");
    await page.click("#classroom form button");
    await reads(page, "lesson-play", "Play");
  }
  await setRule(page, "B2/S34H:P0,0");
  await page.click("#lesson");
  await says(page, "#error", "not B2/S34H");
});

scenario("a built-in pattern and a copy can be added to the board", "glider", async (page) => {
  await page.click("#copy");
  await says(page, "#note", "Copied as RLE");
  await page.click("#clear");
  await reads(page, "population", "0");
  await page.click("#select");
  await page.click("#put");
  await reads(page, "selected", "3 × 3");
  await reads(page, "population", "5");
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await shows(page, ".../.../...");
  await page.selectOption("#stamp", "block");
  await reads(page, "population", "9");
});

scenario("the keyboard moves along the closed list, and Enter picks", "glider", async (page) => {
  await page.focus("#builtin");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.type("diehard");
  assert.equal(await page.inputValue("#builtin"), "diehard");
  assert.equal(await page.textContent("#name"), "glider");
  await page.keyboard.press("Enter");
  await reads(page, "name", "diehard");
  assert.equal(await page.getAttribute("#pan", "aria-pressed"), "true");
});

scenario(
  "every tool can be reached on a phone that lies on its side",
  "x = 1, y = 1, rule = /2/3\nA!",
  async (page) => {
    await page.click("#select");
    const covered = await page.locator(".tools > *, #selection button, footer button").evaluateAll((all) =>
      all
        .filter((tool) => {
          const { x, y, width, height } = tool.getBoundingClientRect();
          return [2, height - 2].some((down) => !tool.contains(document.elementFromPoint(x + width / 2, y + down)));
        })
        .map(({ id }) => id),
    );
    assert.deepEqual(covered, []);
  },
  { viewport: { width: 844, height: 340 } },
);

scenario("a pick, or Play, does not wait for Lifespan", EXPLOSION, async (page) => {
  // Both come in one instant, before the page has had time to see that the question is a long one.
  await page.evaluate(() => ["lifespan", "play"].forEach((id) => document.getElementById(id).click()));
  await page.waitForFunction(() => document.getElementById("generation").title > 1);
  await page.click("#lifespan");
  await page.selectOption("#builtin", "acorn");
  await reads(page, "name", "acorn");
  assert.ok((await page.isHidden("#error")) && (await page.isHidden("#answer")));
});

scenario("the button says Play once play has died", "glider", async (page) => {
  await page.click("#play");
  await reads(page, "play", "Pause");
  await page.evaluate(() => (CanvasRenderingContext2D.prototype.drawImage = () => JSON.parse("broken")));
  await reads(page, "play", "Play");
  await page.locator("#error").waitFor();
});

scenario("the page says that it is loading, and goes on after a failed fetch", "glider", async (page) => {
  await page.addInitScript(() => {
    const real = window.fetch;
    window.fetch = () => new Promise((_, reject) => (window.fail = () => reject((window.fetch = real))));
  });
  await page.reload();
  await page.waitForFunction(() => window.fail);
  await says(page, "#loading", "Loading");
  await page.evaluate(() => window.fail());
  await page.click("#retry");
  await reads(page, "name", "glider");
  await page.locator("#loading").waitFor({ state: "hidden" });
  assert.ok(await page.isHidden("#error"));
});

scenario("messages name no folder and no flag, and stale text goes", "glider", async (page) => {
  for (const [text, message] of [
    ["gosper gnu", "did you mean gosper-gun?"],
    ["x = 1, y = 1, rule = hihglife\no!", "did you mean HighLife?"],
    ["x = 1, y = 1, rule = Unheard\no!", ".rule file"],
    ["[[3,4],[5,6],[7,8]]", "value 3"],
    [execFileSync(RPENTO, ["run", "glider", "--json"], { encoding: "utf8" }), "without its cells"],
  ]) {
    await paste(page, text);
    await says(page, "#error", message);
    assert.doesNotMatch(await page.textContent("#error-text"), /folder|--|option|command line/);
  }
  await setRule(page, "B9");
  await says(page, "#error", "B9");
  await page.fill("#width", "1");
  await setTorus(page);
  await says(page, "#error", "do not fit");
  assert.equal(await page.inputValue("#new-rule"), "B3/S23");
  await page.click("#dismiss");
  assert.deepEqual([await page.inputValue("#edges"), await page.inputValue("#width")], ["", "64"]);
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await reads(page, "name", "Pattern");
  assert.ok(await page.isHidden("#comments"));
});
