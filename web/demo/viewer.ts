// A model viewer. three.js only lends it the orbit controls and colours.
import { Engine, RenderLoop, Scene, type EngineOptions, type MaterialId, type Render } from "raywright";
import { Color, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const SLIDERS = ["baseMetalness", "specularRoughness", "transmissionWeight"] as const;
const backend = (new URLSearchParams(location.search).get("backend") ?? "auto") as EngineOptions["backend"];
const canvas = document.querySelector("canvas")!;
const list = document.querySelector("select")!;
const input = (id: string) => document.getElementById(id) as HTMLInputElement;
const say = (id: string, text: string): void => void (document.getElementById(id)!.textContent = text);
const complain = (error: unknown): void => say("problem", (error as Error).message);
const size = () => ({ width: Math.max(canvas.clientWidth, 1), height: Math.max(canvas.clientHeight, 1) });
const chosen = () => Number(list.value) as MaterialId;

let shown: { scene: Scene; render: Render; loop: RenderLoop; controls: OrbitControls } | undefined;
let opening = Promise.resolve();

async function orbit(
  scene: Scene,
): Promise<{ camera: Awaited<ReturnType<Scene["stage"]>>; controls: OrbitControls }> {
  const [bounds, { width, height }] = [await scene.bounds(), size()];
  const camera = await scene.stage({ aspect: width / height });
  const eye = new PerspectiveCamera();
  eye.matrix.fromArray((await scene.nodes()).find((own) => own.id === camera)!.worldMatrix!);
  const [position, forward] = [
    new Vector3().setFromMatrixPosition(eye.matrix),
    new Vector3(0, 0, -1).transformDirection(eye.matrix),
  ];
  const centre = bounds ? new Vector3(...bounds.low).lerp(new Vector3(...bounds.high), 0.5) : new Vector3();
  const controls = new OrbitControls(eye, canvas);
  eye.position.copy(position);
  controls.target.copy(position).addScaledVector(forward, centre.distanceTo(position) || 1);
  controls.update();
  controls.addEventListener("change", () => {
    scene.setNode(camera, {
      parent: null,
      lookAt: { eye: eye.position.toArray(), target: controls.target.toArray() },
    });
  });
  return { camera, controls };
}

/** The old model stays until the new one has loaded. */
async function open(files: File[]): Promise<void> {
  const file = files.find((own) => /\.(glb|gltf)$/i.test(own.name)) ?? files[0];
  if (!file) return;
  const others = files.filter((own) => own !== file).map((own) => [own.name, own]);
  const scene = await Scene.load(file, { files: Object.fromEntries(others) });
  const materials = await scene.materials();
  const { camera, controls } = await orbit(scene);
  const engine = await Engine.create(scene, { backend }).catch(async (error: unknown) => {
    controls.dispose();
    await scene.dispose();
    throw error;
  });
  const render = await engine.render({ ...size(), camera });
  if (shown) {
    shown.controls.dispose();
    await shown.loop.stop();
    await Promise.all([shown.render, shown.render.engine, shown.scene].map((own) => own.dispose()));
  }
  const onFrame = ({ samples }: { samples: number }): void => say("samples", `${samples} samples`);
  shown = { scene, render, controls, loop: new RenderLoop(render, canvas, { onFrame, onError: complain }) };
  say("name", file.name);
  say("device", `${engine.device}: ${engine.reason}`);
  say("problem", scene.warnings.join("\n"));
  list.replaceChildren(...materials.map(({ id, name }) => new Option(name || "Unnamed", String(id))));
  await showMaterial();
}

async function showMaterial(): Promise<void> {
  if (!shown || !list.value) return;
  const material = await shown.scene.material(chosen());
  input("baseColor").value = `#${new Color(...material.baseColor).getHexString()}`;
  for (const name of SLIDERS) input(name).value = String(material[name]);
}

async function save(render: Render): Promise<void> {
  const href = URL.createObjectURL(await render.png());
  Object.assign(document.createElement("a"), { href, download: "raywright.png" }).click();
  URL.revokeObjectURL(href);
}

function enqueue(files: FileList | null | undefined): void {
  const all = [...(files ?? [])];
  opening = opening.then(() => open(all)).catch(complain);
}

ondragover = (event) => event.preventDefault();
ondrop = (event) => {
  event.preventDefault();
  enqueue(event.dataTransfer?.files);
};
onresize = () => shown?.render.set(size()).catch(complain);
input("file").onchange = () => enqueue(input("file").files);
input("save").onclick = () => shown && save(shown.render).catch(complain);
list.onchange = () => showMaterial().catch(complain);
input("baseColor").oninput = () => {
  const { r, g, b } = new Color(input("baseColor").value);
  shown?.scene.setMaterial(chosen(), { baseColor: [r, g, b] });
};
for (const name of SLIDERS) {
  input(name).oninput = () => shown?.scene.setMaterial(chosen(), { [name]: input(name).valueAsNumber });
}
