//! The time of `Engine::update` after each kind of edit.

#![expect(clippy::unit_arg, reason = "it keeps each edit to one expression")]

use std::time::Instant;

use anyhow::{Result, ensure};
use glam::{Vec2, Vec3, Vec4};
use raywright::scene::{
    Background, ColorSpace, Displacement, Environment, Node, Rect, SceneError, TextureMap, UvSet,
    Wrap, shapes,
};
use raywright::{BuildQuality, Device, Engine, RenderSettings};
use serde_json::json;

use crate::field::{self, Field};
use crate::{Print, backend, median, micros};

type Edit = fn(&mut Field, usize) -> Result<(), SceneError>;

fn level(step: usize) -> f32 {
    0.2 + 0.007 * (step % 100) as f32
}

/// Edits of one small thing, which can go on for ever.
pub const SMALL: &[(&str, Edit)] = &[
    ("none", |_, _| Ok(())),
    ("camera", |f, step| Ok(f.edit(f.camera).transform.translation.x = level(step).into())),
    ("material", |f, step| Ok(f.edit(f.paints[1]).base_color.x = level(step))),
    ("emission", |f, step| Ok(f.edit(f.glow).emission.x = level(step))),
    ("background", |f, step| {
        Ok(f.scene.surroundings_mut().background = Background::Color(Vec3::splat(level(step))))
    }),
    ("nudge_one", |f, step| {
        let index = f.any_instance();
        Ok(f.edit(f.batch).transforms_mut(index..=index)?[0].translation.y = level(step))
    }),
    ("move_one", |f, _| {
        let (index, pose) = (f.any_instance(), f.pose());
        Ok(f.edit(f.batch).transforms_mut(index..=index)?[0] = pose)
    }),
    ("add_one", |f, _| {
        let pose = f.pose();
        Ok(_ = f.edit(f.batch).push(pose))
    }),
    ("remove_one", |f, _| {
        let index = f.any_instance();
        f.edit(f.batch).swap_remove(index)
    }),
    ("color_one", |f, step| {
        let index = f.any_instance();
        Ok(f.edit(f.batch).colors_mut(index..=index)?[0] = Vec3::splat(level(step)))
    }),
    ("move_node", |f, _| Ok(f.any_prop().transform = f.node_pose())),
    ("move_light", |f, _| Ok(f.edit(f.lamp).transform = f.node_pose())),
    ("move_lamp", |f, _| Ok(f.edit(f.spot).transform = f.node_pose())),
    ("lamp_color", |f, step| {
        Ok(f.edit(f.spot).light.iter_mut().for_each(|light| light.color.x = level(step)))
    }),
    ("lamp_texture", |f, step| {
        let texture = (step % 2 == 0).then_some(f.texture);
        Ok(f.edit(f.spot).light.iter_mut().for_each(|light| light.texture = texture))
    }),
    ("surroundings", |f, step| {
        Ok(f.scene.surroundings_mut().rotation = glam::Quat::from_rotation_y(level(step)))
    }),
    ("visibility", |f, _| Ok(f.any_prop().visible ^= true)),
    ("parent", |f, _| {
        let (group, node) = (f.group, f.any_prop());
        Ok(node.parent = node.parent.is_none().then_some(group))
    }),
    ("other_material", |f, _| {
        let (paints, object) = (f.paints, f.any_prop().object.as_mut());
        Ok(object
            .into_iter()
            .for_each(|own| own.materials[0] = paints[usize::from(own.materials[0] == paints[0])]))
    }),
    ("other_mesh", |f, _| {
        let (meshes, object) = ([f.rock, f.brick], f.any_prop().object.as_mut());
        Ok(object.into_iter().for_each(|own| own.mesh = meshes[usize::from(own.mesh == meshes[0])]))
    }),
    ("add_node", |f, _| {
        let node = Node::object(f.rock, f.paints[0]).with_transform(f.node_pose());
        Ok(f.props.push(f.scene.add(node)))
    }),
    ("remove_node", |f, _| f.props.pop().map_or(Ok(()), |node| f.scene.remove(node).map(drop))),
    ("texture_rect", |f, step| {
        let rect = Rect { x: f.random.u32(..1000), y: f.random.u32(..1000), width: 16, height: 16 };
        f.edit(f.texture).write_bytes(rect, &[[step as u8; 4]; 256])
    }),
    ("texture_wrap", |f, step| {
        Ok(f.edit(f.paints[0])
            .maps
            .values_mut()
            .for_each(|map| map.wrap[0] = [Wrap::Clamp, Wrap::Repeat][step % 2]))
    }),
    ("texture_uv_set", |f, step| {
        Ok(f.edit(f.paints[0])
            .maps
            .values_mut()
            .for_each(|map| map.uv_set = [UvSet::Second, UvSet::First][step % 2]))
    }),
    ("vertex_one", |f, step| {
        let index = f.random.usize(..50_000);
        Ok(f.edit(f.cloth).positions_mut(index..=index)?[0].y += 0.02 * (level(step) - 0.55))
    }),
    ("normals", |f, step| {
        Ok(f.edit(f.cloth).normals_mut(100..200)?.fill(Vec3::new(level(step), 1.0, 0.0)))
    }),
    ("tangents", |f, step| {
        Ok(f.edit(f.cloth).tangents_mut(100..200)?.fill(Vec4::new(1.0, level(step), 0.0, 1.0)))
    }),
    ("uvs", |f, step| {
        Ok(f.edit(f.cloth).uvs_mut(UvSet::First, 100..200)?.fill(Vec2::splat(level(step))))
    }),
    ("vertex_colors", |f, step| {
        Ok(f.edit(f.cloth).colors_mut(100..200)?.fill(Vec4::splat(level(step))))
    }),
    ("face_materials", |f, step| {
        f.edit(f.cloth).set_face_materials(100, &[(step % 2) as u16; 100])
    }),
];

