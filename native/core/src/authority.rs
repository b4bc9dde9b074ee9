//! The components of one process, and the host's way in and out.

use std::collections::BTreeMap;
use std::mem::take;

use crate::component::Component;
use crate::host::{
    Effect, EffectKind, FileRequest, FoundFile, Handle, Hook, NativeOptions, Reply, StartScript, Stats, TrailEntry,
    ViewModel,
};
use crate::limits::{CHECKPOINT_MAX_BYTES, Millis, REPORT_MAX_BYTES};
use crate::log::{Fields, Name};
use crate::message::CallError;
use crate::options;
use crate::outbox::{DiskJob, Line, Now, Outbox};
use crate::record::Record;
use crate::state::Reason;
use crate::wire::Refusal;

/// What can happen to a component, other than a bridge call.
#[derive(Debug)]
pub enum Event {
    /// The app has connected this hook.
    Hooked(Hook),
    /// The app has connected all that it is going to.
    CheckHooks,
    LoadPrepared {
        url: String,
        has_headers: bool,
    },
    PageBegin {
        url: String,
    },
    PageEnd,
    /// Where the page is now, which a single-page app changes without a load.
    CurrentUrl(String),
    LoadError {
        /// After a redirect, not the one that was asked for. Empty if it is not known.
        url: String,
        detail: String,
    },
    RenderExited {
        reason: String,
    },
    NotResponding,
    Responding,
    /// Whether the component has a place on its app's screen.
    Visible(bool),
    /// Whether the app is in the foreground.
    Foreground(bool),
    /// `onMemoryLevel`. `None` stands for a value that is no whole number.
    MemoryLevel(Option<u32>),
    Retry,
    ReloadAnswer {
        allowed: bool,
    },
    Note {
        name: String,
        detail: String,
    },
    /// The answer to a read: `None` if there is no file, or none that can be read.
    Stored(Option<Record>),
    DiskFailed {
        detail: String,
    },
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Hello,
    Report,
    Checkpoint,
}

impl Method {
    /// Lets a host refuse a huge message without copying it.
    pub fn max_bytes(self) -> usize {
        match self {
            Self::Hello | Self::Report => REPORT_MAX_BYTES,
            Self::Checkpoint => CHECKPOINT_MAX_BYTES,
        }
    }
}

pub struct Authority {
    components: BTreeMap<Handle, Component>,
    last_handle: Handle,
    out: Outbox,
}

impl Authority {
    pub fn new(now: Now) -> Self {
        let mut out = Outbox::new();
        out.now = now;
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        out.write_for_process(Name::Boot, Fields { version, ..Fields::default() });
        Self { components: BTreeMap::new(), last_handle: 0, out }
    }

    /// `options` is [`crate::host::NativeOptions`] as JSON.
    pub fn open(&mut self, now: Now, options: &str, files_dir: &str) -> Result<Handle, String> {
        self.out.now = now;
        self.add(options::read(options)?, files_dir)
    }

    /// Releases a component, and gives its Web to a new one that shows `src`. An empty `resume_key` is none.
    pub fn reuse(&mut self, now: Now, handle: Handle, src: &str, resume_key: &str) -> Result<Handle, String> {
        self.out.now = now;
        let last = self.components.get(&handle).ok_or("the page has been released")?;
        let ((options, files_dir), handover) = (last.next_options(src, resume_key)?, last.hand_over(&self.out));
        self.release(handle);
        let handle = self.add(options, &files_dir)?;
        if self.components.get_mut(&handle).is_some_and(|next| next.take_over(&mut self.out, handover)) {
            self.attach(now, handle, src)?;
        }
        Ok(handle)
    }

    pub fn attach(&mut self, now: Now, handle: Handle, src: &str) -> Result<(), String> {
        self.out.now = now;
        // A file that a living component wrote is no sign of a death.
        let file_in_use = self.file_sharers(handle).iter().any(|other| self.components[other].is_attached());
        if let Some(component) = self.components.get_mut(&handle) {
            component.attach(&mut self.out, src, !file_in_use)?;
        }
        self.assign_file(handle, &self.file_sharers(handle));
        Ok(())
    }

    pub fn handle(&mut self, now: Now, handle: Handle, event: Event) {
        self.out.now = now;
        match (self.components.get_mut(&handle), event) {
            (Some(_), Event::Release) => self.release(handle),
            (Some(component), event) => component.handle(&mut self.out, event),
            (None, Event::DiskFailed { detail }) => {
                self.out.write_for_process(Name::StoreError, Fields { detail: Some(detail), ..Fields::default() });
            }
            (None, _) => {}
        }
    }

