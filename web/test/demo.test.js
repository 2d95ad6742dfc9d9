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
  const dataTransfer = await page.evaluateHandle(([name, text]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], name));
    return transfer;
  }, [name, text]);
  await page.dispatchEvent("canvas", "drop", { dataTransfer });
}

/** The mean of each channel of the canvas. */
function shown() {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(document.querySelector("canvas"), 0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data];
}

for (const backend of BACKENDS) {
  test(`${backend}: the demo takes a model, orbits, edits a material and saves`, () =>
    site.visit(`demo/?backend=${backend}`, async (page) => {
      const samples = (least) => page.waitForFunction((least) => parseInt(document.getElementById("samples").textContent) >= least, least);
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

      await page.mouse.move(50, 50);
      await page.mouse.down();
      await page.mouse.move(53, 51);
      await page.mouse.up();
      await page.fill("#baseColor", "#1040ff");
      await page.waitForFunction(`(${shown})()[0] < ${0.8 * before[0]}`);
      await samples(4);
      await page.screenshot({ path: `${WORK}/demo-${backend}.png` });

      const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
      const png = readFileSync(await download.path());
      assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)], ["PNG", 120, 100]);
      assert.equal(await page.textContent("#problem"), "");
    }));
}

test("the three.js example moves", () =>
  site.visit("demo/three.html", async (page) => {
    await page.waitForFunction(`(${shown})()[0] > 50`);
    const first = await page.screenshot();
    await page.waitForTimeout(700);
    assert.ok(!first.equals(await page.screenshot()));
    await page.click("canvas");
    await page.waitForTimeout(4000);
    await page.screenshot({ path: `${WORK}/three.png` });
  }));
