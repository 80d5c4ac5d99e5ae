// The npm package in a user's own project, under each bundler.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { SITE, launch, serveStatic } from "../../../scripts/browser.js";

const [browser, root] = [await launch(), mkdtempSync(join(tmpdir(), "rpento-"))];
after(() => browser.close().finally(() => rmSync(root, { recursive: true })));

cpSync(join(SITE, "../package"), join(root, "node_modules/rpento"), { recursive: true });
const README = readFileSync(join(root, "node_modules/rpento/README.md"), "utf8");
const example = (language) => new RegExp(`\`\`\`${language}\\n(.*?)\\n\`\`\``, "s").exec(README)[1];

const [entry, html] = [join(root, "app.js"), `<script type="module" src="./app.js"></script>${example("html")}`];
writeFileSync(join(root, "package.json"), '{ "type": "module" }');
writeFileSync(join(root, "index.html"), html);
writeFileSync(entry, `import "rpento/view";\n${example("js")}\nglobalThis.population = String(gun.population);`);

async function check(address) {
  const page = await browser.newPage();
  await page.goto(address);
  await page.locator("output", { hasText: /Generation [1-9].* population 5/ }).waitFor();
  assert.equal(
    await page.locator(".primary").evaluate((button) => getComputedStyle(button).color),
    "rgb(255, 255, 255)",
  );
  assert.equal(await (await page.waitForFunction(() => globalThis.population)).jsonValue(), "166666666713");
  await page.close();
}

/** Serves what has been built in this `folder`, under the README's policy. */
async function checkFolder(context, folder) {
  const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]);
  const host = await serveStatic(
    { "index.html": html, ...Object.fromEntries(files) },
    { "content-security-policy": example("text") },
  );
  context.after(host.stop);
  await check(host.address);
}

test("a server can import it", () => {
  assert.match(execFileSync(process.execPath, [entry], { encoding: "utf8" }), /^166666666713n$/m);
});

test("Vite's server for development", async (context) => {
  const server = await vite.createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  context.after(() => server.close());
  await check((await server.listen()).resolvedUrls.local[0]);
});

test("Vite's build", async (context) => {
  await vite.build({ root, base: "./", logLevel: "error", build: { assetsDir: "" } });
  await checkFolder(context, join(root, "dist"));
});

test("webpack", async (context) => {
  const output = { path: join(root, "packed"), filename: "app.js", publicPath: "./" };
  const result = await promisify(webpack)({ mode: "production", entry, output, performance: false });
  assert.ok(!result.hasErrors() && !result.hasWarnings(), result.toString());
  await checkFolder(context, output.path);
});

test("esbuild", async (context) => {
  await esbuild.build({ entryPoints: [entry], bundle: true, format: "esm", outdir: join(root, "built") });
  await checkFolder(context, join(root, "built"));
});
