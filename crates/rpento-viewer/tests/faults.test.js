// The ways in which a viewer can mislead its user, lose their work, or lose them.

import assert from "node:assert/strict";
import { IS_FIREFOX, started } from "../../../scripts/browser.js";
import { PHONE, at, charts, download, drag, go, paste, reads, says, scenario, setRule, shows } from "./scenario.js";

const SPREAD = "@RULE Spread\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n";

scenario("the chart keeps its extremes, and marks what was not measured", "r-pentomino", async (page) => {
  await page.fill("#speed", "6");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("generation").title > 6000);
  await page.click("#play");
  await charts(page, "Population, up to 319");
  await page.click("#reset");
  await charts(page, "The population is charted here");
  await go(page, "1103");
  await charts(page, "Population, up to 319");
  await page.click("#reset");
  await go(page, "1e6");
  await charts(page, "Highest seen: 116. Grey was not measured");
});

scenario("a file that is cut short opens only once that is allowed", "glider", async (page) => {
  await paste(page, "x = 3, y = 9\nbo$2bo$\n");
  await says(page, "#error", "cut short");
  await reads(page, "population", "5");
  await page.click("#force");
  await reads(page, "population", "2");
  await setRule(page, "B9");
  await says(page, "#error", "B9");
  await page.locator("#force").waitFor({ state: "hidden" });
});

scenario("an answer goes when it no longer holds", "glider", async (page) => {
  for (const change of [() => setRule(page, "HighLife"), () => page.click("#undo"), () => page.click("#clear")]) {
    await page.click("#identify");
    await page.locator("#answer").waitFor();
    await change();
    await page.locator("#answer").waitFor({ state: "hidden" });
  }
});

scenario("the list of patterns names none, and gives one twice", "block", async (page) => {
  for (let time = 0; time < 2; time++) {
    await page.selectOption("#builtin", "acorn");
    await reads(page, "population", "7");
    await page.click("#clear");
    await reads(page, "population", "0");
    assert.equal(await page.inputValue("#builtin"), "");
  }
});

scenario("a second tab leaves the first alone", "glider", async (page, { address }) => {
  const second = await page.context().newPage();
  await second.goto(address);
  await started(second);
  await second.selectOption("#builtin", "acorn");
  await reads(second, "population", "7");
  await page.bringToFront();
  await page.click("#step");
  await shows(page, ".../O.O/.OO");
});

scenario("a download says what it loses", "x = 3, y = 1, rule = B36/S23\n3o!", async (page) => {
  for (const format of ["cells", "json"]) {
    await download(page, format);
    await says(page, "#note", `${format} cannot hold the rule B36/S23`);
  }
});

scenario("a rule file is remembered", `x = 1, y = 1, rule = Spread\no!\n${SPREAD}`, async (page) => {
  await page.click("#step");
  await reads(page, "population", "5");
  const macrocell = await download(page, "mc");
  await page.selectOption("#builtin", "block");
  await reads(page, "rule", "B3/S23");
  await paste(page, macrocell);
  await reads(page, "rule", "Spread");
  await reads(page, "population", "5");
  await paste(page, SPREAD.replace("Spread", "Other"));
  await reads(page, "rule", "Other");
  await reads(page, "population", "5");
});

scenario("going back keeps a change of rule, and Ctrl+Shift+Z redoes", "glider", async (page) => {
  await go(page, "2");
  await setRule(page, "HighLife");
  await reads(page, "rule", "B36/S23");
  for (const [button, generation, picture] of [
    ["#back", "1", ".../O.O/.OO"],
    ["#reset", "0", ".O./..O/OOO"],
  ]) {
    await page.click(button);
    await reads(page, "generation", generation);
    await shows(page, picture);
    assert.equal(await page.textContent("#rule"), "B36/S23");
    if (generation !== "0") await says(page, "#note", "came about under B3/S23");
  }
  await page.keyboard.press("Control+z");
  await reads(page, "rule", "B3/S23");
  await page.keyboard.press("Control+Shift+Z");
  await reads(page, "rule", "B36/S23");
});

scenario(
  "a pinch draws nothing, and a tap draws",
  "blinker",
  async (page) => {
    await page.tap("#draw");
    const [screen, [x, y]] = [await page.context().newCDPSession(page), await at(page, 0, 3)];
    const touch = (type, ...offsets) =>
      screen.send("Input.dispatchTouchEvent", { type, touchPoints: offsets.map((by, id) => ({ id, x: x + by, y })) });
    await touch("touchStart", -20);
    await touch("touchStart", -20, 20);
    await touch("touchMove", -45, 45);
    await touch("touchEnd");
    await page.locator("#scale", { hasNotText: "22 px" }).waitFor();
    await page.touchscreen.tap(x, y - 150);
    await reads(page, "population", "4");
    await page.tap("#undo");
    await reads(page, "population", "3");
  },
  { ...PHONE, skip: IS_FIREFOX && "only Chromium's driver can put down two fingers" },
);

