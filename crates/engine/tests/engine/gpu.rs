//! Shaders, losses, memory, and an embedder's own device.

use std::time::Duration;

use glam::Vec3;
use raywright::scene::{ColorSpace, Material, Texels, Texture, demo, shapes};
use raywright::{
    Device, DeviceOptions, Engine, Error, Render, Resolution, SamplingPattern, Showing,
    TextureKind, wgpu,
};

use crate::fixture::*;

fn own_gpu(adjust: impl FnOnce(&mut DeviceOptions)) -> Option<Device> {
    Some(open(&adapter()?, adjust).unwrap())
}

#[test]
fn only_the_first_use_of_a_feature_compiles_and_nothing_stalls() {
    let Some(device) = own_gpu(|_| ()) else { return };
    let mut scene = stage(1.0);
    let node = place(&mut scene, card(), Material::default());
    let paint = scene.get(node).unwrap().object.as_ref().unwrap().materials[0];
    let mut engine = Engine::new(device.clone(), &scene).unwrap();
    let mut render = engine.render(sharp(8, 8)).unwrap();
    for material in
        [Material::metal(Vec3::X, 0.0), Material::lamp(Vec3::ONE), Material::unlit(Vec3::Y)]
    {
        *scene.get_mut(paint).unwrap() = material;
        scene.get_mut(node).unwrap().transform.translation.z -= 1.0;
        engine.update(&scene).unwrap();
        picture(
            &engine,
            sharp(5, 9).with_seed(3).with_bounces(1).with_light_candidates(2).with_clamp(9.0),
            3,
        );
    }
    render.converge(2).unwrap();
    assert_eq!(device.shaders().variants, 1);

    let mut other = engine.render(sharp(8, 8).with_pattern(SamplingPattern::Independent)).unwrap();
    assert!(other.refine(Duration::ZERO).unwrap().is_compiling);
    assert_eq!(render.refine(Duration::ZERO).unwrap().samples, 3);
    other.converge(1).unwrap();

    let before = render.read_pixels().unwrap();
    *scene.get_mut(paint).unwrap() = Material::glass(1.5, 0.0);
    engine.update(&scene).unwrap();
    let status = render.refine(Duration::ZERO).unwrap();
    assert_eq!((engine.last_update().compiles, status.is_compiling, status.samples), (1, true, 3));
    assert_eq!(render.read_pixels().unwrap(), before);
    for weight in [1.0, 0.0, 1.0] {
        scene.get_mut(paint).unwrap().transmission_weight = weight;
        engine.update(&scene).unwrap();
        render.converge(1).unwrap();
    }
    shoot(&device, &scene, sharp(2, 2), 1);
    assert_eq!(device.shaders().variants, 3);
}

#[test]
fn shaders_are_found_on_disk_unless_they_are_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let from_disk = || {
        let device = own_gpu(|options| options.shader_cache = Some(folder.path().join("new")))?;
        assert_eq!(mean(&shoot(&device, &stage(0.5), sharp(2, 2), 1)), Vec3::splat(0.5));
        let can_cache =
            device.wgpu().unwrap().0.features().contains(wgpu::Features::PIPELINE_CACHE);
        can_cache.then(|| device.shaders().from_disk)
    };
    let Some(first) = from_disk() else { return };
    assert_eq!((first, from_disk()), (0, Some(1)));
    let file =
        std::fs::read_dir(folder.path().join("new")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&file, &std::fs::read(&file).unwrap()[..20]).unwrap();
    assert_eq!((from_disk(), from_disk()), (Some(0), Some(1)));
}

#[test]
fn a_lost_device_comes_back_with_its_scene() {
    let Some(device) = own_gpu(|_| ()) else { return };
    let mut scene = demo::cornell();
    let mut engine = Engine::new(device.clone(), &scene).unwrap();
    let mut render = engine.render(sharp(16, 16)).unwrap();
    let expected = picture(&engine, sharp(16, 16), 4);
    render.converge(2).unwrap();
    device.wgpu().unwrap().0.destroy();
    assert!(matches!(render.read_pixels(), Err(Error::DeviceLost(_))));
    render.converge(4).unwrap();
    assert_eq!(render.read_pixels().unwrap(), expected);

    // This time nothing notices before an edit, and the scene is gone before the next sample.
    device.wgpu().unwrap().0.destroy();
    scene.add(Material::default());
    engine.update(&scene).unwrap();
    drop(scene);
    render.converge(4).unwrap();
    assert_eq!(render.read_pixels().unwrap(), expected);
}

