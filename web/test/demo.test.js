import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { BACKENDS, WORK, start } from "./browser.js";

const site = await start();
after(() => site.stop());

const MARKUP = "<img src=x onerror=alert(1)>";

/** The Cornell box, with markup for its first material's name. */
function model() {
  const file = readFileSync(`${WORK}/cornell_diffuse/scene.glb`);
  const end = 20 + file.readUInt32LE(12);
  const json = JSON.parse(file.subarray(20, end));
  json.materials[0].name = MARKUP;
  json.buffers[0].uri = `data:application/octet-stream;base64,${file.subarray(end + 8).toString("base64")}`;
  return JSON.stringify(json);
}

async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.dispatchEvent("canvas", "drop", { dataTransfer });
}

/** The canvas, shrunk to a few pixels. */
function shown(side = 1) {
  const context = new OffscreenCanvas(side, side).getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(document.querySelector("canvas"), 0, 0, side, side);
  return [...context.getImageData(0, 0, side, side).data];
}

for (const backend of BACKENDS) {
  test(`${backend}: the demo takes a model, orbits, edits a material and saves`, () =>
    site.visit(`demo/?backend=${backend}`, async (page) => {
      const samples = (least) =>
        page.waitForFunction(
          (least) => parseInt(document.getElementById("samples").textContent) >= least,
          least,
        );
      // A software adapter takes minutes over a larger picture.
      await page.setViewportSize({ width: 382, height: 100 });
      await drop(page, `${MARKUP}.glb`, "not a model");
      await page.locator("#problem", { hasText: MARKUP }).waitFor();
      await drop(page, `${MARKUP}.gltf`, model());
      await samples(2);
      assert.equal(await page.textContent("#name"), `${MARKUP}.gltf`);
      assert.equal(await page.locator("option").first().textContent(), MARKUP);
      assert.equal(await page.locator("img").count(), 0);
      const before = await page.evaluate(shown);
      await page.fill("#baseColor", "#1040ff");
      await page.waitForFunction(`(${shown})()[0] < ${0.8 * before[0]}`);
      await samples(4);
      await page.screenshot({ path: `${WORK}/demo-${backend}.png` });

      const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
      const png = readFileSync(await download.path());
      assert.deepEqual(
        [png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)],
        ["PNG", 120, 100],
      );

      // Converging changes no part of the picture by this much.
      const parts = JSON.stringify(await page.evaluate(shown, 6));
      await page.mouse.move(30, 50);
      await page.mouse.down();
      await page.mouse.move(42, 50);
      await page.mouse.up();
      await page.waitForFunction(`(${shown})(6).some((own, i) => Math.abs(own - ${parts}[i]) > 40)`);
      assert.equal(await page.textContent("#problem"), "");
    }));
}

test("the three.js example moves", () =>
  site.visit("demo/three.html", async (page) => {
    await page.waitForFunction(`(${shown})()[0] > 50`);
    const lean = () => {
      const context = new OffscreenCanvas(660, 480).getContext("2d");
      context.drawImage(document.querySelector("canvas"), 0, 0);
      const { data } = context.getImageData(0, 160, 660, 40);
      const columns = [...Array(660 * 40).keys()]
        .filter((i) => data[4 * i] > 60 + 2 * data[4 * i + 1])
        .map((i) => i % 660);
      return columns.reduce((sum, own) => sum + own, 0) / columns.length - 330;
    };
    await page.waitForFunction(`(${lean})() > 25`);
    await page.waitForFunction(`(${lean})() < -25`);
    await page.click("canvas");
    await page.waitForTimeout(2000);
    await page.screenshot({ path: `${WORK}/three.png` });
  }));
