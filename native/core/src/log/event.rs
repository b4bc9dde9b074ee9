use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use strum::{EnumIter, EnumString};

use super::text;
use crate::state::{Cause, Place, Quality, Reason, State, Step};

/// The events that are not states. docs/reference/log.md describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, EnumString, EnumIter)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Name {
    Boot,
    Open,
    Disabled,
    MissingHook,
    Close,
    Visible,
    Hidden,
    Memory,
    Trim,
    PageOpen,
    PageRetired,
    PageDied,
    PageReleased,
    DropStale,
    Cause,
    Select,
    Leak,
    Uncovered,
    Stuck,
    Reject,
    Suppressed,
    Down,
    ReloadHeld,
    Terminate,
    Recreate,
    Reload,
    Mended,
    NoView,
    GaveUp,
    Retry,
    Healthy,
    Resume,
    CheckpointDropped,
    Unsaved,
    StoreError,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A view moved ahead to this state. READY is the commit.
    State(State),
    Other(Name),
}

impl Kind {
    /// A phone may hide a release build's INFO lines, so a fault and all that is done about it are warnings.
    pub fn is_warning(self) -> bool {
        use Name::*;
        match self {
            Self::State(state) => matches!(state, State::Lost | State::Failed),
            Self::Other(Boot | Open | Close | Visible | Hidden | Memory | Trim | Healthy | Note) => false,
            Self::Other(PageOpen | PageRetired | PageReleased | DropStale | Select) => false,
            Self::Other(_) => true,
        }
    }
}

impl From<State> for Kind {
    fn from(state: State) -> Self {
        Self::State(state)
    }
}

impl From<Name> for Kind {
    fn from(name: Name) -> Self {
        Self::Other(name)
    }
}

impl Display for Kind {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::State(state) => state.fmt(out),
            Self::Other(name) => name.fmt(out),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParseError {
    /// Perhaps an event of a later version.
    UnknownEvent(String),
    BadValue(&'static str),
    /// With `seq`, which comes last, this means a line that was cut short.
    Missing(&'static str),
    Malformed,
}

impl Display for ParseError {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::UnknownEvent(name) => write!(out, "unknown event {name:?}"),
            Self::BadValue(key) => write!(out, "bad value for {key}"),
            Self::Missing(key) => write!(out, "no {key}"),
            Self::Malformed => out.write_str("not TASK EVENT key=value"),
        }
    }
}

impl std::error::Error for ParseError {}

/// A type of value in a line. A text is read by the line's own text type, which may borrow it.
trait Value<'a>: Sized {
    fn write(&self, out: &mut Formatter) -> fmt::Result;
    fn read(text: Cow<'a, str>) -> Option<Self>;
}

impl<'a, Text: LogText<'a>> Value<'a> for Text {
    fn write(&self, out: &mut Formatter) -> fmt::Result {
        text::write(out, self.as_ref())
    }

    fn read(text: Cow<'a, str>) -> Option<Self> {
        Some(text.into())
    }
}

/// How an event holds its texts: as `String`, or as `Cow` for a reader of millions of lines.
pub trait LogText<'a>: AsRef<str> + From<Cow<'a, str>> + Default {}
impl LogText<'_> for String {}
impl<'a> LogText<'a> for Cow<'a, str> {}

macro_rules! plain_values {
    ($($type:ty),*) => {
        $(impl Value<'_> for $type {
            fn write(&self, out: &mut Formatter) -> fmt::Result {
                self.fmt(out)
            }

            #[inline]
            fn read(text: Cow<str>) -> Option<Self> {
                text.parse().ok()
            }
        })*
    };
}

plain_values!(bool, i32, u32, u64, f64, State, Cause, Quality, Reason, Step);