#[test]
fn running_out_of_memory_names_the_sizes_and_spoils_nothing() {
    let Some(device) = own_gpu(|options| options.memory_budget = Some(8 << 20)) else { return };
    let mut scene = stage(0.5);
    let mut engine = Engine::new(device, &scene).unwrap();
    let mut render = engine.render(sharp(128, 128)).unwrap();
    render.converge(8).unwrap();
    let error = engine.render(sharp(1024, 1024)).err().unwrap();
    assert!(
        matches!(error, Error::OutOfMemory { what: "a picture", needed: 67_108_864, in_use: 1.. }),
        "{error}"
    );

    let huge = scene.add(
        Texture::new(2048, 2048, Texels::Bytes(vec![[0; 4]; 1 << 22], ColorSpace::Linear)).unwrap(),
    );
    place(&mut scene, shapes::sphere(1), Material::default());
    for _ in 0..2 {
        assert!(matches!(engine.update(&scene), Err(Error::OutOfMemory { what: "the scene", .. })));
    }
    assert!(matches!(render.converge(8), Err(Error::OutOfMemory { .. })));
    assert_eq!(mean(&render.read_pixels().unwrap()), Vec3::splat(0.5));
    scene.remove(huge).unwrap();
    engine.update(&scene).unwrap();
    render.converge(8).unwrap();
    assert!(mean(&render.read_pixels().unwrap()).x < 0.49 && engine.memory().device <= 8 << 20);
}

pub fn read_texture(device: &Device, render: &mut Render, kind: TextureKind) -> Vec<u8> {
    let (texture, (device, queue)) = (render.texture(kind).unwrap(), device.wgpu().unwrap());
    let row = texture.width() * texture.format().block_copy_size(None).unwrap();
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (row * texture.height()).into(),
        usage,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer.get_mapped_range(..).unwrap().to_vec()
}

#[test]
fn an_embedders_device_gets_the_picture_as_a_texture() {
    let mut on_cpu = Engine::new(cpu(), &stage(1.0)).unwrap().render(sharp(1, 1)).unwrap();
    on_cpu.converge(1).unwrap();
    assert_eq!(on_cpu.texture(TextureKind::Display).err(), Some(Error::NotOnGpu));
    if adapter().is_none() {
        return;
    }
    let connect = || {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))
                .unwrap();
        pollster::block_on(adapter.request_device(&Default::default())).unwrap()
    };
    let (mut options, (device, queue)) = (DeviceOptions::default(), connect());
    // The film takes two bands.
    options.buffer_bytes = Some(1 << 20);
    let device = Device::from_wgpu(device, queue, &options).unwrap();
    let engine = Engine::new(device.clone(), &demo::cornell()).unwrap();
    for resolution in [Resolution::Full, Resolution::Divided(3)] {
        let mut render =
            engine.render(sharp(192, 150).with_bounces(1).with_resolution(resolution)).unwrap();
        render.converge(2).unwrap();
        let expected = render.read_pixels().unwrap();
        assert!(
            read_texture(&device, &mut render, TextureKind::Linear)
                == bytemuck::cast_slice::<_, u8>(expected.pixels())
        );
        let shown = read_texture(&device, &mut render, TextureKind::Display);
        assert!(
            shown.iter().zip(expected.to_srgb().as_flattened()).all(|(a, &b)| a.abs_diff(b) <= 1)
        );

        if resolution != Resolution::Full {
            let (other, queue) = connect();
            device.replace_wgpu(other, queue).unwrap();
            assert_ne!(render.status().showing, Showing::Current);
            render.converge(2).unwrap();
            assert_eq!(render.read_pixels().unwrap(), expected);
        }
    }
}
