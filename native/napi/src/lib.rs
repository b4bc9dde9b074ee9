//! libscenerevive.so: the authority behind NAPI. ../functions.d.ts.in describes each function.
//!
//! Numbers come as `f64` and text as UTF-16, because NAPI's own conversions to `u32` and UTF-8 accept nonsense.
//! No argument is optional, because leaving one out crashes some system builds.

mod copy;
#[cfg(not(target_env = "ohos"))]
pub mod desktop;
mod disk;
#[cfg(target_env = "ohos")]
mod hilog;
mod host;
mod store;

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi_derive_ohos::napi;
use napi_ohos::bindgen_prelude::{FromNapiValue, Unknown, Utf16String};
use napi_ohos::{Error, JsString, Result, ValueType};
use scenerevive_core::host::{FoundFile, Handle};
use scenerevive_core::message::CallError;
use scenerevive_core::state::Reason;
use scenerevive_core::wire::{Refusal, to_json};
use scenerevive_core::{Event, Method};
use serde::de::DeserializeOwned;

use host::with_host;

/// In the order of ArkWeb's `RenderExitReason`.
const EXIT_REASONS: [&str; 4] = ["abnormal", "killed", "crashed", "out-of-memory"];

fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|whole| f64::from(*whole) == number)
}

/// 0 names no component.
fn to_handle(number: f64) -> Handle {
    whole(number).unwrap_or(0)
}

fn app_error(message: String) -> Error {
    Error::from_reason(format!("SceneRevive: {message}"))
}

fn from_json<T: DeserializeOwned>(text: &Utf16String) -> Result<T> {
    serde_json::from_str(&text.to_string()).map_err(|error| app_error(error.to_string()))
}

fn send(handle: f64, event: Event) {
    with_host(|host, now| host.authority.handle(now, to_handle(handle), event));
}

/// A page can pass anything, of any size.
fn read_message(method: Method, message: Unknown) -> std::result::Result<String, CallError> {
    if message.get_type().ok() != Some(ValueType::String) {
        return Err(CallError::new(Reason::NotAString, "pass JSON.stringify(message)"));
    }
    let units = JsString::from_unknown(message).and_then(|text| text.utf16_len()).map_err(|_| Reason::Internal)?;
    if units > method.max_bytes() {
        return Err(CallError::too_large("the message", method.max_bytes()));
    }
    let text = Utf16String::from_unknown(message).map_err(|_| Reason::Internal)?;
    String::from_utf16(&text).map_err(|_| CallError::new(Reason::BadText, "the message holds a lone surrogate"))
}

fn serve(method: Method, handle: f64, frame_url: Unknown, message: Unknown) -> String {
    catch_unwind(AssertUnwindSafe(|| {
        let frame_url = Utf16String::from_unknown(frame_url).map(|url| url.to_string()).unwrap_or_default();
        let message = read_message(method, message);
        let message = message.as_deref().map_err(CallError::clone);
        with_host(|host, now| host.authority.call(now, to_handle(handle), method, &frame_url, message))
    }))
    .unwrap_or_else(|_| Refusal::bare(Reason::Internal))
}

#[napi(catch_unwind)]
pub fn open(options: Utf16String, files_dir: Utf16String) -> Result<Handle> {
    with_host(|host, now| host.authority.open(now, &options.to_string(), &files_dir.to_string())).map_err(app_error)
}

#[napi(catch_unwind)]
pub fn attached(handle: f64, src: Utf16String) -> Result<()> {
    with_host(|host, now| host.authority.attach(now, to_handle(handle), &src.to_string())).map_err(app_error)
}

#[napi(catch_unwind)]
pub fn reuse(handle: f64, src: Utf16String, resume_key: Utf16String) -> Result<Handle> {
    let (src, resume_key) = (src.to_string(), resume_key.to_string());
    with_host(|host, now| host.authority.reuse(now, to_handle(handle), &src, &resume_key)).map_err(app_error)
}

#[napi(catch_unwind)]
pub fn hooked(handle: f64, hook: Utf16String) -> Result<()> {
    let name = hook.to_string();
    send(handle, Event::Hooked(name.parse().map_err(|_| app_error(format!("no hook is named {name:?}")))?));
    Ok(())
}

#[napi(catch_unwind)]
pub fn check_hooks(handle: f64) {
    send(handle, Event::CheckHooks);
}

#[napi(catch_unwind)]
pub fn load_prepared(handle: f64, url: Utf16String, has_headers: bool) {
    send(handle, Event::LoadPrepared { url: url.to_string(), has_headers });
}

#[napi(catch_unwind)]
pub fn page_begin(handle: f64, url: Utf16String) {
    send(handle, Event::PageBegin { url: url.to_string() });
}

#[napi(catch_unwind)]
pub fn page_end(handle: f64) {
    send(handle, Event::PageEnd);
}

