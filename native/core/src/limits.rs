//! Every limit and deadline, with its unit and its reason. Deadlines count visible time unless they say otherwise.

pub type Millis = u64;

const KIB: usize = 1024;

/// A `hello` or a report is parsed while both the page and the UI thread wait.
pub const REPORT_MAX_BYTES: usize = 4 * KIB;
pub const CAMERA_MAX_BYTES: usize = 4 * KIB;
pub const STATE_MAX_BYTES: usize = 16 * KIB;
/// The whole data URL.
pub const POSTER_MAX_BYTES: usize = 96 * KIB;
pub const POSTER_PREFIX: &str = "data:image/jpeg;base64,";
pub const CHECKPOINT_MAX_BYTES: usize = REPORT_MAX_BYTES + CAMERA_MAX_BYTES + STATE_MAX_BYTES + POSTER_MAX_BYTES;
/// Arrays and objects inside one another, the message itself included.
pub const NESTING_MAX: usize = 64;
pub const DOCUMENT_ID_MAX_BYTES: usize = 128;
pub const SELECTED_MAX_BYTES: usize = 2 * KIB;
/// In widths or heights of the Web component. A view's `area` beyond these is ignored.
pub const AREA_MAX_SIZE: f64 = 10.0;
pub const AREA_MAX_OFFSET: f64 = 10_000.0;
pub const RESTORE_MAX_MS: f64 = 1e10;

/// A report may skip epochs that never reached the bridge, but not so many that the true ones become stale for long.
pub const EPOCH_MAX_LEAP: u32 = 16;
/// For `firstEpoch` and the short form's baseline: leaves room to count on.
pub const FIRST_EPOCH_MAX: u32 = 1_000_000;

pub const TASKS_MAX: usize = 256;
pub const TASK_ID_MAX_BYTES: usize = 64;
pub const ORIGINS_MAX: usize = 64;
/// Retired `documentId`s that a component remembers. Their page epochs stay stale without being remembered.
pub const RETIRED_DOCUMENTS_MAX: usize = 1024;

/// A longer address is not kept on disk.
pub const ADDRESS_MAX_BYTES: usize = 8 * KIB;
/// Of a film or a sound that must be copied for ArkWeb, while the UI thread waits.
pub const MEDIA_RANGE_MAX_BYTES: u64 = 4 * 1024 * 1024;

pub const TRAIL_MAX_LINES: usize = 200;
/// Two texts of this size fit HiLog's 4095 bytes even if each byte needs a six-byte escape.
pub const LOG_TEXT_MAX_BYTES: usize = 256;
/// Real time: how long suppressed lines may go unmentioned.
pub const SUPPRESSED_REPORT_MS: Millis = 5_000;

/// How long a page may be silent outside READY before it is probed.
pub const SILENCE_MS: Millis = 5_000;
/// A slow phone can block for many seconds on a large scene, and reloading it then would only start that again.
pub const PROBE_TIMEOUT_MS: Millis = 20_000;
/// A view that stays this long in one unsettled state is marked as stuck.
pub const STUCK_MS: Millis = 30_000;
/// READY for this long clears the strikes.
pub const HEALTHY_MS: Millis = 30_000;
pub const STRIKES_TO_LOWER_QUALITY: u32 = 2;
pub const STRIKES_TO_FAIL: u32 = 4;
/// The wait before a reload, for each strike after the first.
pub const RELOAD_BACKOFF_MS: Millis = 500;
/// How often `canReload` is asked while it says no.
pub const RELOAD_ASK_MS: Millis = 1_000;
/// How long the end of a hung render process is awaited.
pub const TERMINATE_WAIT_MS: Millis = 3_000;
/// How long a hung page's Web stays away, so that its render process has ended before the next Web looks for one.
pub const RECREATE_WAIT_MS: Millis = 1_000;
/// How long after coming into sight ArkWeb may start a reload of its own.
pub const OWN_RELOAD_WAIT_MS: Millis = 500;
/// From a load to its `onPageBegin`, which waits for the server. A hung page is noticed sooner.
pub const LOAD_BEGIN_MS: Millis = 30_000;
/// A reloaded page that has not called the bridge this long after loading may have no view, so it is uncovered.
pub const UNCOVER_MS: Millis = 10_000;
/// If it has still not called this long after loading, its outages end without a recovery.
pub const NO_VIEW_MS: Millis = 30_000;

/// Real time. The system may suspend an app 6 s after it has left the foreground, and the page needs the rest of
/// that for its work. A shorter wait would make a glance at another app cost a restore.
pub const TRIM_BACKGROUND_MS: Millis = 4_000;
/// Real time. Behind another screen of a running app there is no hurry, and the user often comes straight back.
pub const TRIM_HIDDEN_MS: Millis = 30_000;

/// Real time: a slow disk holds the first load back no longer than this.
pub const STORE_READ_WAIT_MS: Millis = 2_000;
/// By the wall clock.
pub const CHECKPOINT_EXPIRY_MS: Millis = 24 * 60 * 60 * 1000;
pub const CHECKPOINT_FILES_MAX: usize = 16;
pub const CHECKPOINT_FILE_MAX_BYTES: usize = TASKS_MAX * (CHECKPOINT_MAX_BYTES + 8 * KIB);
