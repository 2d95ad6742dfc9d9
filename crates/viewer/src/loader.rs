//! The thread that reads scenes and builds their engines, while the last one is still shown.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use raywright::{Device, DeviceChoice, DeviceOptions};

use crate::Loaded;
use crate::message::{Command, Edit, Event, Outbox, Request};
use crate::subject::Subject;
use crate::watch::Watch;

const POLL_TIME: Duration = Duration::from_millis(200);

pub type Load = Box<dyn Fn(&Path, f64) -> Result<Loaded, String> + Send>;

pub struct Loader {
    pub load: Load,
    pub requests: Receiver<Request>,
    pub commands: Sender<Command>,
    pub outbox: Outbox,
}

impl Loader {
    pub fn run(self, choice: &DeviceChoice, options: &DeviceOptions) {
        let device = match Device::open_with(choice, options) {
            Ok(device) => device,
            Err(error) => return self.outbox.send(Event::Fatal(error.to_string())),
        };
        self.outbox.send(Event::Device(device.info().name.clone()));
        let (mut watch, mut shown) = (Watch::default(), None::<(PathBuf, f64)>);
        loop {
            let request = match self.requests.recv_timeout(POLL_TIME) {
                Ok(request) => request,
                Err(RecvTimeoutError::Timeout) if watch.poll() => Request::Reload,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let ((path, aspect), is_reload) = match (request, &shown) {
                (Request::Open(path, aspect), _) => ((path, aspect), false),
                (Request::Reload, Some(shown)) => (shown.clone(), true),
                (Request::Reload, None) => continue,
            };
            self.outbox.send(Event::Loading(path.clone()));
            let command = if shown.is_some() && is_environment(&path) {
                raywright_io::load_environment(&path)
                    .map(|environment| Command::Edit(Edit::Environment(Some(environment))))
                    .map_err(|error| error.to_string())
            } else {
                (self.load)(&path, aspect).and_then(|loaded| {
                    let files = loaded.import.files.clone();
                    let subject = Subject::new(loaded, &path, is_reload, aspect, device.clone())
                        .map_err(|error| format!("{}: {error}", path.display()))?;
                    watch.follow(&files);
                    shown = Some((path, aspect));
                    Ok(Command::Show(Box::new(subject)))
                })
            };
            match command.map(|command| _ = self.commands.send(command)) {
                Err(error) if shown.is_none() => return self.outbox.send(Event::Fatal(error)),
                result => self.outbox.send(Event::Loaded(result.err())),
            }
        }
    }
}

fn is_environment(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["hdr", "exr"].iter().any(|to| own.eq_ignore_ascii_case(to)))
}