    /// Serves a bridge call, and returns the answer as JSON. The host passes an error for what it could not turn
    /// into text.
    pub fn call(
        &mut self,
        now: Now,
        handle: Handle,
        method: Method,
        frame_url: &str,
        message: Result<&str, CallError>,
    ) -> String {
        self.out.now = now;
        let Some(component) = self.components.get_mut(&handle) else {
            return Refusal::bare(Reason::Released);
        };
        self.out.in_bridge_call = true;
        let answer = component.call(&mut self.out, method, frame_url, message);
        self.out.in_bridge_call = false;
        answer
    }

    /// Acts on the deadlines that have passed. An early call does no harm.
    pub fn tick(&mut self, now: Now) {
        self.out.now = now;
        for component in self.components.values_mut() {
            component.tick(&mut self.out);
        }
    }

    /// In steady time. `None` while nothing is awaited.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.components.values().filter_map(Component::next_deadline).min()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        for component in self.components.values_mut() {
            component.render(&mut self.out);
        }
        take(&mut self.out.effects)
    }

    pub fn take_lines(&mut self) -> Vec<Line> {
        take(&mut self.out.lines)
    }

    pub fn take_disk_jobs(&mut self) -> Vec<DiskJob> {
        take(&mut self.out.disk_jobs)
    }

    pub fn view(&self, handle: Handle) -> Option<ViewModel> {
        self.components.get(&handle).map(Component::view)
    }

    pub fn trail(&self, handle: Handle) -> Vec<&TrailEntry> {
        self.components.get(&handle).map(|component| component.trail().collect()).unwrap_or_default()
    }

    pub fn start_scripts(&mut self, handle: Handle, src: &str) -> Result<Vec<StartScript>, String> {
        self.components.get_mut(&handle).map_or(Ok(Vec::new()), |component| component.start_scripts(src))
    }

    /// Whether `onLoadIntercept` must stop this navigation of the main frame.
    pub fn blocks_load(&mut self, now: Now, handle: Handle, url: &str) -> bool {
        self.out.now = now;
        self.components.get_mut(&handle).is_some_and(|component| component.blocks_load(&self.out, url))
    }

    /// The rawfiles that may answer a request, best first. `None` lets it out to the network.
    pub fn candidates(&mut self, handle: Handle, request: &FileRequest) -> Option<Vec<String>> {
        self.components.get_mut(&handle)?.candidates(request)
    }

    pub fn reply(&mut self, handle: Handle, request: &FileRequest, file: Option<&FoundFile>) -> Option<Reply> {
        self.components.get_mut(&handle)?.reply(request, file)
    }

    pub fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        for component in self.components.values() {
            component.count_into(&mut stats);
        }
        stats
    }

    fn add(&mut self, options: NativeOptions, files_dir: &str) -> Result<Handle, String> {
        let handle = self.last_handle + 1;
        let component = Component::open(&mut self.out, handle, options, files_dir)?;
        self.last_handle = handle;
        self.components.insert(handle, component);
        Ok(handle)
    }

    fn release(&mut self, handle: Handle) {
        let mut successors = self.file_sharers(handle);
        successors.retain(|successor| self.components[successor].is_attached());
        if let Some(component) = self.components.remove(&handle) {
            component.release(&mut self.out, successors.is_empty());
            self.out.effect(EffectKind::Closed, handle, "");
        }
        if let Some((successor, others)) = successors.split_last() {
            self.assign_file(*successor, others);
        }
    }

    /// The other components with the same `resumeKey` and tasks, as when one page is twice on a stack.
    fn file_sharers(&self, handle: Handle) -> Vec<Handle> {
        let key = self.components.get(&handle).and_then(Component::file_key);
        (self.components.iter())
            .filter(|(other, component)| **other != handle && key.is_some() && component.file_key() == key)
            .map(|(other, _)| *other)
            .collect()
    }

    /// Only the newest of them writes, since that is the one the user last saw.
    fn assign_file(&mut self, owner: Handle, others: &[Handle]) {
        for (handle, component) in &mut self.components {
            if *handle == owner || others.contains(handle) {
                component.set_file_owner(&mut self.out, *handle == owner);
            }
        }
    }
}
