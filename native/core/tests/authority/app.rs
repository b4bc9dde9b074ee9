//! An app with one Web component, a clock that jumps, and a disk in memory.

use std::collections::HashMap;

use scenerevive_core::host::{Effect, EffectKind, Handle, ViewModel};
use scenerevive_core::record::Record;
use scenerevive_core::wire::to_json;
use scenerevive_core::{Authority, DiskWork, Event, Method, Now};
use serde_json::{Value, json};

pub const PAGE: &str = "https://shop.example/room";
pub const TASK: &str = "GL-0814";
pub const POSTER: &str = "data:image/jpeg;base64,/9j/4A==";

pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

pub struct App {
    pub authority: Authority,
    pub now: Now,
    pub handle: Handle,
    pub src: &'static str,
    pub page: u64,
    pub disk: HashMap<String, Vec<u8>>,
    pub answers_probes: bool,
    pub allows_reload: bool,
    lines: Vec<String>,
    effects: Vec<Effect>,
    documents: u32,
}

impl App {
    pub fn new() -> Self {
        let now = Now { steady: 0, wall: 1_800_000_000_000 };
        Self {
            authority: Authority::new(now),
            now,
            handle: 0,
            src: PAGE,
            page: 0,
            disk: HashMap::new(),
            answers_probes: true,
            allows_reload: true,
            lines: Vec::new(),
            effects: Vec::new(),
            documents: 0,
        }
    }

    /// A page that is READY at epoch 17 and has a checkpoint, with nothing in the log yet.
    pub fn ready(options: Value) -> Self {
        let mut app = Self::new();
        app.open(options);
        app.hello();
        app.report(17, "READY");
        app.checkpoint(json!({ "camera": [1, 2, 3], "selected": "chair_07", "poster": POSTER }));
        app.lines();
        app.effects.clear();
        app
    }

    pub fn open(&mut self, options: Value) {
        let options = with(json!({ "taskIds": [TASK], "firstEpoch": 17 }), options);
        self.handle = self.authority.open(self.now, &options.to_string(), "files").unwrap();
        self.authority.attach(self.now, self.handle, self.src).unwrap();
        self.pump();
    }

    /// The app dies and starts again.
    pub fn restart(&mut self, options: Value) {
        self.authority = Authority::new(self.now);
        self.lines.clear();
        self.effects.clear();
        self.open(options);
    }

    pub fn send(&mut self, event: Event) {
        self.authority.handle(self.now, self.handle, event);
        self.pump();
    }

    pub fn kill(&mut self) {
        self.send(Event::RenderExited { reason: "crashed".into() });
    }

    pub fn call_from(&mut self, url: &str, method: Method, message: &str) -> Value {
        let answer = self.authority.call(self.now, self.handle, method, url, Ok(message));
        self.pump();
        serde_json::from_str(&answer).unwrap()
    }

    pub fn call(&mut self, method: Method, message: Value) -> Value {
        self.call_from(PAGE, method, &message.to_string())
    }

    /// From a new document.
    pub fn hello(&mut self) -> Value {
        self.documents += 1;
        self.hello_with(json!({}))
    }

    pub fn hello_with(&mut self, more: Value) -> Value {
        let hello = json!({ "protocol": 1, "taskId": TASK, "documentId": format!("d{}", self.documents) });
        let answer = self.call(Method::Hello, with(hello, more));
        self.page = answer["pageEpoch"].as_u64().unwrap();
        answer
    }

    pub fn report(&mut self, epoch: u32, state: &str) -> Value {
        self.report_with(epoch, state, json!({}))
    }

    pub fn report_with(&mut self, epoch: u32, state: &str, more: Value) -> Value {
        let report = json!({ "taskId": TASK, "pageEpoch": self.page, "contextEpoch": epoch, "state": state });
        self.call(Method::Report, with(report, more))
    }

    pub fn checkpoint(&mut self, more: Value) -> Value {
        self.call(Method::Checkpoint, with(json!({ "taskId": TASK, "pageEpoch": self.page }), more))
    }

    pub fn wait(&mut self, span: u64) {
        let end = self.now.steady + span;
        while let Some(deadline) = self.authority.next_deadline().filter(|deadline| *deadline <= end) {
            self.now.steady = self.now.steady.max(deadline);
            self.authority.tick(self.now);
            self.pump();
        }
        self.now = Now { steady: end, wall: self.now.wall + span };
    }

    pub fn view(&self) -> ViewModel {
        self.authority.view(self.handle).unwrap()
    }

    /// The lines since the last look, whole.
    pub fn whole_lines(&mut self) -> Vec<String> {
        std::mem::take(&mut self.lines)
    }

    /// The lines since the last look, without their task and `seq`.
    pub fn lines(&mut self) -> Vec<String> {
        let middle = |line: &String| line.split_once(' ').unwrap().1.rsplit_once(" seq=").unwrap().0.to_owned();
        self.whole_lines().iter().map(middle).collect()
    }

    pub fn logged(&mut self, start: &str) -> Vec<String> {
        self.lines().into_iter().filter(|line| line.starts_with(start)).collect()
    }

    /// The texts of the effects of one kind since the last look at that kind.
    pub fn effects(&mut self, kind: EffectKind) -> Vec<String> {
        self.effects.extract_if(.., |effect| effect.kind == kind).map(|effect| effect.text).collect()
    }

    /// What `onEvent` has got of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let events = self.effects.iter().map(|effect| serde_json::from_str::<Value>(&to_json(&effect.event)).unwrap());
        events.map(|event| event[kind].clone()).filter(|record| !record.is_null()).collect()
    }

    fn pump(&mut self) {
        let mut replies = Vec::new();
        self.lines.extend(self.authority.take_lines().into_iter().map(|line| line.text));
        for job in self.authority.take_disk_jobs() {
            match job.work {
                DiskWork::Write(record) => _ = self.disk.insert(job.key, record.encode()),
                DiskWork::Delete => _ = self.disk.remove(&job.key),
                DiskWork::Read => {
                    let record = self.disk.get(&job.key).map(|file| Record::decode(file).unwrap());
                    replies.push((job.handle, Event::Stored(record)));
                }
            }
        }
        for effect in self.authority.take_effects() {
            match effect.kind {
                EffectKind::Probe if self.answers_probes => replies.push((effect.handle, Event::Responding)),
                EffectKind::AskReload => {
                    replies.push((effect.handle, Event::ReloadAnswer { allowed: self.allows_reload }))
                }
                _ => {}
            }
            self.effects.push(effect);
        }
        for (handle, event) in replies {
            self.authority.handle(self.now, handle, event);
            self.pump();
        }
    }
}
