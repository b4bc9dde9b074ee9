//! The frames of a page. The app can run a script only in the main frame, which passes its calls on as messages.

use serde_json::json;
use url::Origin;

use super::Component;
use crate::host::EffectKind;
use crate::outbox::Outbox;
use crate::wire::to_json;

/// Takes pairs of a message and the origin that may read it. `window.frames` would leave out shadow trees.
const POST_TO_FRAMES: &str = "((messages) => {\
    const visit = (frame) => {\
        for (const [message, origin] of messages) frame.postMessage(message, origin);\
        for (let index = 0; index < frame.length; index++) visit(frame[index]);\
    };\
    const search = (root) => {\
        for (const element of root.querySelectorAll('*')) {\
            if (element.contentWindow) visit(element.contentWindow);\
            if (element.shadowRoot) search(element.shadowRoot);\
        }\
    };\
    search(document);\
})";

/// The document in one frame.
#[derive(Clone, PartialEq)]
pub struct Frame {
    /// Its `documentId`, or `None` in the short form.
    pub id: Option<String>,
    pub origin: Origin,
    pub is_subframe: bool,
}

impl Component {
    pub(super) fn main_frame(&self) -> Option<&Frame> {
        self.document.as_ref()?.main.as_ref()
    }

    /// Each frame once, however many views it has had.
    pub(super) fn subframes(&self) -> Vec<&Frame> {
        let mut frames = Vec::new();
        for frame in self.views().map(|view| &view.frame).filter(|frame| frame.is_subframe) {
            if !frames.contains(&frame) {
                frames.push(frame);
            }
        }
        frames
    }

    pub(super) fn call_subframes(&self, out: &mut Outbox, call: &str) {
        self.post(out, &self.subframes(), call);
    }

    /// A frame hears nothing while it has no view, so it may be wrong about its visibility either way.
    pub(super) fn greet_subframe(&mut self, out: &mut Outbox, frame: &Frame) {
        self.post(out, &[frame], &format!("setVisible({})", self.clock.is_visible()));
        self.schedule_trim(out);
    }

    /// A frame obeys only a message with its own id, which no foreign frame can know.
    fn post(&self, out: &mut Outbox, frames: &[&Frame], call: &str) {
        let address = |frame: &&Frame| {
            (json!({ "sceneRevive": [frame.id, call] }).to_string(), frame.origin.ascii_serialization())
        };
        let messages: Vec<_> = frames.iter().map(address).collect();
        if !messages.is_empty() {
            out.effect(EffectKind::Script, self.handle, format!("{POST_TO_FRAMES}({})", to_json(&messages)));
        }
    }
}
