//! The words of the contract, and the rule that orders a view's reports.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use crate::limits::EPOCH_MAX_LEAP;

/// Declares an enum that is spelt the same in JSON, in TypeScript and in the log.
macro_rules! words {
    ($(#[$attribute:meta])* $name:ident { $($body:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, Display, EnumString, EnumIter)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        $(#[$attribute])*
        pub enum $name { $($body)* }
    };
}

words! {
    /// Within a context epoch a view only moves down this list, and may skip.
    #[serde(rename_all = "UPPERCASE")]
    #[strum(serialize_all = "UPPERCASE")]
    State { Loading, Lost, Quiesced, Blocked, Restoring, Replaying, Ready, Failed, Released }
}

words! {
    /// Best first.
    #[serde(rename_all = "lowercase")]
    #[strum(serialize_all = "lowercase")]
    Quality { Full, Reduced, Webgl2, Canvas2d, Poster }
}

words! {
    /// The step that ended an incident.
    #[serde(rename_all = "kebab-case")]
    #[strum(serialize_all = "kebab-case")]
    Step { FreshCanvas, InPlace, Rebuild, Fallback, Reload }
}

words! {
    /// Why a view is not READY.
    #[serde(rename_all = "kebab-case")]
    #[strum(serialize_all = "kebab-case")]
    Cause {
        ContextLost,
        DeviceLost,
        Evicted,
        NoContext,
        ContextBudget,
        Hidden,
        WebglUnavailable,
        NeverRestored,
        UncoveredContext,
        PoorerContext,
        SoftwareRenderer,
        LedgerDoubt,
        BuildError,
        DrawError,
        AssetChanged,
        AssetUnavailable,
        RepeatedLoss,
        Retry,
        Remount,
        RenderExited,
        Hung,
        CrashLoop,
        LoadError,
        AppKilled,
    }
}

words! {
    /// Why a bridge call was refused.
    #[serde(rename_all = "kebab-case")]
    #[strum(serialize_all = "kebab-case")]
    Reason {
        Released,
        ForeignOrigin,
        ForeignTask,
        NotAString,
        BadText,
        TooLarge,
        TooDeep,
        BadJson,
        BadField,
        BadProtocol,
        NoHello,
        StalePage,
        UnknownPage,
        StaleEpoch,
        StaleState,
        EpochAhead,
        NotReady,
        Internal,
    }
}

impl Cause {
    /// The view waits by choice, for as long as it takes.
    pub fn is_parked(self) -> bool {
        matches!(self, Self::ContextBudget | Self::Hidden)
    }

    /// No fault has brought it about.
    pub fn is_intended(self) -> bool {
        self.is_parked() || matches!(self, Self::Retry | Self::Remount)
    }

    /// Its `detail` names the resource at fault.
    pub fn names_resource(self) -> bool {
        use Cause::*;
        matches!(self, LedgerDoubt | PoorerContext | UncoveredContext | AssetChanged | AssetUnavailable)
    }

    /// FAILED with this cause means that only a new document can help.
    pub fn needs_reload(self) -> bool {
        matches!(self, Self::NeverRestored | Self::UncoveredContext)
    }

    /// The authority counts a death of the page for this cause.
    pub fn is_death(self) -> bool {
        matches!(self, Self::RenderExited | Self::Hung | Self::AppKilled) || self.needs_reload()
    }
}

impl State {
    /// Nothing more is expected of a view in this state.
    pub fn is_settled(self, cause: Option<Cause>) -> bool {
        self >= Self::Ready || (self == Self::Blocked && cause.is_some_and(Cause::is_parked))
    }
}

/// Where a view stands in its document. Places compare by epoch, then by state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub epoch: u32,
    pub state: State,
}

/// How a reported place relates to the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ahead,
    /// Commits nothing. The authority never logs a state line for it.
    Same,
    StaleState,
    StaleEpoch,
    TooFarAhead,
}

impl Place {
    /// The ordering rule, for the authority and for whoever audits its log.
    pub fn order(self, next: Place) -> Order {
        if next.epoch < self.epoch {
            Order::StaleEpoch
        } else if next.epoch - self.epoch > EPOCH_MAX_LEAP {
            Order::TooFarAhead
        } else if next > self {
            Order::Ahead
        } else if next == self {
            Order::Same
        } else {
            Order::StaleState
        }
    }
}
