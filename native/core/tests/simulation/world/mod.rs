//! An app with a few Web components, a disk, and a bridge that delays, doubles and reorders.

mod delivery;

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use scenerevive_core::host::{Cover, Hook, Stats, ViewModel};
use scenerevive_core::state::{Cause, State};
use scenerevive_core::{Authority, Event, Method, Now};

use crate::audit::Audit;
use crate::page::{FOREIGN_URL, Message, OWN_URL, Page, View};

/// How often each kind of thing happened, to show that the schedules reach it.
pub type Counts = BTreeMap<String, u64>;

/// The soonest that the system suspends an app in the background.
const SUSPENDED_AFTER_MS: u64 = 6_000;
const GLANCE_MS: u64 = 3_000;

#[derive(Default)]
struct Web {
    handle: u32,
    user: &'static str,
    tasks: usize,
    is_off_screen: bool,
    /// Since when it has been out of sight, and since when its document has waited in the background for a trim.
    hidden_at: Option<u64>,
    awaits_trim_since: Option<u64>,
    holds_reload: bool,
    has_loaded: bool,
    is_foreign: bool,
    page: Option<Page>,
    /// The document that said hello last and has not been seen to die, and the furthest place of each view.
    current_document: Option<u32>,
    places: HashMap<usize, (u32, u8)>,
}

