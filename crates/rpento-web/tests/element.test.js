// <rpento-view>, in somebody else's page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { IS_FIREFOX, launch, serveStatic } from "../../../scripts/browser.js";

const browser = await launch();
after(() => browser.close());

const SCRIPT = '<script type="module" src="view.js"></script>';

/** It counts the page's workers, and the calls that each session gets. */
async function open(context, html) {
  const [host, page] = [
    await serveStatic({ "course.html": `<!doctype html><meta charset="utf-8">${html}` }),
    await browser.newPage(),
  ];
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.setDefaultTimeout(20_000);
  context.after(async () => {
    await page.close().finally(host.stop);
    assert.deepEqual(faults, []);
  });
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    window.calls = {};
    Worker.prototype.postMessage = function (message) {
      if (message.session) window.calls[message.session] = (window.calls[message.session] ?? 0) + 1;
      post.call(this, message);
    };
  });
  await page.goto(`${host.address}course.html`);
  return page;
}

const says = (view, hasText, selector = "output") => view.locator(selector, { hasText }).waitFor();

test("the manual's page works", async (context) => {
  const [, html] = /```html\n(.*?)```/s.exec(readFileSync(new URL("../../../docs/web.md", import.meta.url), "utf8"));
  const page = await open(context, html.replace("life/view.js", "view.js"));
  const [glider, lesson] = await page.locator("rpento-view").all();
  await says(glider, /Generation \d\d · population 5/);
  await glider.getByText("Reset").click();
  await says(glider, "Generation 0 ");
  await glider.getByText("Step").click();
  await says(glider, "Generation 1 ");
  await lesson.scrollIntoViewIfNeeded();
  await lesson.getByText("End of pass").click();
  assert.equal((await lesson.locator("td").allTextContents()).join(" "), "0 2 0 -1 0 1 2 1 1 0 -1 0");
});

test("many share one worker, and those out of sight make no calls", async (context) => {
  const views = '<rpento-view autoplay speed="60">blinker</rpento-view>'.repeat(200);
  const page = await open(context, `${SCRIPT}<p style="height: 2000px"></p>${views}`);
  await page.waitForFunction(() => customElements.get("rpento-view"));
  assert.equal(page.workers().length, 0);
  const [first, last] = [page.locator("rpento-view").first(), page.locator("rpento-view").last()];
  await first.scrollIntoViewIfNeeded();
  await says(first, /Generation \d\d/);
  await last.scrollIntoViewIfNeeded();
  await says(last, /Generation \d\d/);
  const before = await page.evaluate(() => window.calls);
  await says(last, /Generation \d\d\d/);
  const calls = await page.evaluate(() => window.calls);
  assert.equal(calls[1], before[1]);
  assert.ok(Object.keys(calls).length <= 8);
  assert.equal(page.workers().length, 1);
});

test("its text stays text, and a change of it is shown", async (context) => {
  const attack = "&lt;img src=x onerror=alert(1)&gt;";
  const page = await open(
    context,
    `${SCRIPT}<rpento-view>#N ${attack}\nx = 1, y = 1, rule = ${attack}\no!</rpento-view>`,
  );
  const view = page.locator("rpento-view");
  await says(view, "<img", "[role=alert]");
  assert.equal(await page.locator("img").count(), 0);
  await view.evaluate((view) => (view.textContent = "acorn"));
  await says(view, "population 7");
  assert.ok(await view.locator("[role=alert]").isHidden());
});

test("its rule replaces the pattern's, its warnings are shown, and it may be told to play early", async (context) => {
  const views = '<rpento-view rule="/2/3">x=3,y=1\nABA!</rpento-view><rpento-view>x=3,y=3\nbo$2b</rpento-view>';
  const page = await open(context, SCRIPT + views);
  const [ruled, short] = await page.locator("rpento-view").all();
  await says(ruled, "population 3");
  await says(short, "cut short", "[role=alert]");
  await page.evaluate(() => {
    const view = Object.assign(document.createElement("rpento-view"), { textContent: "glider" });
    view.play();
    document.body.prepend(view);
  });
  await says(page.locator("rpento-view").first(), /Generation \d\d/);
});

