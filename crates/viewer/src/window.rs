//! The window and its event loop, which starts and stops the other threads.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use egui::ViewportId;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::canvas::Canvas;
use crate::loader::{Load, Loader};
use crate::message::{Command, Event, Outbox};
use crate::painter::Painter;
use crate::ui::Controls;
use crate::{Failure, Options, worker};

/// The least time between two redraws. A software surface has no vertical sync to wait for.
const REDRAW_TIME: Duration = Duration::from_millis(16);
/// How long the threads get to let go of the device. A load cannot be stopped, and is left behind.
const QUIT_TIME: Duration = Duration::from_secs(2);
const BACKDROP: u32 = 0x0012_1212;

pub fn run(options: Options, load: Load) -> Result<(), String> {
    let event_loop = open_display()?;
    let proxy = event_loop.create_proxy();
    let (sender, events) = mpsc::channel();
    let outbox = Outbox { events: sender, wake: Arc::new(move || _ = proxy.send_event(())) };
    let ((commands, worker_commands), (requests, loader_requests)) =
        (mpsc::channel(), mpsc::channel());
    let controls = Controls::new(&options, commands.clone(), requests);
    let loader = Loader {
        load,
        requests: loader_requests,
        commands: commands.clone(),
        outbox: outbox.clone(),
    };
    let Options { device, device_options, denoiser, settings, .. } = options;
    let wishes = controls.wishes().clone();
    spawn("loader", move || loader.run(&device, &device_options))?;
    spawn("worker", move || worker::run(worker_commands, outbox, wishes, denoiser))?;

    let size = PhysicalSize::new(settings.width, settings.height);
    let mut app = App {
        controls,
        events,
        size,
        screen: None,
        drawn_at: Instant::now(),
        due: None,
        failure: None,
    };
    let result = event_loop.run_app(&mut app).map_err(|error| error.to_string());
    let App { controls, events, screen, failure, .. } = app;
    drop((controls, screen, commands.send(Command::Quit)));
    let deadline = Instant::now() + QUIT_TIME;
    while events.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok() {}
    failure.map_or(result, Err)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), String> {
    // As much as a main thread has, which is what readers of files are tested on.
    let builder = thread::Builder::new().name(name.into()).stack_size(8 << 20);
    builder.spawn(work).map(drop).map_err(|error| format!("cannot start a thread: {error}"))
}

fn open_display() -> Result<EventLoop<()>, String> {
    #[cfg(target_os = "linux")]
    {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
        if !is_wayland && !is_set("DISPLAY") {
            return Err(
                "there is no display for a window: neither DISPLAY nor WAYLAND_DISPLAY is set"
                    .into(),
            );
        }
        // Without these, winit panics.
        if xkbcommon_dl::xkbcommon_option().is_none() {
            return Err("cannot open a window: libxkbcommon is not installed".into());
        }
        if !is_wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
            return Err("cannot open a window: libxkbcommon-x11 is not installed".into());
        }
    }
    EventLoop::new().map_err(|error| format!("cannot open the display: {}", cause(&error)))
}

/// An error of winit's, without the place in its source that it begins with.
fn cause(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    let rest = text.strip_prefix("os error at ").and_then(|own| own.split_once(": "));
    rest.map_or(&*text, |(_, cause)| cause).to_owned()
}

struct Screen {
    window: Rc<Window>,
    surface: softbuffer::Surface<Rc<Window>, Rc<Window>>,
    input: egui_winit::State,
    painter: Painter,
    title: String,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop, size: PhysicalSize<u32>) -> Result<Self, Failure> {
        let monitor = event_loop.primary_monitor().map(|own| own.size());
        let most = monitor.filter(|own| own.width > 0 && own.height > 0);
        let most = most.unwrap_or(PhysicalSize::new(7680, 4320));
        let attributes = Window::default_attributes()
            .with_title("Raywright")
            .with_inner_size(PhysicalSize::new(
                size.width.min(most.width),
                size.height.min(most.height),
            ))
            .with_min_inner_size(LogicalSize::new(64, 64));
        let window = Rc::new(event_loop.create_window(attributes)?);
        let surface =
            softbuffer::Surface::new(&softbuffer::Context::new(window.clone())?, window.clone())?;
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        // They would need a filtered texture.
        context.tessellation_options_mut(|own| own.prerasterized_discs = false);
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(context, ViewportId::ROOT, &window, scale, None, None);
        Ok(Self { window, surface, input, painter: Painter::default(), title: String::new() })
    }

    /// Gives the time after which the controls want to be drawn again.
    fn draw(&mut self, controls: &mut Controls) -> Result<Duration, Failure> {
        let size = self.window.inner_size();
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height))
        else {
            return Ok(Duration::MAX);
        };
        let context = self.input.egui_ctx().clone();
        let output =
            context.run(self.input.take_egui_input(&self.window), |own| controls.show(own));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let title = controls.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }

        self.surface.resize(width, height)?;
        let (mut buffer, scale) = (self.surface.buffer_mut()?, output.pixels_per_point);
        buffer.fill(BACKDROP);
        let mut canvas = Canvas { width: size.width as usize, pixels: &mut buffer };
        if let Some((image, area)) = controls.picture() {
            canvas.show(image, area * scale);
        }
        let primitives = context.tessellate(output.shapes, scale);
        self.painter.paint(&mut canvas, &primitives, output.textures_delta, scale);
        buffer.present()?;
        Ok(output
            .viewport_output
            .get(&ViewportId::ROOT)
            .map_or(Duration::MAX, |own| own.repaint_delay))
    }
}

struct App {
    controls: Controls,
    events: mpsc::Receiver<Event>,
    size: PhysicalSize<u32>,
    screen: Option<Screen>,
    drawn_at: Instant,
    /// When the next redraw is.
    due: Option<Instant>,
    failure: Option<String>,
}

impl App {
    fn redraw_in(&mut self, delay: Duration) {
        let wanted =
            Instant::now().checked_add(delay).map(|own| own.max(self.drawn_at + REDRAW_TIME));
        self.due = self.due.into_iter().chain(wanted).min();
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, message: String) {
        self.failure.get_or_insert(message);
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            match Screen::open(event_loop, self.size) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => {
                    self.fail(event_loop, format!("cannot open a window: {}", cause(&*error)))
                }
            }
        }
        self.redraw_in(Duration::ZERO);
    }

    fn new_events(&mut self, _: &ActiveEventLoop, _: StartCause) {
        if let Some(screen) = &self.screen
            && self.due.take_if(|due| *due <= Instant::now()).is_some()
        {
            screen.window.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        while let Ok(event) = self.events.try_recv() {
            match event {
                Event::Fatal(message) => self.fail(event_loop, message),
                event => self.controls.receive(event),
            }
        }
        self.redraw_in(Duration::ZERO);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                (self.drawn_at, self.due) = (Instant::now(), None);
                match screen.draw(&mut self.controls) {
                    Ok(_) if self.controls.quits => event_loop.exit(),
                    Ok(delay) => self.redraw_in(delay),
                    Err(error) => self.fail(event_loop, format!("cannot draw the window: {error}")),
                }
            }
            event => {
                if screen.input.on_window_event(&screen.window, &event).repaint {
                    self.redraw_in(Duration::ZERO);
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        event_loop.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
