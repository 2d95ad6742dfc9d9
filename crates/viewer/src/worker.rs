//! The thread that owns the scene: it previews after each change, converges, and then sleeps.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use raywright::scene::rigid;
use raywright::{
    Aov, Denoiser, Engine, Goal, Keyframe, Render, RenderSettings, Showing, Status, Stop,
};

use crate::canvas::Image;
use crate::developer::{Developer, Print};
use crate::message::{Activity, Command, Event, Frame, Outbox, View, Wishes};
use crate::pace::{Pace, update_time};
use crate::subject::Subject;
use crate::viewpoint::Viewpoint;
use crate::{Failure, screenshot};

/// With fewer, glass is black while it moves.
const PREVIEW_BOUNCES: u32 = 6;

/// What is to be done next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Preview,
    /// A preview is shown, and another change is likely.
    Rest,
    Converge,
    Sleep,
}

/// The worker's side of its channels.
struct Link {
    commands: Receiver<Command>,
    backlog: VecDeque<Command>,
    outbox: Outbox,
    activity: Option<Activity>,
}

impl Link {
    fn has_commands(&mut self) -> bool {
        self.backlog.extend(self.commands.try_iter());
        !self.backlog.is_empty()
    }

    fn report(&mut self, activity: Activity) {
        if self.activity.replace(activity.clone()).as_ref() != Some(&activity) {
            self.outbox.send(Event::Activity(activity));
        }
    }