#[napi(catch_unwind)]
pub fn current_url(handle: f64, url: Utf16String) {
    send(handle, Event::CurrentUrl(url.to_string()));
}

#[napi(catch_unwind)]
pub fn load_error(handle: f64, url: Utf16String, detail: Utf16String) {
    send(handle, Event::LoadError { url: url.to_string(), detail: detail.to_string() });
}

#[napi(catch_unwind)]
pub fn render_exited(handle: f64, reason: f64) {
    let reason = whole(reason).and_then(|index| EXIT_REASONS.get(index as usize)).unwrap_or(&"unknown");
    send(handle, Event::RenderExited { reason: (*reason).to_owned() });
}

#[napi(catch_unwind)]
pub fn not_responding(handle: f64) {
    send(handle, Event::NotResponding);
}

#[napi(catch_unwind)]
pub fn responding(handle: f64) {
    send(handle, Event::Responding);
}

#[napi(catch_unwind)]
pub fn set_visible(handle: f64, visible: bool) {
    send(handle, Event::Visible(visible));
}

#[napi(catch_unwind)]
pub fn set_foreground(handle: f64, in_foreground: bool) {
    send(handle, Event::Foreground(in_foreground));
}

#[napi(catch_unwind)]
pub fn memory_level(handle: f64, level: f64) {
    send(handle, Event::MemoryLevel(whole(level)));
}

#[napi(catch_unwind)]
pub fn retry(handle: f64) {
    send(handle, Event::Retry);
}

#[napi(catch_unwind)]
pub fn reload_answer(handle: f64, allowed: bool) {
    send(handle, Event::ReloadAnswer { allowed });
}

#[napi(catch_unwind)]
pub fn note(handle: f64, name: Utf16String, detail: Utf16String) {
    send(handle, Event::Note { name: name.to_string(), detail: detail.to_string() });
}

#[napi(catch_unwind)]
pub fn release(handle: f64) {
    send(handle, Event::Release);
}

#[napi(catch_unwind)]
pub fn tick() {
    with_host(|host, now| host.tick(now));
}

#[napi(catch_unwind)]
pub fn hello(handle: f64, frame_url: Unknown, message: Unknown) -> String {
    serve(Method::Hello, handle, frame_url, message)
}

#[napi(catch_unwind)]
pub fn report(handle: f64, frame_url: Unknown, message: Unknown) -> String {
    serve(Method::Report, handle, frame_url, message)
}

#[napi(catch_unwind)]
pub fn checkpoint(handle: f64, frame_url: Unknown, message: Unknown) -> String {
    serve(Method::Checkpoint, handle, frame_url, message)
}

#[napi(catch_unwind)]
pub fn take_effects() -> String {
    with_host(|host, now| to_json(&host.take_effects(now)))
}

#[napi(catch_unwind)]
pub fn view(handle: f64) -> String {
    with_host(|host, _| to_json(&host.authority.view(to_handle(handle))))
}

#[napi(catch_unwind)]
pub fn trail(handle: f64) -> String {
    with_host(|host, _| to_json(&host.authority.trail(to_handle(handle))))
}

#[napi(catch_unwind)]
pub fn start_scripts(handle: f64, src: Utf16String) -> Result<String> {
    let scripts = with_host(|host, _| host.authority.start_scripts(to_handle(handle), &src.to_string()));
    scripts.map(|scripts| to_json(&scripts)).map_err(app_error)
}

#[napi(catch_unwind)]
pub fn blocks_load(handle: f64, url: Utf16String) -> bool {
    with_host(|host, now| host.authority.blocks_load(now, to_handle(handle), &url.to_string()))
}

#[napi(catch_unwind)]
pub fn candidates(handle: f64, request: Utf16String) -> Result<String> {
    let request = from_json(&request)?;
    Ok(with_host(|host, _| to_json(&host.authority.candidates(to_handle(handle), &request))))
}

#[napi(catch_unwind)]
pub fn reply(handle: f64, request: Utf16String, file: Utf16String) -> Result<String> {
    let (request, file) = (from_json(&request)?, from_json::<Option<FoundFile>>(&file)?);
    Ok(with_host(|host, _| to_json(&host.authority.reply(to_handle(handle), &request, file.as_ref()))))
}

#[napi(catch_unwind)]
pub fn copy_range(source: f64, start: f64, length: f64, skipped: f64, folder: Utf16String) -> Result<i32> {
    let source = whole(source).and_then(|fd| i32::try_from(fd).ok());
    let source = source.ok_or_else(|| app_error("copyRange needs a file descriptor".into()))?;
    copy::copy_range(source, start as u64, length as u64, skipped as u64, folder.to_string().as_ref())
        .map_err(|error| app_error(format!("cannot copy a rawfile: {error}")))
}

#[napi(catch_unwind)]
pub fn stats() -> String {
    with_host(|host, _| to_json(&host.stats()))
}
