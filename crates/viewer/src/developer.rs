//! Turns a render into pixels for the screen.

use raywright::{Aov, Denoiser, Display, Error, Keyframe, Mode, Picture, Render};

use crate::message::Denoising;
use crate::passes;

/// An external denoiser takes long and cannot be stopped, so it waits until the view has surely rested.
const EXTERNAL_FROM_SAMPLES: u32 = 16;
/// Metering follows the picture up to here, and then holds, so that edits of lights show.
const METERED_UNTIL_SAMPLES: u32 = 4;

/// What has been read from a render.
pub enum Print {
    Light(Picture),
    Pass(Vec<[u8; 4]>),
}

pub struct Developer {
    external: Option<Denoiser>,
    choice: Option<(Denoising, Mode)>,
    /// Never `Usual`.
    denoiser: Denoiser,
    pub is_metering: bool,
    /// In stops.
    pub metered: f32,
}

impl Developer {
    pub fn new(given: Denoiser) -> Self {
        Self {
            external: matches!(given, Denoiser::External(_)).then_some(given),
            choice: None,
            denoiser: Denoiser::None,
            is_metering: false,
            metered: 0.0,
        }
    }

    pub fn choose(&mut self, denoising: Denoising, mode: Mode) -> Result<(), Error> {
        if self.choice != Some((denoising, mode)) {
            self.denoiser = match denoising {
                Denoising::Auto => Denoiser::best(mode)?,
                Denoising::None => Denoiser::None,
                Denoising::Atrous => Denoiser::Atrous,
                Denoising::Temporal => Denoiser::Temporal,
                Denoising::External => self.external.clone().map_or_else(Denoiser::oidn, Ok)?,
            };
            self.choice = Some((denoising, mode));
        }
        Ok(())
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self.denoiser, Denoiser::Temporal)
    }

    /// The denoiser to sample under. The others run only for a picture that is shown.
    pub fn while_sampling(&self) -> Denoiser {
        if self.is_temporal() { Denoiser::Temporal } else { Denoiser::None }
    }

    /// The denoiser for a picture that is soon replaced.
    pub fn quick(&self) -> Denoiser {
        match &self.denoiser {
            Denoiser::External(_) => Denoiser::Atrous,
            own => own.clone(),
        }
    }

    /// Denoises and reads a render that is on its way to `goal` samples.
    pub fn develop(&mut self, render: &mut Render, goal: u32) -> Result<Print, Error> {
        let has_rested = render.samples() >= EXTERNAL_FROM_SAMPLES.min(goal);
        render.set_denoiser(if has_rested { self.denoiser.clone() } else { self.quick() })?;
        let print = self.read(render)?;
        self.is_metering &= render.samples() < METERED_UNTIL_SAMPLES.min(goal);
        render.set_denoiser(self.while_sampling())?;
        Ok(print)
    }

    pub fn read(&mut self, render: &Render) -> Result<Print, Error> {
        let picture = render.read_pixels()?;
        if self.is_metering {
            self.metered = picture.metered_exposure();
        }
        Ok(Print::Light(picture))
    }

    pub fn srgb(&self, print: &mut Print, mut display: Display) -> Result<Vec<[u8; 4]>, Error> {
        let most = Display::MAX_EXPOSURE;
        display.exposure = (display.exposure + self.metered).clamp(-most, most);
        match print {
            Print::Light(picture) => picture.set_display(display).map(|()| picture.to_srgb()),
            Print::Pass(pixels) => Ok(pixels.clone()),
        }
    }
}

impl Print {
    pub fn of_pass(render: &Render, pass: Aov, before: Option<&Keyframe>) -> Result<Self, Error> {
        Ok(Self::Pass(passes::colours(pass, &render.passes(&[pass], before)?)))
    }

    pub fn denoiser(&self) -> &str {
        match self {
            Self::Light(picture) => picture.denoiser(),
            Self::Pass(_) => "none",
        }
    }
}