    /// Reports on a render, and stops it for a command. A preview is finished unless it waits for shaders,
    /// or else a steady drag would never be shown.
    fn attend(&mut self, status: Status, is_preview: bool) -> ControlFlow<()> {
        self.report(if status.is_compiling { Activity::Compiling } else { Activity::Rendering });
        match (status.is_compiling || !is_preview) && self.has_commands() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// The latest picture, which a change of the display shows again.
struct Shown {
    print: Print,
    size: (u32, u32),
    viewpoint: Viewpoint,
    samples: u32,
    time: Duration,
}

/// A subject, and its pictures in progress.
struct Session {
    subject: Box<Subject>,
    full: Option<Render>,
    /// A smaller picture of its own, and not a fallback, so that it is also denoised and read at its size.
    preview: Option<Render>,
    shown: Option<Shown>,
    /// Where things were before the last change, for the motion pass.
    before: Option<Keyframe>,
    pivot_distance: Option<f64>,
}

struct Worker {
    link: Link,
    wishes: Wishes,
    developer: Developer,
    pace: Pace,
    phase: Phase,
    changed_at: Instant,
    /// The time that the full picture has been sampled for, and that showing it last took.
    sampling: Duration,
    showing: Duration,
    wants_screenshot: bool,
}

pub fn run(commands: Receiver<Command>, outbox: Outbox, wishes: Wishes, denoiser: Denoiser) {
    let mut worker = Worker {
        link: Link { commands, backlog: VecDeque::new(), outbox, activity: None },
        wishes,
        developer: Developer::new(denoiser),
        pace: Pace::default(),
        phase: Phase::Sleep,
        changed_at: Instant::now(),
        sampling: Duration::ZERO,
        showing: Duration::ZERO,
        wants_screenshot: false,
    };
    let mut session = None;
    while let Some(commands) = worker.wait() {
        if let Err(error) = worker.step(&mut session, commands) {
            worker.link.report(Activity::Failed(error.to_string()));
            (worker.phase, worker.wants_screenshot) = (Phase::Sleep, false);
        }
    }
}

impl Worker {
    /// All commands that are due, or `None` when it is time to quit.
    fn wait(&mut self) -> Option<Vec<Command>> {
        let link = &mut self.link;
        match self.phase {
            _ if link.has_commands() => {}
            Phase::Sleep => link.backlog.push_back(link.commands.recv().ok()?),
            Phase::Rest => link.backlog.extend(link.commands.recv_timeout(self.pace.rest_time())),
            Phase::Preview | Phase::Converge => {}
        }
        link.has_commands();
        let quits = link.backlog.iter().any(|own| matches!(own, Command::Quit));
        (!quits).then(|| link.backlog.drain(..).collect())
    }

    fn step(
        &mut self,
        session: &mut Option<Session>,
        commands: Vec<Command>,
    ) -> Result<(), Failure> {
        let (old, is_due) = (self.wishes.clone(), !commands.is_empty());
        let mut questions = Vec::new();
        let is_motion =
            |own: &&mut Session| is_due && old.pass == Some(Aov::Motion) && own.full.is_some();
        let before =
            session.as_mut().filter(is_motion).map(|own| Keyframe::new(&own.subject.scene));
        for command in commands {
            match command {
                Command::Show(subject) => *session = Some(self.open(subject)),
                Command::Wish(wishes) => self.wishes = *wishes,
                Command::Edit(edit) => _ = session.as_mut().map(|own| own.subject.edit(edit)),
                Command::Screenshot => self.wants_screenshot = session.is_some(),
                question => questions.push(question),
            }
        }
        let Some(session) = session else { return Ok(()) };
        if is_due {
            if self.commit(session, &old)? {
                session.before = before.transpose()?;
            }
            questions.into_iter().try_for_each(|question| self.answer(session, &question))?;
        }
        match self.phase {
            Phase::Preview if !self.wants_screenshot => self.preview(session)?,
            Phase::Sleep => {}
            _ => self.converge(session)?,
        }
        if self.wants_screenshot && matches!(self.phase, Phase::Converge | Phase::Sleep) {
            self.save(session)?;
        }
        Ok(())
    }

    fn open(&mut self, mut subject: Box<Subject>) -> Session {
        let outline = std::mem::take(&mut subject.outline);
        if !outline.is_reload {
            (self.wishes.view, self.wishes.moment) = (View::Home, None);
        }
        (self.developer.is_metering, self.developer.metered) = (subject.is_metered, 0.0);
        self.link.activity = None;
        self.link.outbox.send(Event::Opened(Box::new(outline)));
        Session {
            subject,
            full: None,
            preview: None,
            shown: None,
            before: None,
            pivot_distance: None,
        }
    }

    /// Brings the engine and the full render up to the wishes, and says whether the picture starts over.
    fn commit(&mut self, session: &mut Session, old: &Wishes) -> Result<bool, Failure> {
        let (subject, wishes) = (&mut *session.subject, &self.wishes);
        let moved = subject.pose(wishes.moment)?;
        if !moved.is_empty() {
            self.link.outbox.send(Event::Posed(moved));
        }
        let mut settings = wishes.settings.with_camera(subject.aim(wishes.view)?);
        settings.fallback = None;
        if let Some(Aov::Light(part)) = wishes.pass {
            settings.part = Some(part);
        }
        let is_edited = subject.engine.update(&subject.scene)?;
        self.developer.choose(wishes.denoising, settings.mode)?;
        let is_new = is_edited
            || wishes.pass != old.pass
            || matches!(self.link.activity, Some(Activity::Failed(_)))
            || session.full.as_ref().is_none_or(|own| own.settings() != settings);
        fit(&mut session.full, &subject.engine, settings, self.developer.while_sampling())?;
        if wishes.view != old.view {
            session.pivot_distance = None;
        }
        if is_new {
            (self.phase, self.changed_at) = (Phase::Preview, Instant::now());
            (self.sampling, self.showing) = (Duration::ZERO, Duration::ZERO);
        } else if (wishes.denoising, wishes.samples) != (old.denoising, old.samples) {
            self.wake();
        } else if wishes.display != old.display {
            self.send_frame(session)?;
        }
        Ok(is_new)
    }

    fn wake(&mut self) {
        if self.phase == Phase::Sleep {
            self.phase = Phase::Converge;
        }
    }

    fn answer(&mut self, session: &mut Session, question: &Command) -> Result<(), Failure> {
        match (question, &session.full) {
            (&Command::Pick(at, purpose), Some(render)) => {
                let RenderSettings { width, height, .. } = render.settings();
                let pixel =
                    |share: f64, side: u32| ((share * f64::from(side)) as u32).min(side - 1);
                let pick = render.pick(pixel(at.x, width), pixel(at.y, height))?;
                self.link.outbox.send(Event::Picked(pick, purpose));
            }
            (&Command::Measure(node), _) => {
                self.link.outbox.send(Event::Measured(node, session.subject.measure(node)?));
            }
            (Command::Meter, _) => {
                self.developer.is_metering = true;
                self.wake();
            }
            _ => {}
        }
        Ok(())
    }

    /// The pass that is wished for, unless that is light.
    fn surface_pass(&self) -> Option<Aov> {
        self.wishes.pass.filter(|pass| !matches!(pass, Aov::Light(_)))
    }

    fn preview(&mut self, session: &mut Session) -> Result<(), Failure> {
        let Some(full) = &mut session.full else { return Ok(()) };
        let (start, divisor, mut settings) = (Instant::now(), self.pace.divisor, full.settings());
        // A device that is fast enough keeps one history through moving and resting.
        let render = if divisor == 1 && self.developer.is_temporal() {
            full
        } else {
            settings.width = settings.width.div_ceil(divisor);
            settings.height = settings.height.div_ceil(divisor);
            settings.bounces = settings.bounces.min(PREVIEW_BOUNCES);
            fit(&mut session.preview, &session.subject.engine, settings, self.developer.quick())?
        };
        let print = match self.surface_pass() {
            Some(pass) => Print::of_pass(render, pass, session.before.as_ref())?,
            None => {
                render.converge_with(1, |status| self.link.attend(status, true))?;
                if render.status().showing != Showing::Current {
                    return Ok(());
                }
                self.developer.read(render)?
            }
        };
        let time = start.elapsed();
        self.pace.observe(time);
        self.phase = Phase::Rest;
        self.link.report(Activity::Rendering);
        self.show(session, print, settings, 0, time)
    }

    fn converge(&mut self, session: &mut Session) -> Result<(), Failure> {
        let Some(render) = &mut session.full else { return Ok(()) };
        let (start, settings, goal) = (Instant::now(), render.settings(), self.wishes.samples);
        self.phase = Phase::Converge;
        let (print, samples, is_done) = match self.surface_pass() {
            Some(pass) => {
                let print = Print::of_pass(render, pass, session.before.as_ref())?;
                self.sampling = start.elapsed();
                (print, 1, true)
            }
            None => {
                if render.samples() > goal {
                    self.sampling = Duration::ZERO;
                }
                // A screenshot is finished as a preview is, or else none would be taken during playback.
                let (link, insists) = (&mut self.link, self.wants_screenshot);
                let time = update_time(self.changed_at.elapsed(), self.showing);
                let time = if insists { Duration::ZERO } else { time };
                let stop = render
                    .converge_with(Goal::from(goal).with_time_limit(time), |status| {
                        link.attend(status, insists)
                    })?;
                self.sampling += start.elapsed();
                if stop == Stop::Cancelled {
                    return Ok(());
                }
                let start = Instant::now();
                let print = self.developer.develop(render, goal)?;
                self.showing = start.elapsed();
                (print, render.samples(), stop == Stop::Samples)
            }
        };
        self.show(session, print, settings, samples, self.sampling / samples.max(1))?;
        if is_done {
            self.phase = Phase::Sleep;
            self.link.report(Activity::Done);
        }
        Ok(())
    }

    fn show(
        &mut self,
        session: &mut Session,
        print: Print,
        settings: RenderSettings,
        samples: u32,
        time: Duration,
    ) -> Result<(), Failure> {
        let Some(render) = &session.full else { return Ok(()) };
        let viewpoint = match self.wishes.view {
            View::Free(viewpoint) => viewpoint,
            _ => {
                let measure = || session.subject.pivot_distance(render);
                let distance = session.pivot_distance.map_or_else(measure, Ok)?;
                session.pivot_distance = Some(distance);
                let (camera, pose) = render.camera()?;
                Viewpoint { camera, pose: rigid(pose), distance }
            }
        };
        let size = (settings.width, settings.height);
        session.shown = Some(Shown { print, size, viewpoint, samples, time });
        self.send_frame(session)
    }

    fn send_frame(&self, session: &mut Session) -> Result<(), Failure> {
        let Some(shown) = &mut session.shown else { return Ok(()) };
        let pixels = self.developer.srgb(&mut shown.print, self.wishes.display)?;
        self.link.outbox.send(Event::Frame(Frame {
            image: Image { size: shown.size, pixels },
            viewpoint: shown.viewpoint,
            samples: shown.samples,
            is_pass: matches!(shown.print, Print::Pass(_)),
            time: shown.time,
            denoiser: shown.print.denoiser().to_owned(),
            metered: self.developer.metered,
        }));
        Ok(())
    }

    /// Saves the picture that is shown, unless that is still a preview.
    fn save(&mut self, session: &mut Session) -> Result<(), Failure> {
        let Some(shown) = session.shown.as_mut().filter(|own| own.samples > 0) else {
            return Ok(());
        };
        self.wants_screenshot = false;
        let pixels = self.developer.srgb(&mut shown.print, self.wishes.display)?;
        let png = raywright_io::encode_png(shown.size.0, shown.size.1, &pixels);
        let saved = png.map_err(|error| error.to_string()).and_then(|png| {
            screenshot::save(Path::new(""), &session.subject.path, &png)
                .map_err(|error| format!("cannot save a screenshot in the working folder: {error}"))
        });
        self.link.outbox.send(Event::Notice(saved.map(|path| format!("Saved {}", path.display()))));
        Ok(())
    }
}

/// The render in `slot`, with these settings and this denoiser.
fn fit<'a>(
    slot: &'a mut Option<Render>,
    engine: &Engine,
    settings: RenderSettings,
    denoiser: Denoiser,
) -> Result<&'a mut Render, Failure> {
    // The denoiser of one mode may be refused by the next.
    let mut render = match slot.take().filter(|own| own.settings().mode == settings.mode) {
        Some(render) => render,
        None => engine.render(settings)?,
    };
    render.set_settings(settings)?;
    if render.denoiser().name() != denoiser.name() {
        render.set_denoiser(denoiser)?;
    }
    Ok(slot.insert(render))
}

#[cfg(test)]
mod tests;
