/* global kit */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { BACKENDS, WORK, start } from "./browser.js";

const site = await start();
after(() => site.stop());

for (const backend of BACKENDS) {
  test(`${backend}: an edited scene matches a fresh conversion`, async () => {
    const found = await site.run(async (backend) => {
      const { rw, ThreeAdapter, difference } = kit;
      const { scene, camera, edits } = (await import("./edits.js")).build();
      const warnings = [];
      const convert = async () => {
        const adapter = new ThreeAdapter(scene, camera, { onWarning: (own) => warnings.push(own) });
        await adapter.update();
        const engine = await rw.Engine.create(adapter.scene, { backend });
        return { adapter, engine, render: await engine.render({ width: 32, height: 24, bounces: 1 }) };
      };
      const picture = async ({ render }) => (await render.converge(8), (await render.readPixels()).data);
      const live = await convert();
      let last = await picture(live);
      const results = [];
      for (const [name, edit] of Object.entries(edits)) {
        edit();
        await live.adapter.update();
        await live.engine.update();
        const [now, fresh] = [await picture(live), await convert()];
        const again = await picture(fresh);
        await Promise.all([fresh.render, fresh.engine, fresh.adapter.scene].map((own) => own.dispose()));
        await live.adapter.update();
        results.push({ name, moved: difference(last, now), apart: difference(again, now), restless: (await live.engine.update()).changed });
        last = now;
      }
      return { results, warnings };
    }, backend);
    assert.deepEqual(found.warnings, []);
    for (const { name, moved, apart, restless } of found.results) {
      assert.ok(moved > 0.01 && apart < 0.001 && !restless, `${name}: ${moved}, ${apart}, ${restless}`);
    }
  });

  test(`${backend}: moving one of 100,000 instances uploads at most 16 KB`, async (context) => {
    const found = await site.run(async (backend) => {
      const { rw, THREE, ThreeAdapter } = kit;
      const crowd = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial(), 100_000);
      const place = (i, y) => crowd.setMatrixAt(i, new THREE.Matrix4().setPosition(2 * (i % 316), y, 2 * Math.floor(i / 316)));
      for (let i = 0; i < crowd.count; i++) place(i, 0);
      const adapter = new ThreeAdapter(new THREE.Scene().add(crowd), new THREE.PerspectiveCamera());
      await adapter.update();
      const [engine, reports] = [await rw.Engine.create(adapter.scene, { backend }), []];
      for (const [i, hasRange] of [[5, true], [70_000, true], [31_234, false]]) {
        place(i, 3);
        if (hasRange) crowd.instanceMatrix.addUpdateRange(16 * i, 16);
        crowd.instanceMatrix.needsUpdate = true;
        await adapter.update();
        reports.push((await engine.update()).uploadedBytes);
      }
      return reports;
    }, backend);
    context.diagnostic(`${found} bytes`);
    assert.ok(found.every((bytes) => bytes > 0 && bytes <= 16_000), `${found}`);
  });
}

test("what cannot be shown gets one warning", async () => {
  const warnings = await site.run(async () => {
    const { THREE, ThreeAdapter } = kit;
    const [scene, warnings] = [new THREE.Scene().add(new THREE.Points(), new THREE.Line(), new THREE.HemisphereLight()), []];
    const adapter = new ThreeAdapter(scene, new THREE.PerspectiveCamera(), { onWarning: (own) => warnings.push(own) });
    await Promise.all([adapter.update(), adapter.update()]);
    return warnings;
  });
  assert.equal(warnings.length, 2);
  assert.match(warnings.join(), /points.*hemisphere/);
});

// Both draw direct light alone, and nothing casts a shadow.
test("textures, normal maps, skins, lights and environments lie as in three.js's own picture", async () => {
  const found = await site.visit("test/", async (page) => {
    const result = await page.evaluate(async () => (await import("./likeness.js")).compare());
    await page.screenshot({ path: `${WORK}/likeness.png` });
    return result;
  });
  for (const [name, apart] of Object.entries(found)) assert.ok(apart < 0.04, `${name}: ${apart}`);
});
