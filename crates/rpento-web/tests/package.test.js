// The npm package, packed and installed outside the checkout, as a user gets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { RPENTO, SITE } from "../../../scripts/browser.js";

const [root, folder] = [join(SITE, "../../.."), mkdtempSync(join(tmpdir(), "rpento-"))];
after(() => rmSync(folder, { recursive: true }));

const run = (program, ...flags) => execFileSync(program, flags, { cwd: folder, encoding: "utf8" });
const write = (name, text) => writeFileSync(join(folder, name), text);

write("package.json", '{"type": "module"}');
run("npm", "install", "--offline", "--silent", run("npm", "pack", "--silent", join(SITE, "../package")).trim());
write("all.js", 'export * from "rpento";');
const { Universe, instructionSet, step } = await import(pathToFileURL(join(folder, "all.js")));

test("it steps the four example boards in place, with SIMD128", () => {
  const boards = JSON.parse("[[[0,1,0],[0,0,1],[1,1,1],[0,0,0]], [[1,1],[1,0]], [[1]], [[0]], [], [[],[]]]");
  boards.forEach((board) => step(board));
  assert.equal(JSON.stringify(boards), "[[[0,0,0],[1,0,1],[0,1,1],[0,1,0]],[[1,1],[1,1]],[[0]],[[0]],[],[[],[]]]");
  assert.equal(instructionSet, "simd128");
});

let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const randomBoard = (width, height) =>
  Array.from({ length: height }, () => Array.from({ length: width }, () => random(2)));

test("it agrees with the definition, at sizes around each block", () => {
  const sides = [1, 2, 3, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 257];
  const types = [Uint8Array, Uint8ClampedArray, Int8Array, Int16Array, Uint32Array, Float32Array, BigInt64Array];
  for (const width of sides) {
    for (const edges of ["dead", "wrap"]) {
      const [height, generations] = [sides[random(sides.length - 3)], 1 + random(5)];
      const [birth, survival] = random(2)
        ? ["3", "23"]
        : [0, 1].map(() => [..."012345678"].filter(() => random(2)).join(""));
      const board = randomBoard(width, height);
      const Type = types[random(types.length)];
      const flat = Type.from([0, ...board.flat()], Type === BigInt64Array ? BigInt : Number).subarray(1);
      const [booleans, typed] = [board.map((row) => row.map(Boolean)), board.map((row) => Uint8Array.from(row))];
      let expected = structuredClone(board);
      const cell = (x, y) =>
        edges === "wrap" ? expected[(y + height) % height][(x + width) % width] : (expected[y]?.[x] ?? 0);
      for (let generation = 0; generation < generations; generation++) {
        expected = expected.map((row, y) =>
          row.map((alive, x) => {
            const around = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => cell(x + dx, y + dy)));
            return Number((alive ? survival : birth).includes(around.reduce((a, b) => a + b) - alive));
          }),
        );
      }
      const options = { generations, edges, width, rule: `B${birth}/S${survival}` };
      [board, flat, booleans, typed].forEach((cells) => step(cells, options));
      const about = `${Type.name} ${JSON.stringify(options)}`;
      assert.deepEqual(board, expected, about);
      assert.deepEqual(Array.from(flat, Number), expected.flat(), about);
      assert.deepEqual(booleans.flat(), expected.flat().map(Boolean), about);
      assert.deepEqual([...Buffer.concat(typed)], expected.flat(), about);
    }
  }
});

test("a universe gives the cells that the command gives, in each family of rules and far beyond 32 bits", () => {
  const soup = (width, height) => JSON.stringify(randomBoard(width, height));
  const rules = [
    "B3/S23",
    "B36/S23",
    "B2-a3/S12-k3",
    "/2/3",
    "345/2/7",
    "B2/S34H",
    "R3,C0,M1,S14..23,B14..18,NM",
    "LifeHistory",
  ];
  for (const [source, rule, generations] of [
    ...rules.flatMap((rule) => [
      [soup(40, 40), `${rule}:P0,0`, 150n],
      [soup(511, 130), `${rule}:T511,130`, 70n],
    ]),
    [soup(2100, 200), "B3/S23:K2100*,200", 40n],
    [soup(64, 64), "B3/S23:P0,0", 10n ** 10n + 1n],
    ["gosper-gun", "B3/S23", 2n ** 32n + 3n],
    ["soup:40x30", "B36/S23", 100n],
    ["acorn", "B3/S23", 10n ** 300n],
    ["glider", "B3/S23:T2000000000,1999999999", 10n ** 5n],
  ]) {
    const [universe, file] = [new Universe(source, { rule }), source.startsWith("[") ? "soup.json" : source];
    write("soup.json", source);
    universe.advance(generations);
    const summary = JSON.parse(
      run(RPENTO, "run", file, "-r", rule, "-g", String(generations), "-o", "native.mc", "--json"),
    );
    assert.equal(universe.population, BigInt(summary.population), rule);
    write("web.mc", universe.toString("mc"));
    const rewritten = ["web.mc", "native.mc"].map((name) => run(RPENTO, "convert", name, "-", "--to", "mc"));
    assert.ok(rewritten[0] === rewritten[1], rule);
    universe.free();
  }
});