test("a pattern that outgrows the tab gets a message, and its neighbour lives", async (context) => {
  // A full square with a side of a million, under a rule that HashLife does not run.
  const nodes = Array.from({ length: 17 }, (_, index) => `${index + 4}${` ${index + 1}`.repeat(4)}`).join("\n");
  const huge = `<rpento-view>[M2]\n#R R2,C0,M1,S5..9,B6..9,NM\n${"********$".repeat(8)}\n${nodes}</rpento-view>`;
  const page = await open(context, `${SCRIPT}${huge}<rpento-view>acorn</rpento-view>`);
  const [large, small] = await page.locator("rpento-view").all();
  await says(small, "population 7");
  await large.getByText("Step").click();
  await says(large, /memory|too large/, "[role=alert]");
  await small.getByText("Step").click();
  await says(small, "population 8");
});

test("an engine that the browser stops is started again", async (context) => {
  if (IS_FIREFOX) return context.skip("its driver cannot reach into a worker");
  const page = await open(context, `${SCRIPT}<rpento-view>glider</rpento-view><rpento-view>acorn</rpento-view>`);
  const [first, second] = await page.locator("rpento-view").all();
  await says(first, "population 5");
  await says(second, "population 7");
  await page.workers()[0].evaluate(() => {
    TextEncoder.prototype.encode = () => new ArrayBuffer(2 ** 53);
  });
  await first.getByText("Step").click();
  await says(first, "too large", "[role=alert]");
  await second.getByText("Step").click();
  await says(second, "Press Reset", "[role=alert]");
  await second.getByText("Reset", { exact: true }).click();
  await second.getByText("Step").click();
  await says(second, "population 8");
});

test("the script may come from another site", async (context) => {
  const other = await serveStatic({}, { "access-control-allow-origin": "*" });
  context.after(other.stop);
  const page = await open(
    context,
    `${SCRIPT.replace("view.js", `${other.address}view.js`)}<rpento-view>acorn</rpento-view>`,
  );
  await says(page.locator("rpento-view"), "population 7");
});

const POPULATION = /population \d+$/;

test("its lines may be written as an editor writes them", async (context) => {
  const gliders = [
    ".O.<br>..O<br>OOO",
    ".O.<br />\n    ..O<br />\n    OOO<br />\n",
    "\n  <p>.O.</p>\n  <p>..O</p>\n  <p><b>OOO</b><br></p>\n",
    "<div>x = 3, y = 3</div><div>bo$2bo$3o!</div>",
    "<pre> O\n  O\nOOO</pre>",
    "<table><tr><td>0<td>1<td>0<tr><td>0<td>0<td>1<tr><td>1<td>1<td>1</table>",
  ];
  // The empty line keeps these two from touching, so both die.
  const apart = ["OO<br><br><br>OO", "<p>OO</p><p><br></p><p><br></p><p>OO</p>"];
  const html = [...gliders, ...apart].map((text) => `<rpento-view style="height: 80px">${text}</rpento-view>`);
  const page = await open(context, SCRIPT + html.join(""));
  for (const [index, view] of (await page.locator("rpento-view").all()).entries()) {
    await says(view, POPULATION);
    await view.evaluate((view) => view.step());
    // On a board of 3 by 3, one cell of the glider's next phase is not born.
    await says(view, index < gliders.length ? /Generation 1 · population [45]$/ : /population 0$/);
  }
});

test("a forum's script is obeyed", async (context) => {
  const views = [
    "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n[[ AUTOSTART ZOOM 8 GPS 60 STEP 4 STOP 90 ]]",
    '#C [[ STARTFROM 7 LABEL 0 0 4 "STOP 9 [a]"\n#C AUTOSTART LOOP 11 PASTE o! 9 9 ]]\nx = 2, y = 2\n2o$2o!',
    "[[ True False ]]",
  ];
  const html = views.map((text) => `<rpento-view style="height: 220px">${text}</rpento-view>`);
  const page = await open(context, SCRIPT + html.join(""));
  const [glider, block, matrix] = await page.locator("rpento-view").all();
  await says(glider, "Generation 90 ");
  await says(glider, "Play", "button");
  await glider.evaluate((view) => view.reset());
  assert.equal(await darkArea(glider), 5 * 7 * 7);
  for (const generation of [11, 7]) await block.evaluate(untilItShows, `Generation ${generation} `);
  await says(block, "PASTE is not read", "[role=alert]");
  await says(matrix, "population 1");
});

/** It runs in the page, and so misses no frame. */
function untilItShows(view, text) {
  const output = view.shadowRoot.querySelector("output");
  return new Promise((done) =>
    new MutationObserver(() => output.textContent.includes(text) && done()).observe(output, { childList: true }),
  );
}

