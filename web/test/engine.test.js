/* global kit */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { BACKENDS, start } from "./browser.js";

const site = await start();
after(() => site.stop());

for (const backend of BACKENDS) {
  test(`${backend}: the diffuse Cornell box agrees with the native picture`, async () => {
    const found = await site.run(async (backend) => {
      const { rw, THREE, EXRLoader, difference } = kit;
      const engine = await rw.Engine.create(await rw.Scene.load("/cornell_diffuse/scene.glb"), { backend });
      const render = await engine.render({ width: 64, height: 36, bounces: 8, filter: "box" });
      await render.converge(64);
      const { data, samples } = await render.readPixels();
      const { image: native } = await new EXRLoader().setDataType(THREE.FloatType).loadAsync("/native.exr");
      const upright = native.data.map((_, i) => native.data[(35 - Math.floor(i / 256)) * 256 + (i % 256)]);
      const canvas = document.querySelector("canvas");
      await render.present(canvas);
      const copy = new OffscreenCanvas(64, 36).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const shown = difference(copy.getImageData(0, 0, 64, 36).data, (await render.readSrgb()).data);
      return { backend: engine.backend, samples, apart: difference(data, upright), shown };
    }, backend);
    assert.deepEqual([found.backend, found.samples], [backend, 64]);
    // The random numbers are the same, so this is rounding.
    assert.ok(found.apart < 0.005, `${found.apart}`);
    assert.ok(found.shown < 0.001, `${found.shown}`);
  });

  test(`${backend}: bad edits are errors that change nothing else`, async () => {
    const found = await site.run(async (backend) => {
      const { rw, failure } = kit;
      const scene = new rw.Scene();
      const material = scene.addMaterial({ baseColor: [0.25, 0.5, 1] });
      const mesh = scene.addMesh({ positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
      const node = scene.addNode({ object: { mesh, materials: [material] } });
      const engine = await rw.Engine.create(scene, { backend });
      const after = (edit) => failure((async () => (edit(), engine.update()))());
      const errors = [
        await after(() => scene.setMaterial(material, { baseColor: [0, 0, 0], specularRoughness: 7 })),
        await after(() => scene.setMaterial(material, { roughness: 1 })),
        await after(() => scene.setMaterial(material, { opacity: NaN })),
        await after(() => scene.setMesh(mesh, { positions: [0, 0, 0], indices: [0, 1, 2] })),
        await after(() => scene.setVertices(mesh, "positions", [0, 0, 0], 3)),
        await after(() => scene.setNode(mesh, { visible: false })),
        await after(() => scene.setNode(node, { parent: node })),
        await after(() => scene.addMaterial({ opacity: 2 })),
        await failure(engine.render({ width: 0, height: 1 })),
        await failure(engine.render({ width: 1, height: 1, bonces: 2 })),
      ];
      const [{ changed }, { length }] = [await engine.update(), await scene.materials()];
      return { errors, changed, length, color: (await scene.material(material)).baseColor };
    }, backend);
    const expected = [
      /^scene: .*roughness/,
      /^argument: .*no roughness/,
      /^argument: opacity is NaN/,
      /^scene: /,
      /^scene: /,
      /^scene: .*no node/,
      /^scene: /,
      /^scene: .*opacity/,
      /^argument: .*width/,
      /^argument: .*bonces/,
    ];
    expected.forEach((pattern, index) => assert.match(found.errors[index], pattern));
    assert.deepEqual([found.changed, found.length, found.color], [false, 1, [0.25, 0.5, 1]]);
  });
}

test("bad files are errors, and a good one loads after them", async () => {
  const found = await site.run(async () => {
    const { rw, failure } = kit;
    const good = await (await fetch("/cornell_diffuse/scene.glb")).arrayBuffer();
    return [
      await failure(rw.Scene.load("/missing.glb?token=secret")),
      await failure(rw.Scene.load(good.slice(0, 300), { name: "cut.glb" })),
      await failure(rw.Scene.load(new File(["hello"], "notes.txt"))),
      await failure(new rw.Scene().loadEnvironment(good)),
      await failure(rw.Scene.load(new Uint8Array(good))),
    ];
  });
  const expected = [
    /^file: cannot read .missing.glb: .*404$/,
    /^file: cut.glb: /,
    /^file: notes.txt: not a model/,
    /^file: .*Radiance/,
    /^no error$/,
  ];
  expected.forEach((pattern, index) => assert.match(found[index], pattern));
});

test("a glTF file's buffer comes from beside its URL, or from the files given", async () => {
  const bytes = [...new Uint8Array(new Float32Array([0, 0, 0, 2, 0, 0, 0, 3, 0]).buffer)];
  const json = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "my%20data.bin", byteLength: 36 }],
  };
  const found = await site.visit("test/", async (page) => {
    await page.context().route("**/models/one.gltf", (route) => route.fulfill({ json }));
    await page
      .context()
      .route("**/models/my%20data.bin", (route) => route.fulfill({ body: Buffer.from(bytes) }));
    return page.evaluate(
      async ({ json, bytes }) => {
        const { Scene } = kit.rw;
        const text = new Blob([JSON.stringify(json)]);
        const scenes = [
          await Scene.load("/models/one.gltf"),
          await Scene.load(text, { files: { "my data.bin": new Uint8Array(bytes) } }),
        ];
        return [
          (await scenes[0].bounds()).high,
          (await scenes[1].bounds()).high,
          await kit.failure(Scene.load(text)),
        ];
      },
      { json, bytes },
    );
  });
  assert.deepEqual(found.slice(0, 2), [
    [2, 3, 0],
    [2, 3, 0],
  ]);
  assert.match(found[2], /^file: .*data\.bin/);
});

