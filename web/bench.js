// Times the CPU back end in a browser beside the native one, both with four lanes on one thread.
// node bench.js RAYWRIGHT CASE_FOLDER...
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { WORK, start } from "./test/browser.js";

const [binary, ...cases] = process.argv.slice(2);
const [width, height, samples, rounds] = [320, 180, 16, 3];
const site = await start();

function native(folder, { env, bounces }) {
  const flags = {
    o: `${WORK}/bench.exr`,
    "-stats": `${WORK}/bench.json`,
    "-size": `${width}x${height}`,
    "-spp": samples,
    "-bounces": bounces,
  };
  const words = Object.entries(flags).flatMap(([name, value]) => [`-${name}`, String(value)]);
  const fixed = [
    "--device",
    "SSE4.2",
    "--threads",
    "1",
    "--denoise",
    "none",
    "--env",
    env ? `${folder}/${env}` : "none",
  ];
  execFileSync(binary, ["render", `${folder}/scene.glb`, ...words, ...fixed], { stdio: "pipe" });
  return JSON.parse(readFileSync(`${WORK}/bench.json`)).render_s;
}

/** Also gives the longest time for which the page ran no timer, from the load on. */
async function inPage({ env, samples, ...settings }) {
  const { Engine, Scene } = window.kit.rw;
  let [last, stall] = [performance.now(), 0];
  const timer = setInterval(
    () => ([stall, last] = [Math.max(stall, performance.now() - last), performance.now()]),
    4,
  );
  const scene = await Scene.load("/case/scene.glb");
  if (env) await scene.loadEnvironment(`/case/${env}`);
  const engine = await Engine.create(scene, { backend: "cpu" });
  // The browser optimises what has run for a while.
  await (await engine.render(settings)).converge(4);
  const [render, before] = [await engine.render(settings), performance.now()];
  await render.converge(samples);
  clearInterval(timer);
  return { seconds: (performance.now() - before) / 1000, stall };
}

console.log(
  "| Case | Native, Msamples/s | Browser | Share | Longest stall of the page, ms |\n| --- | --- | --- | --- | --- |",
);
for (const folder of cases) {
  const { env, bounces } = JSON.parse(readFileSync(`${folder}/case.json`));
  const runs = [];
  for (let round = 0; round < rounds; round++) {
    const own = await site.visit("test/", async (page) => {
      await page.route("**/case/*", (route) =>
        route.fulfill({ path: `${folder}/${basename(route.request().url())}` }),
      );
      return page.evaluate(inPage, { env, samples, width, height, bounces });
    });
    runs.push({ ...own, native: native(folder, { env, bounces }) });
  }
  const rate = (key) => (width * height * samples) / 1e6 / Math.min(...runs.map((run) => run[key]));
  const figures = [rate("native"), rate("seconds"), rate("seconds") / rate("native")].map((own) =>
    own.toFixed(2),
  );
  console.log(
    `| \`${basename(folder)}\` | ${figures.join(" | ")} | ${Math.round(Math.max(...runs.map((run) => run.stall)))} |`,
  );
}
await site.stop();