scenario("keys go to the board after a control is used", "glider", async (page) => {
  for (const control of ["#soup button", "#clear", "#undo", "#wraps", "#speed"]) {
    await page.click(control);
    for (const label of ["Pause", "Play"]) {
      await page.keyboard.press(" ");
      await reads(page, "play", label);
    }
  }
  await page.fill("#speed", "0");
  await page.focus("#builtin");
  await page.selectOption("#builtin", "acorn");
  await reads(page, "population", "7");
  for (const [key, generation] of ["n1", "n2", "b1", "r0"]) {
    await page.keyboard.press(key);
    await reads(page, "generation", generation);
  }
  assert.equal(await page.textContent("#population"), "7");
});

scenario("the cells are found again after Reset, Undo and a long way", "gosper-gun", async (page) => {
  await reads(page, "scale", "A cell is 22 px");
  for (const far of ["1e12", "1e300"]) {
    await go(page, far);
    await reads(page, "generation", far === "1e12" ? "1,000,000,000,000" : "1.0000e300");
    await page.click("#fit");
    await says(page, "#scale", "A pixel is");
    await page.click("#clear");
    await says(page, "#scale", "A cell is");
    await page.click("#undo");
    await says(page, "#scale", "A pixel is");
    await page.click("#nearest");
    await says(page, "#scale", "A cell is");
    assert.ok(await page.isHidden("#lost"));
    await page.click("#home");
    await reads(page, "place", "x 18, y 4");
    await page.click("#fit");
    await page.click("#reset");
    await reads(page, "scale", "A cell is 22 px");
  }
  for (let press = 0; press < 20; press++) await page.keyboard.press("ArrowRight");
  await page.click("#lost button");
  await page.locator("#lost").waitFor({ state: "hidden" });
});

scenario("a small board shows the way out", "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]", async (page) => {
  await page.click("#clear");
  await reads(page, "grid-text", "3 × 4 with dead edges");
  await page.click("#unbound");
  await reads(page, "rule", "B3/S23");
});

const isCutOff = (page, id) => page.locator(id).evaluate((box) => box.scrollWidth > box.clientWidth);

scenario(
  "a phone shows messages and counts whole",
  "gosper-gun",
  async (page) => {
    const isOnTheScreen = async (id) => {
      await page.locator(id).waitFor();
      const { y, height } = await page.locator(id).boundingBox();
      return y >= 0 && y + height <= PHONE.viewport.height;
    };
    for (const [generation, text] of [
      ["888888888888", "888,888,888,888"],
      ["1e17", "1.0000e17"],
    ]) {
      await go(page, generation);
      await reads(page, "generation", text);
      assert.ok(!(await isCutOff(page, "#generation")) && !(await isCutOff(page, "#population")));
      assert.ok(!(await isCutOff(page, "html")));
    }
    await page.locator("#download").scrollIntoViewIfNeeded();
    await setRule(page, "no such rule");
    assert.ok(await isOnTheScreen("#error"));
    await paste(page, "x = 4, y = 3, rule = B2/S23\nb3o$2o$bo!");
    await go(page, "1e18");
    assert.ok(await isOnTheScreen("#cancel"));
    await page.click("#cancel");
  },
  PHONE,
);

scenario("answers wrap, and the theme is kept", "pulsar", async (page) => {
  await page.click("#identify");
  await says(page, "#answer", "isotropic rules");
  assert.ok(!(await isCutOff(page, "#answer")));
  await page.click("#theme");
  await page.reload();
  await started(page);
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
});

scenario("a step back that is given up leaves the pattern where it was", "glider", async (page) => {
  // This one stops the replay after its first slice, as Cancel or a second key would.
  const generations = await page.evaluate(async () => {
    const connection = (await import("./transport.js")).connect();
    const act = async (action) =>
      JSON.parse(new TextDecoder().decode(await connection.call("act", JSON.stringify(action))));
    await act({ action: "soup", side: 2048, seed: 1, wraps: true });
    for (let end = 1000; ; end *= 2) {
      let reply = await act({ action: "go", generation: String(end) });
      while (!reply.state) reply = await act({ action: "resume" });
      if ((await act({ action: "advance", generations: "-1" })).state) continue;
      return [(await act({ action: "stop" })).state.generation, String(end)];
    }
  });
  assert.equal(generations[0], generations[1]);
});

scenario("a cut during play deletes the generation that it copies", "glider", async (page) => {
  await page.click("#select");
  await drag(page, [-9, -9], [9, 9]);
  await page.fill("#speed", "0");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("generation").title > 2);
  await page.keyboard.press("Control+x");
  await says(page, "#note", "Copied as RLE");
  await page.locator("#cut:disabled").waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(/Gen=(\d+)/.exec(copied)[1], await page.getAttribute("#generation", "title"));
});

scenario("a floating selection is cut without what lies under it", "x=7,y=3\nbo3b2o$2bo2b2o$3o!", async (page) => {
  await page.click("#select");
  await drag(page, [-3, -1], [-1, 1]);
  for (let time = 0; time < 4; time++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Control+x");
  await page.locator("#cut:disabled").waitFor();
  await reads(page, "population", "4");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /bo\$2bo\$3o!/);
});

scenario("a fill that overhangs the board fills what is on it", "[[0,0,0],[0,0,0],[0,0,0]]", async (page) => {
  await page.click("#select");
  await drag(page, [-8, -8], [8, 8]);
  while ((await page.textContent("#population")) === "0") {
    await page.click("#fill");
    assert.ok(await page.isHidden("#error"));
  }
});