/// Edits that touch more, and how often each is timed.
const LARGE: &[(&str, usize, Edit)] = &[
    ("new_mesh", 101, |f, _| {
        let node =
            Node::object(f.scene.add(shapes::sphere(1)), f.paints[0]).with_transform(f.node_pose());
        Ok(_ = f.scene.add(node))
    }),
    ("closing", 101, |f, _| {
        let (pose, node) = (f.node_pose(), f.any_prop());
        Ok(node.closing = node.closing.is_none().then_some(pose))
    }),
    ("displace_100k", 6, |f, step| {
        let displacement =
            Displacement { map: TextureMap::new(f.texture), scale: level(step), midlevel: 0.5 };
        f.edit(f.cloth).set_displacement((step < 5).then_some(displacement))
    }),
    ("count_100", 21, |f, step| {
        let batch = f.edit(f.batch);
        batch.set_count(if step % 2 == 0 { batch.count() - 100 } else { batch.count() + 100 })
    }),
    ("capacity", 21, |f, _| {
        let batch = f.edit(f.batch);
        Ok(batch.grow(batch.capacity() + 1000))
    }),
    ("colors_on_off", 9, |f, step| {
        let batch = f.edit(f.batch);
        batch.set_colors((step % 2 == 1).then(|| vec![Vec3::splat(0.5); batch.capacity()]))
    }),
    ("move_all", 21, |f, step| {
        Ok(f.edit(f.batch)
            .transforms_mut(..)?
            .iter_mut()
            .for_each(|own| own.translation.y = level(step)))
    }),
    ("batch_transform", 9, |f, step| {
        Ok(f.edit(f.batch_node).transform.translation.y = level(step).into())
    }),
    ("deform_100k", 21, |f, step| {
        Ok(field::wave(f.edit(f.cloth).positions_mut(..)?, 0.05 * step as f32))
    }),
    ("deform_instanced", 9, |f, _| {
        Ok(f.edit(f.rock).positions_mut(..)?.iter_mut().for_each(|own| own.y *= 0.99))
    }),
    ("topology_100k", 5, |f, step| f.edit(f.cloth).set_triangles(step, &[[0, 1, 300]])),
    ("texture_size", 5, |f, step| Ok(*f.edit(f.texture) = field::texture(1023 + step as u32))),
    ("color_space", 5, |f, step| {
        f.edit(f.texture).set_color_space([ColorSpace::Linear, ColorSpace::Srgb][step % 2])
    }),
    ("environment", 9, |f, _| Ok(f.scene.set_environment(Some(Environment::studio())))),
    ("quality", 2, |_, _| Ok(())),
];

pub fn run(device: &Device, sizes: &[u32], only: &[String], print: Print<'_>) -> Result<()> {
    let all = || SMALL.iter().map(|&(name, edit)| (name, 101, edit)).chain(LARGE.iter().copied());
    for wanted in only {
        ensure!(all().any(|(name, ..)| name == wanted), "there is no edit {wanted:?}");
    }
    for &instances in sizes {
        let mut field = Field::new(instances as usize);
        let mut engine = Engine::new(device.clone(), &field.scene)?;
        let mut render = engine.render(RenderSettings::new(8, 8).with_bounces(1))?;
        render.converge(1)?;
        for (name, repeats, edit) in
            all().filter(|(name, ..)| only.is_empty() || only.iter().any(|wanted| wanted == name))
        {
            let (mut times, mut bytes) = (Vec::new(), Vec::new());
            for step in 0..repeats {
                edit(&mut field, step)?;
                if name == "quality" {
                    engine.set_quality([BuildQuality::Fast, BuildQuality::Balanced][step % 2]);
                }
                let start = Instant::now();
                engine.update(&field.scene)?;
                times.push(start.elapsed());
                bytes.push(engine.last_update().uploaded_bytes);
                // A frame between edits, as in use: it flushes uploads, and cools the caches.
                render.converge(1)?;
            }
            print(json!({
                "edit": name,
                "backend": backend(device),
                "instances": instances,
                "update_us": micros(median(&mut times)),
                "worst_us": times.iter().copied().max().map(micros),
                "uploaded_bytes": median(&mut bytes),
                "worst_bytes": bytes.iter().max(),
            }))?;
        }
    }
    Ok(())
}
