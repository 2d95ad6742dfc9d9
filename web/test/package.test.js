import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { build, createServer, preview } from "vite";

import { ROOT, launch } from "./browser.js";

test("the module is under 2 MB compressed", (context) => {
  const { length } = gzipSync(readFileSync(`${ROOT}/dist/wasm/raywright_web_bg.wasm`), { level: 9 });
  context.diagnostic(`${length} bytes`);
  assert.ok(length < 2e6, `${length}`);
});

test("the manual's example renders in a new Vite project, served and built", async (context) => {
  const root = mkdtempSync(join(tmpdir(), "raywright-"));
  const browser = await launch([]);
  context.after(() => browser.close().then(() => rmSync(root, { recursive: true })));
  const npm = (cwd, ...words) => execFileSync("npm", words, { cwd, encoding: "utf8" }).trim();
  const archive = npm(ROOT, "pack", "--silent", "--pack-destination", root);
  const [, example] = readFileSync(`${ROOT}/../docs/web.md`, "utf8").match(/```js\n(.*?)```/s);
  writeFileSync(`${root}/package.json`, '{"type": "module"}');
  writeFileSync(`${root}/index.html`, '<canvas></canvas><script type="module" src="main.js"></script>');
  writeFileSync(`${root}/main.js`, `${example}\nwindow.picture = await render.readSrgb();`);
  npm(root, "install", "--no-audit", "--no-fund", archive);

  const config = { root, logLevel: "error" };
  await build(config);
  for (const server of [await preview(config), await (await createServer(config)).listen()]) {
    context.after(() => server.close());
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    const centre = await page.waitForFunction(() => {
      const { width, height, data } = window.picture ?? {};
      return data && [...data.subarray(4 * width * (height / 2) + 2 * width).subarray(0, 3)];
    });
    const [red, green] = await centre.jsonValue();
    assert.ok(red > 100 && red > 1.5 * green, `${red}, ${green}`);
  }
});
