//! Generates the TypeScript and ArkTS declarations, and fails when the committed ones have drifted.
//! `UPDATE_TYPES=1 cargo test -p scenerevive-core --lib` writes them.

use std::{env, fmt::Display, fs, path::Path};

use serde::Serialize;
use strum::IntoEnumIterator;
use ts_rs::{Config, TS};

use crate::host::*;
use crate::limits::{CAMERA_MAX_BYTES, HEALTHY_MS, POSTER_MAX_BYTES, POSTER_PREFIX, REPORT_MAX_BYTES, STATE_MAX_BYTES};
use crate::state::*;
use crate::wire::*;

const HEADER: &str = "// Generated from native/core by `npm run types`. Do not edit.\n\n";

/// ArkTS allows no object literal types, so each struct becomes an interface.
fn declare<T: TS>() -> String {
    let config = Config::new().with_large_int("number");
    let (name, body) = (T::ident(&config), T::inline(&config));
    let docs = T::docs().unwrap_or_default();
    let Some(fields) = body.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
        return format!("{docs}export type {name} = {body};\n\n");
    };
    let mut lines = String::new();
    for line in fields.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with('/') {
            lines += &format!("  {line}\n");
        } else if line.starts_with('*') {
            lines += &format!("   {line}\n");
        } else {
            for field in line.split_terminator(',') {
                lines += &format!("  {};\n", field.trim());
            }
        }
    }
    format!("{docs}export interface {name} {{\n{lines}}}\n\n")
}

macro_rules! declare {
    ($($name:ty),*) => { [$(declare::<$name>()),*].concat() };
}

/// The values of an enum that a rule picks, in the enum's order.
fn list<T: TS + Serialize + IntoEnumIterator + Copy>(docs: &str, name: &str, rule: fn(T) -> bool) -> String {
    let values: Vec<String> = T::iter().filter(|value| rule(*value)).map(|value| to_json(&value)).collect();
    let item = T::ident(&Config::new());
    format!("/** {docs} */\nexport const {name}: readonly {item}[] = [{}];\n", values.join(", "))
}

fn number(docs: &str, name: &str, value: impl Display) -> String {
    format!("/** {docs} */\nexport const {name} = {value};\n")
}

fn check(path: &str, body: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    let wanted = format!("{HEADER}{body}");
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    let found = fs::read_to_string(&path).unwrap();
    assert!(found.lines().eq(wanted.lines()), "{} has drifted: run `npm run types`", path.display());
}

#[test]
fn the_pages_types_are_current() {
    let types = declare!(
        State,
        Quality,
        Step,
        Cause,
        Reason,
        Resources,
        Area,
        Content,
        Checkpoint,
        Hello,
        Report,
        CheckpointCall,
        Welcome,
        Acceptance,
        Refusal
    );
    // Base64 takes four characters for three bytes.
    let jpeg_max_bytes = (POSTER_MAX_BYTES - POSTER_PREFIX.len()) / 4 * 3;
    let rules = [
        list::<State>("In order. Within a context epoch a view never moves back.", "STATES", |_| true),
        list("After FAILED with one of these, the app loads the page again.", "RELOAD_CAUSES", Cause::needs_reload),
        list("The causes that count as a death of the page.", "DEATH_CAUSES", Cause::is_death),
        number("What `hello` must name.", "PROTOCOL", PROTOCOL),
        number("A `hello` or a report, as UTF-8.", "REPORT_MAX_BYTES", REPORT_MAX_BYTES),
        number("A checkpoint's `camera`, as UTF-8.", "CAMERA_MAX_BYTES", CAMERA_MAX_BYTES),
        number("A checkpoint's `state`, as UTF-8.", "STATE_MAX_BYTES", STATE_MAX_BYTES),
        number("A poster's whole data URL.", "POSTER_MAX_BYTES", POSTER_MAX_BYTES),
        number("The largest JPEG whose data URL fits POSTER_MAX_BYTES.", "POSTER_JPEG_MAX_BYTES", jpeg_max_bytes),
        number("READY for this long clears a page's strikes in the app.", "HEALTHY_MS", HEALTHY_MS),
    ];
    check(
        "web/src/generated/wire.ts",
        &format!(
            "{types}export type HelloAnswer = Welcome | Refusal;\n\
             export type Answer = Acceptance | Refusal;\n\n{}",
            rules.concat()
        ),
    );
}

#[test]
fn the_native_modules_types_are_current() {
    let types = declare!(
        State,
        Quality,
        Step,
        Cause,
        Resources,
        Area,
        NativeOptions,
        Hook,
        StartScript,
        Cover,
        ViewModel,
        TrailEntry,
        Outcome,
        Incident,
        Summary,
        ReviveEventKind,
        ReviveEvent,
        EffectKind,
        Effect,
        FileRequest,
        FoundFile,
        Body,
        Header,
        Reply,
        Stats
    );
    let functions = include_str!("../../napi/functions.d.ts.in");
    check("library/src/main/types/libscenerevive/Index.d.ts", &format!("{types}{functions}"));
}
