// A server for the package's folder, and a browser.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";

import { chromium } from "playwright-core";
import { createServer } from "vite";

export const ROOT = resolve(import.meta.dirname, "..");
/** Holds the case, the native picture of it, and screenshots. */
export const WORK = resolve(ROOT, "../target/web-tests");
export const BACKENDS = ["cpu", "webgpu"];

export function launch(flags = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]) {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: flags });
}

export async function start(flags) {
  mkdirSync(WORK, { recursive: true });
  const optimizeDeps = { noDiscovery: true };
  const server = await createServer({
    root: ROOT,
    publicDir: WORK,
    appType: "mpa",
    logLevel: "error",
    optimizeDeps,
    server: { hmr: false, watch: null },
  });
  await server.listen();
  const browser = await launch(flags);
  return {
    /** Runs `work` on a new page, and fails if that has an uncaught error. */
    async visit(path, work) {
      const [page, errors] = [await browser.newPage({ viewport: { width: 660, height: 480 } }), []];
      page.setDefaultTimeout(120_000);
      page.on("pageerror", (error) => errors.push(error));
      try {
        await page.goto(server.resolvedUrls.local[0] + path);
        const result = await work(page);
        if (errors.length > 0) throw errors[0];
        return result;
      } finally {
        await page.close();
      }
    },
    run(work, argument) {
      return this.visit("test/", (page) => page.evaluate(work, argument));
    },
    stop: () => Promise.all([browser.close(), server.close()]),
  };
}
