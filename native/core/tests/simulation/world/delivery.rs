//! Carries calls and effects between the world and the authority, and judges each against what the world knows.

use std::collections::HashMap;

use scenerevive_core::host::{Effect, EffectKind, Stats, ViewModel};
use scenerevive_core::log::{Kind, LogEvent, Name};
use scenerevive_core::record::Record;
use scenerevive_core::state::{Cause, Reason, State};
use scenerevive_core::{Authority, DiskWork, Event, Method};
use serde::Deserialize;

use super::{GLANCE_MS, Web, World};
use crate::audit::rank;
use crate::page::{Message, OWN_URL, View};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub reason: Option<Reason>,
    pub page_epoch: u32,
    pub context_epoch: u32,
    pub checkpoint: Option<Replayed>,
}

#[derive(Deserialize)]
pub struct Replayed {
    pub state: String,
}

impl World {
    pub(super) fn deliver(&mut self, message: Message) -> Answer {
        let snapshot = |authority: &Authority| {
            let view = authority.view(message.handle).map(|view| ViewModel { rejected: 0, trail_from: 0, ..view });
            (view, Stats { trail_lines: 0, deadlines: 0, ..authority.stats() })
        };
        let before = snapshot(&self.authority);
        let answer = self.authority.call(self.now, message.handle, message.method, message.url, Ok(&message.text));
        let answer: Answer = serde_json::from_str(&answer).unwrap();
        let web = self.webs.iter_mut().find(|web| web.handle == message.handle);
        let web = web.filter(|web| message.url == OWN_URL && message.task < web.tasks);
        let place = message.place.map(|(epoch, state)| (epoch, rank(state)));
        let is_fresh = web.as_ref().is_some_and(|web| {
            web.current_document == Some(message.document)
                && (place.is_none() || place >= web.places.get(&message.task).copied())
        });
        if let Some(reason) = answer.reason {
            assert_eq!(snapshot(&self.authority), before, "a refusal changed something: {}", message.text);
            assert!(!is_fresh || reason == Reason::NotReady, "refused as {reason}: {}", message.text);
            self.count(&reason.to_string());
        } else {
            let web = web.expect("a foreign message was accepted");
            if message.method == Method::Hello && !is_fresh {
                assert_eq!(
                    web.page.as_ref().map(|page| page.document),
                    Some(message.document),
                    "a retired document came back"
                );
                (web.current_document, web.places) = (Some(message.document), HashMap::new());
            } else {
                assert!(is_fresh, "a stale message was accepted: {}", message.text);
                web.places.extend(place.map(|place| (message.task, place)));
            }
        }
        if is_fresh || answer.reason.is_none() {
            self.sent.push(message);
        }
        self.pump();
        answer
    }

    pub(super) fn send_event(&mut self, web: usize, event: Event) {
        self.authority.handle(self.now, self.webs[web].handle, event);
        self.pump();
    }

    pub(super) fn pump(&mut self) {
        for line in self.authority.take_lines() {
            let event = self.audit.read(&line.text);
            let cause = event.fields.cause.map(|cause| cause.to_string()).unwrap_or_default();
            match event.kind {
                Kind::State(State::Ready) => self.count("commit"),
                Kind::Other(Name::Reload) => self.count("reload"),
                Kind::Other(Name::ReloadHeld) => self.count("reload-held"),
                Kind::Other(Name::Down | Name::GaveUp) => self.count(&cause),
                // The authority may declare a page dead while the world still runs it.
                Kind::Other(Name::PageDied) => {
                    let web = self.web_of(&event);
                    (web.current_document, web.awaits_trim_since) = (None, None);
                }
                Kind::Other(Name::PageRetired) => self.web_of(&event).awaits_trim_since = None,
                Kind::Other(Name::PageOpen) if self.in_background => {
                    self.web_of(&event).awaits_trim_since = Some(self.now.steady)
                }
                _ => {}
            }
        }
        let effects = self.authority.take_effects();
        for job in self.authority.take_disk_jobs() {
            match job.work {
                DiskWork::Write(record) => _ = self.disk.insert(job.key, record.encode()),
                DiskWork::Delete => _ = self.disk.remove(&job.key),
                DiskWork::Read => {
                    let record = self.disk.get(&job.key).map(|file| Record::decode(file).unwrap());
                    self.authority.handle(self.now, job.handle, Event::Stored(record));
                    self.pump();
                }
            }
        }
        effects.into_iter().for_each(|effect| self.run(effect));
    }

    fn web_of(&mut self, event: &LogEvent) -> &mut Web {
        self.webs.iter_mut().find(|web| Some(web.handle) == event.fields.web).unwrap()
    }

    fn run(&mut self, effect: Effect) {
        let Some(index) = self.webs.iter().position(|web| web.handle == effect.handle) else { return };
        let web = &mut self.webs[index];
        let (answers, allowed) =
            (web.is_foreign || web.page.as_ref().is_some_and(|page| !page.is_hung), !web.holds_reload);
        if let Some(incident) = effect.event.as_ref().and_then(|event| event.incident.as_ref()) {
            assert_ne!(incident.cause, Cause::Hidden, "a trim was an incident");
        }
        match effect.kind {
            EffectKind::Load => {
                assert!(!web.has_loaded || (web.hidden_at.is_none() && allowed), "reloaded while hidden or held");
                web.has_loaded = true;
                self.navigate(index, OWN_URL);
            }
            EffectKind::Probe if answers => self.send_event(index, Event::Responding),
            EffectKind::AskReload => self.send_event(index, Event::ReloadAnswer { allowed }),
            EffectKind::RemoveWeb => {
                // The app has allowed this reload already.
                (web.page, web.is_foreign, web.has_loaded) = (None, false, false);
                self.count("recreate");
            }
            EffectKind::AddWeb => {
                self.authority.attach(self.now, effect.handle, OWN_URL).unwrap();
                self.pump();
            }
            EffectKind::Terminate => self.kill_renderer(index),
            EffectKind::Script if effect.text.ends_with("retry()") => {
                let retry = |view: &mut View| view.restart(State::Loading, Cause::Retry);
                self.change_all(index, |view| view.state == State::Failed, retry);
            }
            EffectKind::Script if effect.text.ends_with("trim?.()") => {
                let hidden_ms = self.now.steady - web.hidden_at.expect("trimmed in sight");
                assert!(hidden_ms > GLANCE_MS || self.is_short_of_memory, "a glance cost a restore");
                web.awaits_trim_since = None;
                let trim = |view: &mut View| view.restart(State::Blocked, Cause::Hidden);
                if self.change_all(index, |view| view.state == State::Ready, trim) {
                    self.count("trim");
                }
            }
            EffectKind::Script if effect.text.ends_with("setVisible(true)") => {
                let has_returned = self.change_all(index, View::is_trimmed, View::advance);
                has_returned.then(|| self.count("return-from-trim"));
            }
            _ => {}
        }
    }
}