test("a lost device is an error, and the next render recovers", async () => {
  await site.visit("test/", async (page) => {
    await page.evaluate(async () => {
      const { rw } = kit;
      const engine = await rw.Engine.create(await rw.Scene.load("/cornell_diffuse/scene.glb"), {
        backend: "webgpu",
      });
      window.render = await engine.render({ width: 16, height: 16, bounces: 2 });
      await window.render.converge(2);
      window.before = (await window.render.readPixels()).data;
    });
    await page.workers()[0].evaluate(() => {
      const { prototype } = self.GPUDevice;
      const { createCommandEncoder } = prototype;
      prototype.createCommandEncoder = function (...given) {
        prototype.createCommandEncoder = createCommandEncoder;
        this.destroy();
        return this.createCommandEncoder(...given);
      };
    });
    assert.match(await page.evaluate(() => kit.failure(window.render.readPixels())), /^device-lost: /);
    const apart = await page.evaluate(async () => {
      await window.render.converge(2);
      return kit.difference((await window.render.readPixels()).data, window.before);
    });
    assert.equal(apart, 0);
  });
});

test("without a hardware adapter the engine takes the CPU, and says why", async () => {
  const open = async () => {
    const { backend, device, reason } = await kit.rw.Engine.create(new kit.rw.Scene());
    return [backend, device, reason];
  };
  assert.deepEqual(await site.run(open), [
    "cpu",
    "CPU (WebAssembly SIMD)",
    "WebGPU offers only a software adapter",
  ]);
  await site.visit("test/", async (page) => {
    await page.evaluate(() => delete Navigator.prototype.gpu);
    assert.equal((await page.evaluate(open))[2], "this browser has no WebGPU");
    const asked = () => kit.failure(kit.rw.Engine.create(new kit.rw.Scene(), { backend: "webgpu" }));
    assert.equal(await page.evaluate(asked), "device: this browser has no WebGPU");
  });
});

