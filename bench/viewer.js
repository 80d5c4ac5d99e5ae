// The frames a second of the viewer in headless Chromium, on a 1024² soup in a 1920×1080 window: node bench/viewer.js

import { launch, view } from "../scripts/browser.js";

const SECONDS = 5;

const browser = await launch();
const page = await view(browser, ["soup:1024x1024", "--edges", "wrap"], { viewport: { width: 1920, height: 1080 } });
await page.fill("#speed", "0");
const generation = async () => Number(await page.getAttribute("#generation", "title"));
await page.click("#play");
for (const zoom of ["to fit", "at a pixel a cell"]) {
  const before = await generation();
  await page.waitForTimeout(1000 * SECONDS);
  // At this speed each generation is drawn before the next is asked for.
  console.log(`${zoom}: ${((await generation()) - before) / SECONDS} frames a second`);
  await page.click("#closer");
}
await page.close();
await browser.close();
