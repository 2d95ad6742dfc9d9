//! The controls, and all that the window knows.

mod camera;
mod material;
mod node;
mod playback;
mod render;
mod status;
mod viewport;
mod widgets;
mod world;

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use egui::{Context, Key, Rect, Ui};
use raywright::Denoiser;
use raywright::scene::{Background, Bounds, Handle, Material, Node};

use self::playback::Playback;
use crate::Options;
use crate::canvas::Image;
use crate::message::{
    Activity, Command, Denoising, Edit, Event, Frame, Purpose, Request, View, Wishes,
};
use crate::outline::Outline;
use crate::viewpoint::Viewpoint;

const PANEL_WIDTH: f32 = 300.0;
const NOTICE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Render,
    Camera,
    Objects,
    World,
}

struct Selection {
    node: Handle<Node>,
    material: Option<Handle<Material>>,
    /// In the node's space, once the worker has measured them.
    bounds: Option<Bounds>,
    placement: Option<node::Placement>,
    /// Whether the list has yet to scroll to it.
    is_new: bool,
}

pub struct Controls {
    commands: Sender<Command>,
    requests: Sender<Request>,
    /// The file to open as soon as the picture's shape is known.
    to_open: Option<PathBuf>,
    outline: Outline,
    first_background: Background,
    wishes: Wishes,
    sent: Wishes,
    playback: Playback,
    selection: Option<Selection>,
    frame: Option<Frame>,
    /// Where the picture is, in points.
    area: Rect,

    device: String,
    external_name: String,
    activity: Option<Activity>,
    loading: Option<PathBuf>,
    load_error: Option<String>,
    /// With the moment at which it goes.
    notice: Option<(Result<String, String>, Instant)>,

    tab: Tab,
    filter: String,
    typed_path: String,
    /// Until it is chosen, whether there is room for them.
    shows_panels: Option<bool>,
    pub quits: bool,
}

impl Controls {
    pub fn new(options: &Options, commands: Sender<Command>, requests: Sender<Request>) -> Self {
        let denoising = match (&options.denoiser, options.settings.mode) {
            (Denoiser::Usual, raywright::Mode::Path) | (Denoiser::None, _) => Denoising::None,
            (Denoiser::Usual, _) => Denoising::Auto,
            (Denoiser::Atrous, _) => Denoising::Atrous,
            (Denoiser::Temporal, _) => Denoising::Temporal,
            (Denoiser::External(_), _) => Denoising::External,
        };
        let wishes = Wishes {
            settings: options.settings,
            denoising,
            pass: None,
            display: options.display,
            samples: options.samples,
            view: View::Home,
            moment: None,
        };
        let is_external = denoising == Denoising::External;
        Self {
            commands,
            requests,
            to_open: Some(options.path.clone()),
            outline: Outline::default(),
            first_background: Background::default(),
            sent: wishes.clone(),
            wishes,
            playback: Playback::default(),
            selection: None,
            frame: None,
            area: Rect::ZERO,
            device: String::new(),
            external_name: if is_external { options.denoiser.name() } else { "oidn" }.into(),
            activity: None,
            loading: None,
            load_error: None,
            notice: None,
            tab: Tab::Render,
            filter: String::new(),
            typed_path: String::new(),
            shows_panels: None,
            quits: false,
        }
    }

    pub fn wishes(&self) -> &Wishes {
        &self.wishes
    }

    pub fn picture(&self) -> Option<(&Image, Rect)> {
        self.frame.as_ref().map(|frame| (&frame.image, self.area))
    }

    pub fn receive(&mut self, event: Event) {
        match event {
            Event::Device(name) => self.device = name,
            Event::Loading(path) => self.loading = Some(path),
            Event::Loaded(error) => (self.loading, self.load_error) = (None, error),
            Event::Opened(outline) => self.open(*outline),
            Event::Frame(frame) => self.frame = Some(frame),
            Event::Activity(activity) => self.activity = Some(activity),
            Event::Posed(moved) => {
                for (node, transform) in moved {
                    self.outline.nodes.entry(node).and_modify(|own| own.transform = transform);
                }
            }
            Event::Picked(None, Purpose::Select) => self.selection = None,
            Event::Picked(Some(pick), Purpose::Select) => {
                self.select(pick.node, Some(pick.material))
            }
            Event::Picked(Some(pick), Purpose::Centre) => {
                self.steer(|own| own.centre_on(pick.position))
            }
            Event::Picked(Some(pick), Purpose::Focus) => {
                self.steer(|own| own.focus_on(pick.position))
            }
            Event::Measured(node, bounds) => {
                self.selection
                    .iter_mut()
                    .filter(|own| own.node == node)
                    .for_each(|own| own.bounds = bounds);
            }
            Event::Notice(notice) => self.notice = Some((notice, Instant::now() + NOTICE_TIME)),
            Event::Picked(None, _) | Event::Fatal(_) => {}
        }
    }