macro_rules! fields {
    ($($(#[$doc:meta])* $key:literal $field:ident: $type:ty,)*) => {
        /// Every key of the log, in the order in which they are written.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Fields<Text = String> {
            $($(#[$doc])* pub $field: Option<$type>,)*
        }

        impl<'a, Text: LogText<'a>> Fields<Text> {
            fn write(&self, out: &mut Formatter) -> fmt::Result {
                $(if let Some(value) = &self.$field {
                    out.write_str(concat!(" ", $key, "="))?;
                    value.write(out)?;
                })*
                Ok(())
            }

            /// Keys of later versions are skipped.
            fn set(&mut self, key: &str, value: Cow<'a, str>) -> Result<(), ParseError> {
                match key {
                    $($key => self.$field = Some(Value::read(value).ok_or(ParseError::BadValue($key))?),)*
                    _ => {}
                }
                Ok(())
            }
        }
    };
}

fields! {
    /// The page epoch.
    "page" page: u32,
    /// The Web component's handle.
    "web" web: u32,
    /// The context epoch.
    "epoch" epoch: u32,
    "callbackEpoch" callback_epoch: u32,
    /// The context epoch at the time of a drop.
    "active" active: u32,
    "selected" selected: Text,
    "restoreMs" restore_ms: f64,
    "rolledBackMs" rolled_back_ms: u64,
    "leakDelta" leak_delta: i32,
    "objects" objects: u32,
    "materials" materials: u32,
    "textures" textures: u32,
    "targets" targets: u32,
    "bytes" bytes: u64,
    "state" state: State,
    "cause" cause: Cause,
    "reason" reason: Reason,
    "quality" quality: Quality,
    "step" step: Step,
    "rebuilt" rebuilt: bool,
    "injected" injected: bool,
    "strikes" strikes: u32,
    /// The system's memory level.
    "level" level: u32,
    /// DROP_STALE: drops, where not 1. SUPPRESSED: lines of the trail that are missing.
    "count" count: u32,
    "rejected" rejected: u32,
    /// `kept`, `lost` or `unchecked`.
    "camera" camera: Text,
    "version" version: Text,
    "name" name: Text,
    "detail" detail: Text,
}

/// One message of the log, without HiLog's prefix. `to_string` writes it and `parse` reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct LogEvent<Text = String> {
    pub task: Text,
    pub kind: Kind,
    pub fields: Fields<Text>,
    /// Counts the process's lines from 1, its BOOT line, with no gaps.
    pub seq: u64,
}

impl<'a, Text: LogText<'a>> LogEvent<Text> {
    #[inline]
    pub fn read(line: &'a str) -> Result<Self, ParseError> {
        let (task, rest) = text::split_at_byte(line, b' ').ok_or(ParseError::Malformed)?;
        let (name, mut rest) = text::split_at_byte(rest, b' ').ok_or(ParseError::Missing("seq"))?;
        let kind = (name.parse().map(Kind::State))
            .or_else(|_| name.parse().map(Kind::Other))
            .map_err(|_| ParseError::UnknownEvent(name.to_owned()))?;
        let mut fields = Fields::default();
        let seq = loop {
            let (key, after_key) = text::split_at_byte(rest, b'=').ok_or(ParseError::Missing("seq"))?;
            if key == "seq" {
                break after_key.trim_ascii_end().parse().map_err(|_| ParseError::BadValue("seq"))?;
            }
            let (value, after_value) = text::read(after_key).ok_or(ParseError::Missing("seq"))?;
            rest = after_value;
            fields.set(key, value)?;
        };
        if let Kind::State(_) = kind {
            fields.page.ok_or(ParseError::Missing("page"))?;
            fields.epoch.ok_or(ParseError::Missing("epoch"))?;
        }
        Ok(Self { task: Cow::from(task).into(), kind, fields, seq })
    }

    /// Where a state line puts its view.
    pub fn place(&self) -> Option<Place> {
        match self.kind {
            Kind::State(state) => Some(Place { epoch: self.fields.epoch?, state }),
            Kind::Other(_) => None,
        }
    }
}

impl Display for LogEvent {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} {}", self.task, self.kind)?;
        self.fields.write(out)?;
        write!(out, " seq={}", self.seq)
    }
}

impl FromStr for LogEvent {
    type Err = ParseError;

    fn from_str(line: &str) -> Result<Self, ParseError> {
        Self::read(line)
    }
}
