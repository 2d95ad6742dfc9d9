// Builds `dist`: the WebAssembly module, its bindings and the TypeScript. Arguments go to Cargo.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";

const run = (program, ...words) => execFileSync(program, words, { stdio: ["ignore", "pipe", "inherit"] });
const target = "wasm32-unknown-unknown";

run(
  "cargo",
  "build",
  "--locked",
  "-p",
  "raywright-web",
  "--target",
  target,
  "--profile",
  "web",
  ...process.argv.slice(2),
);
const folder = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version", "1")).target_directory;
run(
  "wasm-bindgen",
  "--target",
  "web",
  "--remove-name-section",
  "--out-dir",
  "src/wasm",
  `${folder}/${target}/web/raywright_web.wasm`,
);
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
cpSync("src/wasm", "dist/wasm", { recursive: true });
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) cpSync(`../${licence}`, `dist/${licence}`);
