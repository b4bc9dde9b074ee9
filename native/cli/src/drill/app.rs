//! One process of the app, from its start until the drill ends it.

use anyhow::anyhow;
use scenerevive_core::log::Name;

use super::device::Device;
use super::devtools::DevTools;
use super::follower::Follower;
use super::page::Page;
use super::{Options, Stop};

pub struct App<'a> {
    pub page: Page<'a>,
    pub devtools: DevTools<'a>,
    pub has_crashed_gpu: bool,
}

impl<'a> App<'a> {
    /// The app must not be running.
    pub fn launch(device: &'a Device, log: &mut Follower, options: &'a Options) -> Result<Self, Stop> {
        let from = log.mark()?;
        device.launch()?;
        let boot = log.find(from, options.timeout(), |event| event.kind == Name::Boot.into())?;
        let pid = boot.and_then(|boot| boot.pid).ok_or_else(|| {
            anyhow!(
                "the app logged no BOOT in {} s. It must be a debug build, and show its 3D page after a start: \
                 name a link to that page with --uri.",
                options.timeout
            )
        })?;
        let devtools = DevTools(device.forward_devtools(pid)?);
        Ok(Self { page: Page::find(&devtools, log, options)?, devtools, has_crashed_gpu: false })
    }
}
