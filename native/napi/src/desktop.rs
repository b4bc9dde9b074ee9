//! What the module needs to run in Node. None of it is built for a device.

use std::env;
use std::fs::File;
use std::io::Write;
use std::process;

use napi_derive_ohos::napi;
use once_cell::sync::Lazy;
use scenerevive_core::limits::Millis;
use scenerevive_core::log::{DOMAIN, TAG};
use scenerevive_core::{Line, Now};
use time::UtcDateTime;

use crate::host::with_host;

/// The file that stands in for HiLog. Without the variable, lines go to the trail only.
static LOG: Lazy<Option<File>> = Lazy::new(|| {
    let path = env::var_os("SCENEREVIVE_HILOG").filter(|path| !path.is_empty())?;
    let file = File::options().create(true).append(true).open(&path);
    file.inspect_err(|error| eprintln!("SceneRevive: cannot log to {}: {error}", path.display())).ok()
});

static PID: Lazy<u32> = Lazy::new(process::id);

/// Writes the line as `hilog` prints it, in UTC, and at once, so that SIGKILL loses nothing.
pub fn write_line(line: &Line, now: Now) {
    let Some(mut file) = LOG.as_ref() else { return };
    let time = UtcDateTime::from_unix_timestamp((now.wall / 1000) as i64).unwrap_or(UtcDateTime::UNIX_EPOCH);
    let (month, day, (hour, minute, second)) = (u8::from(time.month()), time.day(), time.as_hms());
    let (millis, pid, level) = (now.wall % 1000, *PID, if line.is_warning { 'W' } else { 'I' });
    let text = format!(
        "{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millis:03} {pid:5} {pid:5} {level} A{DOMAIN:05x}/{TAG}: {}\n",
        line.text
    );
    // As with HiLog, a line that cannot be written shows as a gap in `seq`.
    _ = file.write_all(text.as_bytes());
}

/// Moves the deadlines' clock ahead, so that a test or a drill need not wait. Call `tick` afterwards.
#[napi(catch_unwind)]
pub fn skip_time(millis: f64) {
    with_host(|host, _| host.skipped += Millis::from(millis as u32));
}

/// The macro's load-time code hands `napi_module_register` a struct on its own stack, which Node reads after that
/// frame is gone. build.rs sends the call here, and Node finds `napi_register_module_v1` by itself.
#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
extern "C" fn __wrap_napi_module_register(_: *mut std::ffi::c_void) {}

/// The same fix for a linker that has no `--wrap`, but binds a library's own symbols first.
#[cfg(target_os = "macos")]
#[unsafe(no_mangle)]
extern "C" fn napi_module_register(_: *mut std::ffi::c_void) {}
