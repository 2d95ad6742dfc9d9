//! What the threads tell each other.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use raywright::scene::glam::{DAffine3, DVec2};
use raywright::scene::{Bounds, Environment, Handle, Material, Node, Surroundings};
use raywright::{Aov, Display, Pick, RenderSettings};

use crate::canvas::Image;
use crate::outline::Outline;
use crate::subject::Subject;
use crate::viewpoint::Viewpoint;

/// All that the controls decide, but for edits of the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Wishes {
    pub settings: RenderSettings,
    pub denoising: Denoising,
    /// In place of the picture.
    pub pass: Option<Aov>,
    pub display: Display,
    pub samples: u32,
    pub view: View,
    /// Without one, the scene stays posed as it was loaded.
    pub moment: Option<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denoising {
    Auto,
    None,
    Atrous,
    Temporal,
    /// The one that the viewer was given, or else OIDN.
    External,
}

/// What is looked through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// The camera that the scene opened with.
    Home,
    Camera(Handle<Node>),
    Free(Viewpoint),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Without one, those that play together by default.
    pub clip: Option<usize>,
    pub seconds: f64,
}

/// What a click is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Select,
    /// To orbit the point.
    Centre,
    /// To have it sharp.
    Focus,
}

pub enum Edit {
    Node(Handle<Node>, Box<Node>),
    Material(Handle<Material>, Box<Material>),
    Surroundings(Surroundings),
    Environment(Option<Environment>),
}

/// To the worker.
pub enum Command {
    Show(Box<Subject>),
    Wish(Box<Wishes>),
    Edit(Edit),
    /// At this share of the picture's width and height.
    Pick(DVec2, Purpose),
    Measure(Handle<Node>),
    Meter,
    Screenshot,
    Quit,
}

/// To the loader.
pub enum Request {
    /// A scene, or an environment for the present one; and the picture's width over its height.
    Open(PathBuf, f64),
    Reload,
}

/// To the window.
pub enum Event {
    Device(String),
    Loading(PathBuf),
    /// The end of a load, with its error.
    Loaded(Option<String>),
    Opened(Box<Outline>),
    Frame(Frame),
    Activity(Activity),
    /// The nodes that a clip has moved.
    Posed(Vec<(Handle<Node>, DAffine3)>),
    Picked(Option<Pick>, Purpose),
    /// What a node and its descendants draw, in its own space.
    Measured(Handle<Node>, Option<Bounds>),
    Notice(Result<String, String>),
    /// The viewer cannot go on.
    Fatal(String),
}

pub struct Frame {
    pub image: Image,
    pub viewpoint: Viewpoint,
    /// 0 for a preview.
    pub samples: u32,
    /// Whether it is a pass that needs no samples.
    pub is_pass: bool,
    /// What a preview, a pass or one sample took.
    pub time: Duration,
    pub denoiser: String,
    /// The stops that metering adds.
    pub metered: f32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    Compiling,
    Rendering,
    Done,
    Failed(String),
}

/// Sends events to the window, and wakes it.
#[derive(Clone)]
pub struct Outbox {
    pub events: Sender<Event>,
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

impl Outbox {
    pub fn send(&self, event: Event) {
        if self.events.send(event).is_ok() {
            (self.wake)();
        }
    }
}

impl Drop for Outbox {
    /// A window whose thread has died would otherwise wait for ever.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.send(Event::Fatal("a thread of the viewer has failed".into()));
        }
    }
}