test("the loop previews while things move, converges, rests, and shows a new exposure", async () => {
  const found = await site.run(async () => {
    const { rw } = kit;
    const scene = await rw.Scene.load("/cornell_diffuse/scene.glb");
    const [{ id }] = await scene.materials();
    const render = await (await rw.Engine.create(scene)).render({ width: 640, height: 360, bounces: 8 });
    const [frames, wait] = [[], (time) => new Promise((resolve) => setTimeout(resolve, time))];
    const loop = new rw.RenderLoop(render, document.querySelector("canvas"), {
      samples: 2,
      frameTime: 1,
      beforeFrame: () => frames.length < 5 && scene.setMaterial(id, { baseWeight: 1 - frames.length / 10 }),
      onFrame: (status) => frames.push(status),
    });
    while (!(frames.at(-1)?.samples >= 2)) await wait(20);
    const count = frames.length;
    await wait(300);
    const atRest = frames.length - count;
    await render.set({ exposure: 1 });
    while (frames.length === count) await wait(20);
    await loop.stop();
    return { moving: frames.slice(1, 5).map((own) => own.showing), atRest, last: frames.slice(-2) };
  });
  assert.deepEqual([found.moving, found.atRest], [Array(4).fill("preview"), 0]);
  assert.deepEqual(found.last[0], found.last[1]);
});

test("without promise integration the CPU still renders", async () => {
  const found = await site.visit("test/", async (page) => {
    await page.context().route("**/host.js*", async (route) => {
      const response = await route.fetch();
      await route.fulfill({
        response,
        body: `delete WebAssembly.Suspending; delete WebAssembly.promising; ${await response.text()}`,
      });
    });
    await page.reload();
    return page.evaluate(async () => {
      const engine = await kit.rw.Engine.create(await kit.rw.Scene.load("/cornell_diffuse/scene.glb"));
      return [engine.reason, await (await engine.render({ width: 8, height: 8 })).converge(3)];
    });
  });
  assert.match(found[0], /no JavaScript Promise Integration/);
  assert.deepEqual(found[1], { samples: 3, showing: "current" });
});

// A browser's compiler is stricter than wgpu's.
test("every mode, denoiser and kind of material gives the CPU's picture on WebGPU", async () => {
  const found = await site.run(async () => {
    const { rw, difference } = kit;
    const scene = await rw.Scene.load("/cornell_diffuse/scene.glb");
    const engines = [
      await rw.Engine.create(scene, { backend: "cpu" }),
      await rw.Engine.create(scene, { backend: "webgpu" }),
    ];
    const results = {};
    const compare = async (name, settings) => {
      const pictures = [];
      for (const engine of engines) {
        await engine.update();
        const render = await engine.render({ width: 32, height: 32, bounces: 3, bloom: 0.1, ...settings });
        await render.converge(2);
        await render.present(document.querySelector("canvas"));
        pictures.push([(await render.readSrgb()).data, (await render.pick(16, 8)).triangle]);
      }
      results[name] =
        pictures[0][1] === pictures[1][1] ? difference(pictures[0][0], pictures[1][0]) : Infinity;
    };
    for (const mode of ["realtime", "deferred", "forward"]) await compare(mode, { mode });
    await compare("atrous", { denoiser: "atrous" });
    const [first, second, third] = (await scene.materials()).map((own) => own.id);
    const texture = scene.addTexture({
      width: 2,
      height: 1,
      data: new Uint8Array([255, 255, 255, 255, 200, 0, 0, 255]),
    });
    scene.setMaterial(first, {
      coatWeight: 1,
      fuzzWeight: 0.5,
      thinFilmWeight: 1,
      bevelRadius: 0.01,
      maps: { baseColor: { texture } },
    });
    scene.setMaterial(second, { subsurfaceWeight: 0.5, transmissionWeight: 0.5, thinWalled: false });
    scene.setMaterial(third, { opacity: 0.5 });
    await compare("materials", {});
    return results;
  });
  for (const [name, apart] of Object.entries(found)) assert.ok(apart < 0.03, JSON.stringify(found) + name);
});