pub struct World {
    rng: Rng,
    now: Now,
    authority: Authority,
    audit: Audit,
    in_background: bool,
    /// The memory level that is being told says that memory is short.
    is_short_of_memory: bool,
    webs: Vec<Web>,
    disk: HashMap<String, Vec<u8>>,
    delayed: Vec<Message>,
    sent: Vec<Message>,
    documents: u32,
    counts: Counts,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut world = Self {
            rng: Rng::with_seed(seed),
            now: Now::default(),
            authority: Authority::new(Now::default()),
            audit: Audit::default(),
            in_background: false,
            is_short_of_memory: false,
            webs: Vec::new(),
            disk: HashMap::new(),
            delayed: Vec::new(),
            sent: Vec::new(),
            documents: 0,
            counts: Counts::new(),
        };
        for web in 0..world.rng.usize(1..=3) {
            world.webs.push(Web::default());
            world.open_at_random(web);
        }
        world
    }

    pub fn step(&mut self) {
        let web = self.rng.usize(..self.webs.len());
        let task = self.rng.usize(..self.webs[web].tasks);
        match self.rng.u8(..106) {
            0..42 => self.work(web, task, true),
            42..49 => self.change(web, task, |view| view.restart(State::Lost, Cause::ContextLost)),
            49..51 => self.change(web, task, |view| view.drops += 1),
            51..53 => self.change(web, task, |view| view.restart(State::Failed, Cause::NeverRestored)),
            53 => self.change(web, task, |view| view.restart(State::Failed, Cause::BuildError)),
            54..60 if !self.delayed.is_empty() => {
                let message = self.delayed.swap_remove(self.rng.usize(..self.delayed.len()));
                self.deliver(message);
            }
            60..72 if !self.sent.is_empty() => self.resend(web),
            72..80 => {
                let span = self.rng.choice([100, 2_000, 8_000, 40_000]).unwrap();
                self.wait(span);
            }
            80..84 => self.show(web, self.webs[web].is_off_screen),
            84..86 => self.webs[web].holds_reload ^= true,
            86..88 => self.kill_renderer(web),
            88..90 => (0..self.webs.len()).for_each(|web| self.kill_renderer(web)),
            90..92 => {
                self.webs[web].page.iter_mut().for_each(|page| page.is_hung = true);
                self.send_event(web, Event::NotResponding);
            }
            92 => self.send_event(web, Event::Retry),
            93 => self.navigate(web, OWN_URL),
            94 => self.navigate(web, FOREIGN_URL),
            95 => self.kill_app(),
            96..98 => {
                self.send_event(web, Event::Release);
                self.open_at_random(web);
            }
            98..101 => self.set_foreground(self.in_background),
            101..104 => {
                let level = self.rng.u32(..9);
                self.is_short_of_memory = matches!(level, 1 | 2 | 5 | 6);
                (0..self.webs.len()).for_each(|web| self.send_event(web, Event::MemoryLevel(Some(level))));
                self.is_short_of_memory = false;
            }
            _ => self.wait(10),
        }
    }

    /// The faults stop. Every page must settle, and be READY after at most one Retry.
    pub fn stop_faults(&mut self) {
        while let Some(message) = self.delayed.pop() {
            self.deliver(message);
        }
        self.set_foreground(true);
        for web in 0..self.webs.len() {
            self.webs[web].holds_reload = false;
            self.show(web, true);
            if self.webs[web].is_foreign {
                self.navigate(web, OWN_URL);
            }
            self.send_event(web, Event::NotResponding);
        }
        self.run_until_idle();
        for web in 0..self.webs.len() {
            assert!(matches!(self.view(web).state, State::Ready | State::Failed), "unsettled: {:?}", self.view(web));
            self.send_event(web, Event::Retry);
        }
        self.run_until_idle();
        for web in 0..self.webs.len() {
            let view = self.view(web);
            assert_eq!((view.state, view.cover, view.strikes), (State::Ready, Cover::None, 0), "{view:?}");
        }
    }

    pub fn release_all(mut self) -> Counts {
        for web in 0..self.webs.len() {
            self.send_event(web, Event::Release);
        }
        assert_eq!(self.authority.stats(), Stats::default());
        assert_eq!(self.authority.next_deadline(), None);
        assert!(self.disk.is_empty() && self.audit.open_pages.is_empty());
        self.counts
    }

    fn run_until_idle(&mut self) {
        for _ in 0..200 {
            let busy = self.webs.iter().enumerate().find_map(|(index, web)| {
                Some((index, (0..web.tasks).find(|task| web.page.as_ref().is_some_and(|page| page.is_busy(*task)))?))
            });
            match (busy, self.authority.next_deadline()) {
                (Some((web, task)), _) => self.work(web, task, false),
                (None, Some(deadline)) => self.wait(deadline.saturating_sub(self.now.steady)),
                (None, None) => return,
            }
        }
        panic!("never became idle");
    }

    fn open_at_random(&mut self, web: usize) {
        let (user, tasks) = (self.rng.choice(["", "ann", "bo"]).unwrap(), self.rng.usize(1..=2));
        self.open(web, user, tasks);
    }

    fn open(&mut self, web: usize, user: &'static str, tasks: usize) {
        let ids: Vec<_> = (0..tasks).map(|task| format!("t{task}")).collect();
        let key = if user.is_empty() { String::new() } else { format!(r#","resumeKey":"{user}""#) };
        let options = format!(r#"{{"taskIds":{ids:?},"terminateHung":{}{key}}}"#, self.rng.bool());
        let handle = self.authority.open(self.now, &options, "files").unwrap();
        self.webs[web] = Web { handle, user, tasks, ..Web::default() };
        if self.in_background {
            self.tell_visibility(web, Event::Foreground(false));
        }
        if self.rng.bool() {
            self.send_event(web, Event::Hooked(Hook::RecreateWeb));
        }
        self.authority.attach(self.now, handle, OWN_URL).unwrap();
        self.pump();
    }

    fn kill_app(&mut self) {
        (self.authority, self.audit) = (Authority::new(self.now), Audit::default());
        (self.delayed, self.sent) = (Vec::new(), Vec::new());
        self.webs.iter_mut().for_each(|web| web.handle = 0);
        for web in 0..self.webs.len() {
            self.open(web, self.webs[web].user, self.webs[web].tasks);
        }
    }

    fn kill_renderer(&mut self, web: usize) {
        (self.webs[web].page, self.webs[web].current_document) = (None, None);
        self.send_event(web, Event::RenderExited { reason: "crashed".into() });
    }

    fn navigate(&mut self, index: usize, url: &'static str) {
        self.documents += 1;
        let (document, scene) = (self.documents, u8::from(self.rng.u8(..8) == 0));
        let web = &mut self.webs[index];
        web.is_foreign = url == FOREIGN_URL;
        web.current_document = web.current_document.filter(|_| !web.is_foreign);
        let views = vec![None; web.tasks];
        web.page = (!web.is_foreign).then_some(Page {
            handle: web.handle,
            document,
            scene,
            page_epoch: 0,
            views,
            is_hung: false,
        });
        self.send_event(index, Event::PageBegin { url: url.into() });
        self.send_event(index, Event::PageEnd);
    }

    fn show(&mut self, web: usize, visible: bool) {
        self.webs[web].is_off_screen = !visible;
        self.tell_visibility(web, Event::Visible(visible));
    }

    fn set_foreground(&mut self, in_foreground: bool) {
        self.in_background = !in_foreground;
        for web in 0..self.webs.len() {
            let awaits_trim = !in_foreground && self.webs[web].current_document.is_some();
            self.webs[web].awaits_trim_since = awaits_trim.then_some(self.now.steady);
            self.tell_visibility(web, Event::Foreground(in_foreground));
        }
    }

    fn tell_visibility(&mut self, index: usize, event: Event) {
        let web = &mut self.webs[index];
        web.hidden_at = (web.is_off_screen || self.in_background).then(|| web.hidden_at.unwrap_or(self.now.steady));
        self.send_event(index, event);
    }

    /// Changes each view of the page that `applies` to, and says whether there was one.
    fn change_all(&mut self, web: usize, applies: fn(&View) -> bool, change: fn(&mut View)) -> bool {
        let views = self.webs[web].page.iter().flat_map(|page| page.views.iter().enumerate());
        let tasks: Vec<_> = views.filter_map(|(task, view)| view.filter(applies).map(|_| task)).collect();
        tasks.iter().for_each(|task| self.change(web, *task, change));
        !tasks.is_empty()
    }

    fn wait(&mut self, span: u64) {
        let end = self.now.steady + span;
        while let Some(deadline) = self.authority.next_deadline().filter(|deadline| *deadline <= end) {
            self.now.steady = self.now.steady.max(deadline);
            self.authority.tick(self.now);
            self.pump();
        }
        self.now.steady = end;
        let mut waits = self.webs.iter().filter_map(|web| web.awaits_trim_since);
        assert!(waits.all(|since| end - since < SUSPENDED_AFTER_MS), "suspended without a trim");
    }

    /// The view's next step: hello, the next state, or a checkpoint.
    fn work(&mut self, web: usize, task: usize, may_delay: bool) {
        let user = self.webs[web].user;
        let Some(page) = self.webs[web].page.as_mut().filter(|page| !page.is_hung) else { return };
        let message = match &mut page.views[task] {
            None => {
                let hello = page.hello(task);
                let answer = self.deliver(hello);
                let page = self.webs[web].page.as_mut().unwrap();
                if answer.reason.is_none() {
                    page.page_epoch = answer.page_epoch;
                }
                page.views[task] =
                    Some(View { epoch: answer.context_epoch, state: State::Loading, cause: None, drops: 0 });
                if let Some(replayed) = answer.checkpoint {
                    assert_eq!(replayed.state, page.owner(task, user), "another's checkpoint");
                    self.count("checkpoint-replayed");
                }
                return;
            }
            Some(view) if view.is_trimmed() => return,
            Some(view) if view.state < State::Ready => {
                view.advance();
                page.report(task).unwrap()
            }
            Some(_) => page.checkpoint(task, user),
        };
        self.send(message, may_delay);
    }

    fn change(&mut self, web: usize, task: usize, change: impl FnOnce(&mut View)) {
        let Some(page) = self.webs[web].page.as_mut().filter(|page| !page.is_hung) else { return };
        page.views[task].as_mut().map(change);
        if let Some(report) = page.report(task) {
            self.send(report, true);
        }
    }

    fn send(&mut self, message: Message, may_delay: bool) {
        if may_delay && self.rng.u8(..6) == 0 {
            self.delayed.push(message);
        } else {
            self.deliver(message);
        }
    }

    /// An earlier message again: as it was, from a foreign frame, for a foreign task, or to another component.
    fn resend(&mut self, web: usize) {
        let mut message = self.sent[self.rng.usize(..self.sent.len())].clone();
        match self.rng.u8(..6) {
            0 => (message.url, message.text) = (FOREIGN_URL, message.text.replace(r#"ntId":""#, r#"ntId":"ad"#)),
            1 => (message.task, message.text) = (9, message.text.replacen(r#":"t"#, r#":"other"#, 1)),
            2 if message.method != Method::Hello => message.handle = self.webs[web].handle,
            _ => {}
        }
        self.deliver(message);
    }

    fn view(&self, web: usize) -> ViewModel {
        self.authority.view(self.webs[web].handle).unwrap()
    }

    fn count(&mut self, what: &str) {
        *self.counts.entry(what.to_owned()).or_default() += 1;
    }
}
