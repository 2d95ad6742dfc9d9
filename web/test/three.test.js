/* global kit */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { BACKENDS, ROOT, WORK, start } from "./browser.js";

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
        results.push({
          name,
          moved: difference(last, now),
          apart: difference(again, now),
          restless: (await live.engine.update()).changed,
        });
        last = now;
      }
      return { results, warnings };
    }, backend);
    assert.deepEqual(new Set(found.warnings), new Set(["lights of negative intensity are left out"]));
    for (const { name, moved, apart, restless } of found.results) {
      assert.ok(moved > 0.01 && apart < 0.001 && !restless, `${name}: ${moved}, ${apart}, ${restless}`);
    }
  });

  test(`${backend}: moving one of 100,000 instances uploads at most 16 KB`, async (context) => {
    const found = await site.run(async (backend) => {
      const { rw, THREE, ThreeAdapter } = kit;
      const crowd = new THREE.InstancedMesh(
        new THREE.BoxGeometry(),
        new THREE.MeshStandardMaterial(),
        100_000,
      );
      const place = (i, y) =>
        crowd.setMatrixAt(i, new THREE.Matrix4().setPosition(2 * (i % 316), y, 2 * Math.floor(i / 316)));
      for (let i = 0; i < crowd.count; i++) place(i, 0);
      const adapter = new ThreeAdapter(new THREE.Scene().add(crowd), new THREE.PerspectiveCamera());
      await adapter.update();
      const [engine, reports] = [await rw.Engine.create(adapter.scene, { backend }), []];
      for (const [i, hasRange] of [
        [5, true],
        [70_000, true],
        [31_234, false],
      ]) {
        place(i, 3);
        if (hasRange) crowd.instanceMatrix.addUpdateRange(16 * i, 16);
        crowd.instanceMatrix.needsUpdate = true;
        await adapter.update();
        reports.push((await engine.update()).uploadedBytes);
      }
      return reports;
    }, backend);
    context.diagnostic(`${found} bytes`);
    assert.ok(
      found.every((bytes) => bytes > 0 && bytes <= 16_000),
      `${found}`,
    );
  });
}

test("what cannot be shown gets one warning", async () => {
  const warnings = await site.run(async () => {
    const { THREE, ThreeAdapter } = kit;
    const [scene, warnings] = [
      new THREE.Scene().add(new THREE.Points(), new THREE.Line(), new THREE.HemisphereLight()),
      [],
    ];
    const adapter = new ThreeAdapter(scene, new THREE.PerspectiveCamera(), {
      onWarning: (own) => warnings.push(own),
    });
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

test("hiding an object and showing it again builds no tree of triangles", async () => {
  const bytes = await site.run(async () => {
    const { rw, THREE, ThreeAdapter } = kit;
    const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 200, 100), new THREE.MeshStandardMaterial());
    const adapter = new ThreeAdapter(new THREE.Scene().add(ball), new THREE.PerspectiveCamera());
    await adapter.update();
    const engine = await rw.Engine.create(adapter.scene);
    // The first edits take it out of the flat tree.
    let report;
    for (ball.visible of [false, true, false, true])
      report = await adapter.update().then(() => engine.update());
    return report.uploadedBytes;
  });
  assert.ok(bytes > 0 && bytes < 16_000, `${bytes}`);
});

for (const name of ["Fox", "AnimatedMorphCube"]) {
  test(`${name} in motion looks the same through GLTFLoader as through Scene.load`, async () => {
    const found = await site.visit("test/", async (page) => {
      await page.route("**/model.glb", (route) =>
        route.fulfill({ path: `${ROOT}/../../shared/data/gltf/${name}/${name}.glb` }),
      );
      return page.evaluate(async () => {
        const { rw, THREE, ThreeAdapter, GLTFLoader, difference } = kit;
        const [{ scene: model, animations }, direct] = [
          await new GLTFLoader().loadAsync("/model.glb"),
          await rw.Scene.load("/model.glb"),
        ];
        const sphere = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
        const camera = new THREE.PerspectiveCamera(45).rotateY(1).translateZ(3 * sphere.radius);
        camera.position.add(sphere.center);
        const adapter = new ThreeAdapter(
          new THREE.Scene().add(model, new THREE.AmbientLight("white", Math.PI)),
          camera,
        );
        const mixer = new THREE.AnimationMixer(model);
        mixer.clipAction(animations[0]).play();
        mixer.setTime(1.2);
        await adapter.update();
        direct.addNode({
          camera: { type: "perspective", yfov: Math.PI / 4 },
          matrix: camera.matrixWorld.elements,
        });
        direct.setSurroundings({ ambient: [1, 1, 1], background: { color: [0, 0, 0] } });
        const picture = async (scene) => {
          const render = await (await rw.Engine.create(scene)).render({ width: 64, height: 64 });
          await render.converge(32);
          return (await render.readPixels()).data;
        };
        const [mirrored, atRest] = [await picture(adapter.scene), await picture(direct)];
        direct.pose(1.2, [0]);
        return { apart: difference(await picture(direct), mirrored), moved: difference(atRest, mirrored) };
      });
    });
    assert.ok(found.apart < 0.01 && found.moved > 0.05, JSON.stringify(found));
  });
}
