//! A load of the page with the user's actions, and what the rounds know of its picture.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use scenerevive_core::state::State;
use serde_json::json;

use super::follower::Follower;
use super::page::{Mode, Page, Shot};
use super::picture::Picture;
use super::{Options, Stop};

/// How long a picture must stand still: after a load, after a change, and when it is not the expected one.
const STILL_AFTER_LOAD: Duration = Duration::from_secs(1);
const STILL_AFTER_CHANGE: Duration = Duration::from_millis(200);
const STILL_IF_UNEXPECTED: Duration = Duration::from_secs(3);
/// A page may need `--act` to show its view at all.
const CANVAS_WAIT: Duration = Duration::from_millis(1500);
/// A page may draw empty frames while its model is on the way.
const BLANK_WAIT: Duration = Duration::from_secs(15);
/// A share of the view's width, and milliseconds.
const DRAG: (f64, u32) = (0.06, 100);

/// Loads the page, acts as its user, and waits for its picture. One like `known` ends the wait at once.
pub fn open(
    page: &mut Page,
    log: &mut Follower,
    options: &Options,
    (url, mode): (&str, Mode),
    known: Option<&Picture>,
) -> Result<Shot, Stop> {
    let from = log.mark()?;
    page.load(url, mode)?;
    if let Some(source) = &options.act {
        let deadline = Instant::now() + CANVAS_WAIT;
        while page.locate()?.is_none() && Instant::now() < deadline {
            log.mark()?;
        }
        if page.locate()?.is_some() {
            page.rest(STILL_AFTER_CHANGE, |_| false)?;
        }
        page.act(source)?;
    }
    if mode != Mode::Disabled {
        log.expect(from, "READY after the page was loaded", |event| event.kind == State::Ready.into())?;
    }
    let deadline = Instant::now() + BLANK_WAIT;
    while Instant::now() < deadline {
        let shot = page.rest(STILL_AFTER_LOAD, |picture| known.is_some_and(|known| shows(picture, known)))?;
        if !shot.picture.is_blank() {
            return Ok(shot);
        }
    }
    Err(anyhow!("the page's largest `{}` is missing or blank. Name the view's with --canvas.", options.canvas).into())
}

/// A poster of the right picture is not that picture.
fn shows(picture: &Picture, expected: &Picture) -> bool {
    picture.is_same(expected) && picture.covering_images <= expected.covering_images
}

/// What changes the picture of a healthy page.
#[derive(Clone, Copy, PartialEq)]
enum Stimulus {
    Vary,
    Drag,
}

/// An audited visit. It goes on through the deaths of its page.
pub struct Visit {
    pub task: String,
    pub has_camera: bool,
    /// The picture stands still only while the clock is held.
    pub is_animated: bool,
    /// False once a document has started without the drill, as after the app's death.
    pub is_audited: bool,
    pub current: Picture,
    opening: Picture,
    follows_vary: bool,
    follows_drag: bool,
    seed: i64,
    drags: u32,
}

impl Visit {
    pub fn begin(page: &mut Page, shot: Shot, seed: i32) -> Result<Self, Stop> {
        let view = page.status()?.view.and_then(|view| Some((view.task_id?, view.has_camera)));
        let (task, has_camera) = view.ok_or_else(|| {
            anyhow!("the page's largest canvas has no SceneRevive view. Name the view's with --canvas.")
        })?;
        let mut visit = Self {
            task,
            has_camera,
            is_animated: shot.is_moving,
            is_audited: true,
            current: shot.picture.clone(),
            opening: shot.picture,
            follows_vary: false,
            follows_drag: false,
            seed: i64::from(seed) * 100_003,
            drags: 0,
        };
        if visit.is_animated && visit.look(page, &[])?.is_moving {
            return Err(anyhow!("the picture moves even with the clock held, so no two can be compared").into());
        }
        visit.follows_drag = visit.apply(page, Stimulus::Drag)?;
        visit.follows_vary = visit.apply(page, Stimulus::Vary)?;
        Ok(visit)
    }

    /// The picture that the next fault must not change.
    pub fn before_fault(&mut self, page: &mut Page) -> Result<Picture, Stop> {
        let last = self.current.clone();
        Ok(self.look(page, &[&last])?.picture)
    }

    /// Says what is wrong with the picture now.
    pub fn compare(&mut self, page: &mut Page, before: &Picture, has_died: bool) -> Result<Option<String>, Stop> {
        let opening = self.opening.clone();
        let expected = match has_died {
            true if self.is_animated => vec![],
            // With no camera in its checkpoint, a page comes back as its user first saw it.
            true if !self.has_camera => vec![before, &opening],
            _ => vec![before],
        };
        let after = self.look(page, &expected)?.picture;
        Ok(if after.covering_images > before.covering_images {
            Some("a poster or another image still covers the view".into())
        } else if after.is_blank() {
            Some("the view is blank".into())
        } else if expected.is_empty() || expected.iter().any(|expected| after.is_same(expected)) {
            None
        } else {
            Some(format!("{:.2}% of the pixels changed", after.difference(before) * 100.0))
        })
    }

    /// Moves the view, and says whether its picture followed. `None` if nothing is known to move it.
    pub fn is_live(&mut self, page: &mut Page) -> Result<Option<bool>, Stop> {
        let stimulus = match (self.follows_vary && self.is_audited, self.follows_drag) {
            (true, _) => Stimulus::Vary,
            (_, true) => Stimulus::Drag,
            _ => return Ok(None),
        };
        // One move may happen to show the same picture.
        Ok(Some(self.apply(page, stimulus)? || self.apply(page, stimulus)?))
    }

    fn apply(&mut self, page: &mut Page, stimulus: Stimulus) -> Result<bool, Stop> {
        let last = self.current.clone();
        if stimulus == Stimulus::Vary {
            self.seed += 1;
            page.probe::<()>("vary", json!([self.seed]))?;
        } else {
            self.drags += 1;
            page.drag(if self.drags.is_multiple_of(2) { -DRAG.0 } else { DRAG.0 }, DRAG.1)?;
        }
        Ok(!self.look(page, &[])?.picture.is_same(&last))
    }

    /// Waits for the view to rest: briefly if it shows an `expected` picture, and with more patience if not.
    fn look(&mut self, page: &mut Page, expected: &[&Picture]) -> Result<Shot, Stop> {
        if self.is_audited {
            if self.is_animated {
                page.probe::<()>("holdClock", json!([]))?;
            }
            page.probe::<()>("settle", json!([]))?;
        }
        let still = if expected.is_empty() { STILL_AFTER_CHANGE } else { STILL_IF_UNEXPECTED };
        let shot = page.rest(still, |picture| expected.iter().any(|expected| shows(picture, expected)))?;
        self.current = shot.picture.clone();
        Ok(shot)
    }
}
