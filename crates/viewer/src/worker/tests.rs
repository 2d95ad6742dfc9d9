//! The worker on a real engine, with a test in the window's place.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use raywright::scene::animation::{Clip, Curve, Interpolation, Property, Track};
use raywright::scene::glam::{DVec2, DVec3, Vec3};
use raywright::scene::{Camera, Environment, Handle, Material, Node, Scene, look_at, shapes};
use raywright::{Device, DeviceChoice, Display, LightPart, Mode};
use raywright_io::Import;

use super::*;
use crate::Loaded;
use crate::message::{Denoising, Edit, Moment, Purpose};

const SIDE: u32 = 24;
/// Only so that a hang fails.
const PATIENCE: Duration = Duration::from_secs(120);

/// A red ball under a white sky, which a clip lifts out of the picture.
struct Bench {
    commands: Sender<Command>,
    events: Receiver<Event>,
    wishes: Wishes,
    ball: Handle<Node>,
    paint: Handle<Material>,
}

impl Bench {
    fn new() -> Self {
        let mut scene = Scene::new();
        let (mesh, paint) = (scene.add(shapes::sphere(3)), scene.add(Material::matte(Vec3::X)));
        let ball = scene.add(Node::object(mesh, paint));
        scene.add_camera(Camera::Perspective { yfov: 0.7 }, look_at(DVec3::Z * 5.0, DVec3::ZERO));
        scene.set_environment(Some(Environment::uniform(Vec3::ONE)));
        let mut import = Import::from(scene);
        let rise =
            Curve::new(vec![0.0, 1.0], vec![0., 0., 0., 0., 9., 0.], 3, Interpolation::Linear);
        let track =
            Track { node: ball, property: Property::Translation, curve: rise.unwrap().into() };
        import.animation.add_clip(Clip { name: String::new(), tracks: vec![track] }).unwrap();
        let loaded = Loaded { import, camera: None, is_metered: false };
        let device = Device::open(&"cpu".parse::<DeviceChoice>().unwrap()).unwrap();
        let subject = Subject::new(loaded, Path::new("ball"), false, 1.0, device).unwrap();

        let wishes = Wishes {
            settings: RenderSettings::new(SIDE, SIDE),
            denoising: Denoising::None,
            pass: None,
            display: Display::default(),
            samples: 5,
            view: View::Home,
            moment: None,
        };
        let ((commands, received), (sender, events)) = (mpsc::channel(), mpsc::channel());
        let (outbox, first) = (Outbox { events: sender, wake: Arc::new(|| ()) }, wishes.clone());
        std::thread::spawn(move || run(received, outbox, first, Denoiser::None));
        commands.send(Command::Show(Box::new(subject))).unwrap();
        Self { commands, events, wishes, ball, paint }
    }

    fn send(&self, command: Command) -> &Self {
        self.commands.send(command).unwrap();
        self
    }

    fn wish(&mut self, change: impl FnOnce(&mut Wishes)) -> &Self {
        change(&mut self.wishes);
        self.send(Command::Wish(Box::new(self.wishes.clone())))
    }

    fn next(&self) -> Event {
        self.events.recv_timeout(PATIENCE).unwrap()
    }

    /// The frames until the worker sleeps.
    fn frames(&self) -> Result<Vec<Frame>, String> {
        let mut frames = Vec::new();
        loop {
            match self.next() {
                Event::Frame(frame) => frames.push(frame),
                Event::Activity(Activity::Done) => return Ok(frames),
                Event::Activity(Activity::Failed(error)) | Event::Fatal(error) => {
                    return Err(error);
                }
                _ => {}
            }
        }
    }

    fn last(&self) -> Frame {
        self.frames().unwrap().pop().unwrap()
    }
}

/// Which channels of the middle pixel are bright.
fn middle(frame: &Frame) -> [bool; 3] {
    let [red, green, blue, _] = frame.image.pixels[(SIDE * SIDE / 2 + SIDE / 2) as usize];
    [red, green, blue].map(|own| own > 160)
}

#[test]
fn it_previews_converges_and_shows_edits() {
    let mut bench = Bench::new();
    let frames = bench.frames().unwrap();
    let (first, last) = (&frames[0], frames.last().unwrap());
    assert!(first.samples == 0 && first.image.size.0 < SIDE);
    assert_eq!(
        (last.samples, last.image.size, middle(last)),
        (5, (SIDE, SIDE), [true, false, false])
    );
    assert!((last.viewpoint.distance - 5.0).abs() < 0.01, "it orbits the ball's middle");

    bench.wish(|own| own.display.exposure = -8.0);
    let Event::Frame(darker) = bench.next() else { panic!("a display started the render over") };
    assert_eq!((darker.samples, middle(&darker)), (5, [false; 3]));

    bench.wish(|own| own.display.exposure = 0.0);
    bench.send(Command::Edit(Edit::Material(bench.paint, Box::new(Material::matte(Vec3::Z)))));
    assert_eq!(middle(&bench.last()), [false, false, true]);
    bench.wish(|own| own.moment = Some(Moment { clip: None, seconds: 1.0 }));
    assert_eq!(middle(&bench.last()), [true; 3]);
}

#[test]
fn it_picks_and_measures() {
    let bench = Bench::new();
    bench.last();
    bench.send(Command::Pick(DVec2::splat(0.5), Purpose::Select));
    assert!(matches!(bench.next(), Event::Picked(Some(pick), _) if pick.node == bench.ball));
    bench.send(Command::Pick(DVec2::ONE, Purpose::Select));
    assert!(matches!(bench.next(), Event::Picked(None, _)));
    bench.send(Command::Measure(bench.ball));
    assert!(
        matches!(bench.next(), Event::Measured(_, Some(own)) if (own.size() - 2.0).abs() < 0.01)
    );
}

#[test]
fn it_switches_modes_denoisers_and_passes() {
    let mut bench = Bench::new();
    bench.last();
    for (mode, denoising, name) in [
        (Mode::Path, Denoising::Atrous, "atrous"),
        (Mode::Path, Denoising::Temporal, "temporal"),
        (Mode::Realtime, Denoising::Auto, "temporal"),
        (Mode::Forward, Denoising::Auto, "none"),
        (Mode::Deferred, Denoising::Auto, "temporal"),
        (Mode::Path, Denoising::None, "none"),
    ] {
        let frame = bench.wish(|own| (own.settings.mode, own.denoising) = (mode, denoising)).last();
        assert_eq!((&*frame.denoiser, middle(&frame)), (name, [true, false, false]), "{mode:?}");
    }
    for (pass, expected) in [
        (Some(Aov::Normal), [false, false, true]),
        (Some(Aov::Light(LightPart::Background)), [false; 3]),
        (None, [true, false, false]),
    ] {
        assert_eq!(middle(&bench.wish(|own| own.pass = pass).last()), expected, "{pass:?}");
    }
}

#[test]
fn it_goes_on_after_an_error() {
    let bench = Bench::new();
    bench.last();
    let paint = |colour: Vec3| {
        Command::Edit(Edit::Material(bench.paint, Box::new(Material::matte(colour))))
    };
    let error = bench.send(paint(Vec3::NEG_ONE)).frames().err().unwrap();
    assert!(error.contains("base_color"), "{error}");
    assert_eq!(middle(&bench.send(paint(Vec3::Y)).last()), [false, true, false]);
}