/** The pixels of live cells. Each has a grid line on two of its sides. */
const darkArea = (view) =>
  view.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, at) => at % 4 === 0 && value < 99 && data[at + 3]).length;
  });

async function untilTheAreaIs(view, area) {
  for (let tries = 0; tries < 2000 && (await darkArea(view)) !== area;) tries++;
  assert.equal(await darkArea(view), area);
}

test("it works when it is small, after it was hidden, and by keyboard", async (context) => {
  const page = await open(context, `${SCRIPT}<rpento-view style="width: 150px; height: 150px">block</rpento-view>`);
  const view = page.locator("rpento-view");
  await says(view, "population 4");
  await view.evaluate(async (view) => {
    view.hidden = true;
    await view.reset();
    await view.step();
    view.hidden = false;
  });
  await says(view, "Generation 1 ");
  await untilTheAreaIs(view, 4 * 21 * 21);
  await view.locator("canvas").press("-");
  await untilTheAreaIs(view, 4 * 15 * 15);
  await view.getByText("Reset").click();
  await says(view, "Generation 0 ");
  assert.ok(await view.locator("[role=alert]").isHidden());
});

test("a lesson obeys its element, or says why it cannot", async (context) => {
  const views =
    '<rpento-view lesson="sign" speed="50">[[1,1]]</rpento-view><rpento-view lesson rule="B2/S34H">block</rpento-view>';
  const page = await open(context, SCRIPT + views);
  const [lesson, hexagonal] = await page.locator("rpento-view").all();
  await page.waitForFunction(() => customElements.get("rpento-view"));
  await lesson.evaluate((view) => view.step());
  await says(lesson, "Pass one, row 0, column 0", "#explanation");
  await lesson.evaluate((view) => view.play());
  await says(lesson, "That is the next generation", "#explanation");
  await lesson.evaluate((view) => view.reset());
  await says(lesson, "Every cell must change", "#explanation");
  await says(hexagonal, "not B2/S34H", "[role=alert]");
});

test("a lesson can be used in a short box, in a flex row and on a phone", async (context) => {
  const page = await open(
    context,
    `${SCRIPT}<style>rpento-view { height: 400px }</style>
    <div style="display: flex"><rpento-view lesson="copy">soup:14x14</rpento-view></div>`,
  );
  const view = page.locator("rpento-view");
  for (const width of [1200, 360]) {
    await page.setViewportSize({ width, height: 700 });
    const [buttons, cell] = [view.locator("button"), view.locator("td").first()];
    await cell.waitFor();
    const box = await view.boundingBox();
    assert.ok(box.width > 300 && box.width < width && box.height === 400, JSON.stringify(box));
    const bottoms = await buttons.evaluateAll((all) => all.map((button) => button.getBoundingClientRect().bottom));
    assert.ok(bottoms.length === 5 && Math.max(...bottoms) < box.y + box.height);
    assert.ok((await cell.evaluate((cell) => parseFloat(getComputedStyle(cell).fontSize))) >= 11);
  }
});

test("it says that it is loading, and goes on after a failed fetch", async (context) => {
  const failOnce = `<script>
    const real = fetch;
    fetch = () => new Promise((_, reject) => (window.fail = () => reject((fetch = real))));
  </script>`;
  const page = await open(context, `${failOnce}${SCRIPT}<rpento-view autoplay>pulsar</rpento-view>`);
  const view = page.locator("rpento-view");
  await says(view, "Loading");
  await page.evaluate(() => window.fail());
  await says(view, "could not be fetched", "[role=alert]");
  await view.getByText("Try again").click();
  await says(view, /Generation [1-9]/);
  assert.ok(await view.locator("[role=alert]").isHidden());
});

test("it shows the last of several changes, however they come", async (context) => {
  const page = await open(context, `${SCRIPT}<rpento-view>glider</rpento-view>`);
  const view = page.locator("rpento-view");
  await says(view, "population 5");
  await view.evaluate((view) => {
    view.textContent = "acorn";
    return view.step();
  });
  await says(view, "Generation 1 · population 8");
  await view.evaluate(async (view) => {
    view.remove();
    await view.reset();
    view.textContent = "block";
    document.body.append(view);
  });
  await says(view, "population 4");
  await view.evaluate((view) => {
    view.setAttribute("lesson", "sign");
    view.setAttribute("rule", "B2/S34H");
    return view.step();
  });
  await says(view, "not B2/S34H", "[role=alert]");
  assert.equal(await view.locator("td").count(), 0);
});
