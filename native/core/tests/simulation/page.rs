//! A well-behaved page runtime. The world delays, doubles and reorders its messages.

use scenerevive_core::Method;
use scenerevive_core::state::{Cause, State};

pub const OWN_URL: &str = "https://shop.example/";
pub const FOREIGN_URL: &str = "https://ads.example/";

#[derive(Clone)]
pub struct Message {
    pub handle: u32,
    pub method: Method,
    pub url: &'static str,
    pub text: String,
    pub document: u32,
    pub task: usize,
    /// The context epoch and state of a report.
    pub place: Option<(u32, State)>,
}

#[derive(Clone, Copy)]
pub struct View {
    pub epoch: u32,
    pub state: State,
    pub cause: Option<Cause>,
    pub drops: u32,
}

pub struct Page {
    pub handle: u32,
    pub document: u32,
    pub scene: u8,
    pub page_epoch: u32,
    /// `None` until the view has said hello.
    pub views: Vec<Option<View>>,
    pub is_hung: bool,
}

impl Page {
    fn message(&self, method: Method, task: usize, fields: String) -> Message {
        let text = format!(r#"{{"taskId":"t{task}",{fields}}}"#);
        Message { handle: self.handle, method, url: OWN_URL, text, document: self.document, task, place: None }
    }

    pub fn hello(&self, task: usize) -> Message {
        let (document, scene) = (self.document, self.scene);
        self.message(Method::Hello, task, format!(r#""protocol":1,"documentId":"{document}","sceneKey":"{scene}""#))
    }

    pub fn checkpoint(&self, task: usize, user: &str) -> Message {
        let fields = format!(r#""pageEpoch":{},"state":"{}""#, self.page_epoch, self.owner(task, user));
        self.message(Method::Checkpoint, task, fields)
    }

    /// Marks a checkpoint with who may have it back.
    pub fn owner(&self, task: usize, user: &str) -> String {
        format!("{user}/{}/{task}", self.scene)
    }

    pub fn report(&self, task: usize) -> Option<Message> {
        let View { epoch, state, cause, drops } = self.views[task]?;
        let cause = cause.map(|cause| format!(r#","cause":"{cause}""#)).unwrap_or_default();
        let page = self.page_epoch;
        let fields =
            format!(r#""pageEpoch":{page},"contextEpoch":{epoch},"state":"{state}","lateDrops":{drops}{cause}"#);
        Some(Message { place: Some((epoch, state)), ..self.message(Method::Report, task, fields) })
    }

    pub fn is_busy(&self, task: usize) -> bool {
        !self.is_hung && self.views[task].is_none_or(|view| view.state < State::Ready && !view.is_trimmed())
    }
}

impl View {
    pub fn is_trimmed(&self) -> bool {
        self.cause == Some(Cause::Hidden)
    }

    pub fn advance(&mut self) {
        self.cause = None;
        self.state = match self.state {
            State::Lost => State::Quiesced,
            State::Quiesced | State::Blocked => State::Restoring,
            State::Restoring => State::Replaying,
            _ => State::Ready,
        };
    }

    pub fn restart(&mut self, state: State, cause: Cause) {
        *self = Self { epoch: self.epoch + 1, state, cause: Some(cause), drops: self.drops };
    }
}
