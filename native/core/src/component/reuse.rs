//! A Web that goes on to the next product. That is another component, with its own file, strikes and summary.

use super::Component;
use super::reload::Phase;
use super::web::Web;
use crate::host::{EffectKind, NativeOptions};
use crate::outbox::Outbox;
use crate::site::Site;

/// What the next component takes over.
pub struct Handover {
    web: Web,
    on_screen: bool,
    in_foreground: bool,
    is_web_removed: bool,
}

impl Component {
    /// Finds every reason to refuse, so that a bad `src` leaves this page running. Gives the options and `filesDir`.
    pub fn next_options(&self, src: &str, resume_key: &str) -> Result<(NativeOptions, String), String> {
        let resume_key = Some(resume_key.to_owned()).filter(|key| !key.is_empty());
        let options = NativeOptions { resume_key, ..self.options.clone() };
        super::File::new(&options, &self.files_dir)?;
        let scripts = self.scripts_for(&Site::new(&options)?.with_src(src)?);
        if self.web.scripts.as_ref().is_some_and(|given| *given != scripts) {
            return Err("src is of an origin that this Web has no scripts for: name all in `origins`".into());
        }
        Ok((options, self.files_dir.clone()))
    }

    pub fn hand_over(&self, out: &Outbox) -> Handover {
        Handover {
            web: self.web.for_next_page(self.now(out)),
            on_screen: self.on_screen,
            in_foreground: self.in_foreground,
            is_web_removed: matches!(self.phase, Phase::Recreating { .. }),
        }
    }

    /// Says whether the Web is attached already.
    pub fn take_over(&mut self, out: &mut Outbox, handover: Handover) -> bool {
        self.web = handover.web;
        self.set_visibility(out, handover.on_screen, handover.in_foreground);
        if handover.is_web_removed {
            out.effect(EffectKind::AddWeb, self.handle, "");
        }
        self.web.is_attached
    }
}
