import * as THREE from "three";

const JOINTS = 6;
const LINK = 0.4;

/** A skinned cone, and a clip that waves it. */
export function tentacle(): { model: THREE.SkinnedMesh; clip: THREE.AnimationClip } {
  const length = (JOINTS - 1) * LINK;
  const geometry = new THREE.CylinderGeometry(0.03, 0.35, length, 32, 40).translate(0, length / 2, 0);
  const position = geometry.attributes.position!;
  const places = Array.from({ length: position.count }, (_, vertex) =>
    Math.max(position.getY(vertex) / LINK, 0),
  );
  const joints = places.flatMap((place) => [
    Math.floor(place),
    Math.min(Math.floor(place) + 1, JOINTS - 1),
    0,
    0,
  ]);
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(joints, 4));
  geometry.setAttribute(
    "skinWeight",
    new THREE.Float32BufferAttribute(
      places.flatMap((own) => [1 - (own % 1), own % 1, 0, 0]),
      4,
    ),
  );

  const model = new THREE.SkinnedMesh(
    geometry,
    new THREE.MeshPhysicalMaterial({ color: 0xd04020, roughness: 0.5, clearcoat: 1 }),
  );
  const bones = Array.from({ length: JOINTS }, () => new THREE.Bone());
  bones.reduce<THREE.Object3D>((parent, bone) => (parent.add(bone), bone), model);
  for (const bone of bones.slice(1)) bone.position.y = LINK;
  model.bind(new THREE.Skeleton(bones));

  const times = Array.from({ length: 25 }, (_, key) => key / 8);
  const wave = (bone: THREE.Bone, joint: number) =>
    new THREE.NumberKeyframeTrack(
      `${bone.uuid}.rotation[z]`,
      times,
      times.map((time) => 0.45 * Math.sin((2 * Math.PI * time) / 3 - joint)),
    );
  return { model, clip: new THREE.AnimationClip("wave", 3, bones.slice(1).map(wave)) };
}