test("a universe takes edges, and reads any rectangle as get does", () => {
  for (const [edges, rule] of Object.entries({ dead: "/2/3:P70,40", wrap: "/2/3:T70,40", none: "/2/3" })) {
    const universe = new Universe("soup:70x40", { rule: "/2/3", edges });
    universe.advance(9);
    assert.equal(universe.rule, rule);
    const expected = Uint8Array.from({ length: 90 * 30 }, (_, at) =>
      universe.get((at % 90) - 5, 20 + Math.floor(at / 90)),
    );
    const out = new Uint8Array(90 * 30).fill(9);
    assert.ok(expected.includes(2));
    assert.deepEqual(universe.read(-5, 20, 90, 30), expected);
    assert.equal(universe.read(-5n, 20n, 90n, 30n, out), out);
    assert.deepEqual(out, expected);
    assert.throws(() => universe.read(0, 0, 3, 3, out), /9 cells/);
    assert.throws(() => universe.read(0, 0, -1, 3), /cannot be/);
    assert.throws(() => universe.read(0, 0, 2 ** 32, 2 ** 32), /MiB/);
  }
  assert.equal(new Universe([[true, true, false]]).population, 2n);
  assert.throws(() => new Universe("glider", { rule: "Life:T9,9", edges: "dead" }), /one of them/);
});

test("a bad call says what is wrong, and changes nothing", () => {
  const [row, flat] = [[1, 1, 1], Float64Array.of(1, 1, 1, 0, 0.5, 0)];
  for (const [board, options, message] of [
    [[row, [0, 1]], {}, /board\[1\] has 2 cells/],
    [[row, [0, "1", 0]], {}, /board\[1\]\[1\]/],
    [[row, [0, 257, 0]], {}, /board\[1\]\[1\]/],
    [[row, [0, 2, 0]], {}, /2/],
    [[row, [true, 2, false]], {}, /row 1, column 1.*2/],
    [[row, [0, 200, 0], Int8Array.of(0, 1, 0)], {}, /row 1, column 1.*200/],
    [[row, row], {}, /several rows/],
    [[row, Object.freeze([0, 0, 0])], {}, /frozen/],
    [[row], { generations: 1e18 }, /BigInt/],
    [[row], { generations: -1 }, /one way/],
    [[row], { rule: "B9" }, /B9/],
    [[row], 5, /in an object/],
    [[row], { generation: 5 }, /no option "generation"/],
    [[row, Int8Array.of(0, 127, 0)], { rule: "B2/S/C200" }, /signed byte/],
    [[row, [true, false, true]], { rule: "/2/3" }, /Boolean/],
    [[flat.subarray(0, 2), flat.subarray(1, 3)], {}, /share memory/],
    [flat, { width: 3 }, /row 1, column 1.*0\.5/],
    [flat, { width: 4 }, /divides its 6 cells/],
    [flat, {}, /needs a width/],
    [row, { width: 3 }, /typed array/],
    [[row], { width: 2 }, /rows have 3/],
    [[row], { edges: "torus" }, /"dead" or "wrap"/],
  ]) {
    assert.throws(() => step(board, options), message);
    assert.deepEqual([...row, ...flat], [1, 1, 1, 1, 1, 1, 0, 0.5, 0]);
  }
  assert.throws(() => new Universe("x = 1, y = 1\n?!"), /line 2/);
  assert.throws(() => new Universe("gosper-gun").advance(10n ** 400n), /too far for a browser/);
});

test("a loss is refused, unless the option that it names is given", () => {
  for (const [source, option, value, population] of [
    ["x = 3, y = 9\nbo$2bo$\n", "force", true, 2n],
    ["x = 9, y = 1, rule = Life:T4,4\n9o!", "clip", true, 4n],
    ["OXO\nOOX\nXXX\n", "alive", "X", 5n],
    ["5,7\n6,7\n", "coordinates", true, 2n],
  ]) {
    assert.throws(() => new Universe(source), new RegExp(`option .${option}`));
    assert.equal(new Universe(source, { [option]: value }).population, population);
  }
  const odd = new Universe("glider", { rule: "B01/S2" });
  odd.advance();
  assert.throws(() => odd.toString("cells"), /B0/);
  assert.match(odd.toString("cells", { force: true }), /O/);
  assert.throws(() => step([[0, 1, 0]], { rule: "W30" }), /one row/);
  assert.equal(new Universe(Uint8Array.from(Buffer.from("\ufeff3o!", "utf16le"))).population, 3n);
});

test("a text too large for memory is refused, and the engine lives", () => {
  const wide = new Universe("block");
  wide.set(30000, 30000);
  assert.throws(() => wide.toString("csv"), /MiB/);
  assert.equal(wide.population, 5n);
});

test("the manual's example runs, and its types check", () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(root, "docs/web.md"), "utf8"));
  const promised = [...example.matchAll(/^console\.log.*\/\/ (.*)$/gm)].map(([, line]) => `${line}\n`);
  write("example.js", example);
  assert.equal(run("node", "example.js"), promised.join(""));
  write("typed.ts", `${example}import "rpento/view";\ndocument.querySelector("rpento-view")?.play();`);
  run(
    join(root, "node_modules/.bin/tsc"),
    ..."--strict --noEmit --module nodenext --target es2022 typed.ts".split(" "),
  );
});

test("it has the version of the command", () => {
  const { version } = JSON.parse(readFileSync(join(folder, "node_modules/rpento/package.json")));
  assert.equal(run(RPENTO, "--version").split(/\s/)[1], version);
});
