"""Imports a glTF file into an empty Blender, and takes one sample of each pixel with Cycles."""

import sys

import bpy


def main(model: str, side: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model, import_select_created_objects=False, loglevel=40)
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = int(side)
    scene.render.use_compositing = scene.render.use_sequencer = False
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.ops.render.render()


if __name__ == "__main__":
    main(*sys.argv[1:])