    /// A reload keeps the view, the moment and, where the same node is still there, the selection.
    fn open(&mut self, outline: Outline) {
        let old = std::mem::replace(&mut self.outline, outline);
        let again = |node: Handle<Node>| {
            let is_same = |own: &Handle<Node>| {
                own.index() == node.index() && self.outline.node_name(*own) == old.node_name(node)
            };
            self.outline.nodes.keys().copied().find(is_same).filter(|_| self.outline.is_reload)
        };
        let selected = self.selection.take().and_then(|own| again(own.node));
        self.wishes.view = match self.wishes.view {
            View::Camera(node) => again(node).map_or(View::Home, View::Camera),
            view if self.outline.is_reload => view,
            _ => View::Home,
        };
        if !self.outline.is_reload {
            (self.playback, self.wishes.moment, self.frame) = (Playback::default(), None, None);
        }
        self.first_background = self.outline.surroundings.background;
        self.activity = Some(Activity::Rendering);
        if let Some(node) = selected {
            let tab = self.tab;
            self.select(node, None);
            self.tab = tab;
        }
    }

    fn select(&mut self, node: Handle<Node>, material: Option<Handle<Material>>) {
        let Some(own) = self.outline.nodes.get(&node) else { return };
        let material = material.or_else(|| own.object.as_ref()?.materials.first().copied());
        self.selection =
            Some(Selection { node, material, bounds: None, placement: None, is_new: true });
        self.tab = Tab::Objects;
        self.command(Command::Measure(node));
    }

    /// A worker that has gone has said so itself.
    fn command(&self, command: Command) {
        _ = self.commands.send(command);
    }

    fn edit(&self, edit: Edit) {
        self.command(Command::Edit(edit));
    }

    fn viewpoint(&self) -> Option<Viewpoint> {
        match self.wishes.view {
            View::Free(viewpoint) => Some(viewpoint),
            _ => self.frame.as_ref().map(|frame| frame.viewpoint),
        }
    }

    /// Moves the viewer's camera, which takes over from a scene's.
    fn steer(&mut self, change: impl FnOnce(&mut Viewpoint)) {
        let Some(old) = self.viewpoint() else { return };
        let mut new = old;
        change(&mut new);
        if new != old && new.pose.is_finite() && new.camera.validate().is_ok() {
            self.wishes.view = View::Free(new);
        }
    }

    fn aspect(&self) -> f64 {
        f64::from(self.wishes.settings.width) / f64::from(self.wishes.settings.height)
    }

    pub fn show(&mut self, context: &Context) {
        let has_room = context.content_rect().width() >= 2.0 * PANEL_WIDTH;
        let shows_panels = self.shows_panels.unwrap_or(has_room);
        if !context.wants_keyboard_input() {
            self.shortcuts(context, shows_panels);
        }
        if let Some(path) = context.input(|own| own.raw.dropped_files.last()?.path.clone()) {
            self.to_open = Some(path);
        }
        self.advance();
        if shows_panels {
            egui::TopBottomPanel::bottom("status").show(context, |ui| self.status_bar(ui));
            let panel = egui::SidePanel::right("panel").resizable(false).exact_width(PANEL_WIDTH);
            panel.show(context, |ui| self.panel(ui));
            if !self.outline.clips.is_empty() {
                egui::TopBottomPanel::bottom("time").show(context, |ui| self.timeline(ui));
            }
        }
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| self.viewport(ui));
        self.messages(context);

        if self.wishes != self.sent {
            self.sent = self.wishes.clone();
            self.command(Command::Wish(Box::new(self.wishes.clone())));
        }
        if let Some(path) = self.to_open.take() {
            self.loading = Some(path.clone());
            _ = self.requests.send(Request::Open(path, self.aspect()));
            context.request_repaint();
        }
    }

    fn shortcuts(&mut self, context: &Context, shows_panels: bool) {
        for event in context.input(|own| own.events.clone()) {
            let egui::Event::Key { key, pressed: true, repeat: false, modifiers, .. } = event
            else {
                continue;
            };
            match key {
                Key::Q if modifiers.command => self.quits = true,
                _ if modifiers.command || modifiers.alt => {}
                Key::F => self.frame_selection(),
                Key::H => self.shows_panels = Some(!shows_panels),
                Key::P => self.command(Command::Screenshot),
                Key::R => _ = self.requests.send(Request::Reload),
                Key::Home => self.wishes.view = View::Home,
                Key::Space => self.toggle_playback(),
                Key::Escape => (self.selection, self.notice, self.load_error) = (None, None, None),
                _ => {}
            }
        }
    }

    fn panel(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Render, "Render");
            ui.selectable_value(&mut self.tab, Tab::Camera, "Camera");
            ui.selectable_value(&mut self.tab, Tab::Objects, "Objects");
            ui.selectable_value(&mut self.tab, Tab::World, "World");
        });
        ui.separator();
        ui.spacing_mut().slider_width = 90.0;
        egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| {
            match self.tab {
                Tab::Render => self.render_tab(ui),
                Tab::Camera => self.camera_tab(ui),
                Tab::Objects => self.objects_tab(ui),
                Tab::World => self.world_tab(ui),
            }
        });
    }
}
