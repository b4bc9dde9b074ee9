use scenerevive_core::host::{Cover, EffectKind};
use scenerevive_core::record::{Record, file_key, files_to_evict};
use scenerevive_core::{Event, Method};
use serde_json::{Value, json};

use crate::app::{App, PAGE, POSTER, TASK};

const DAY: u64 = 86_400_000;
/// Files like this are on devices, so it must stay readable as it is.
const FORMAT_1: &[u8] = include_bytes!("format-1.checkpoint");

fn ann() -> Value {
    json!({ "resumeKey": "ann/chair" })
}

#[test]
fn nothing_reaches_disk_without_a_resume_key() {
    assert!(App::ready(json!({})).disk.is_empty());
}

#[test]
fn a_checkpoint_outlives_the_app() {
    let mut app = App::ready(ann());
    app.report(20, "LOST");
    app.restart(ann());
    assert_eq!((app.view().cover, app.effects(EffectKind::Poster)), (Cover::Recovering, vec![POSTER.to_owned()]));
    let welcome = app.hello();
    assert_eq!((&welcome["contextEpoch"], &welcome["checkpoint"]["camera"]), (&json!(21), &json!([1, 2, 3])));
    assert!(!String::from_utf8_lossy(app.disk.values().next().unwrap()).contains("ann"));
}

#[test]
fn a_file_of_format_1_is_read() {
    let mut app = App::new();
    app.disk.insert(file_key("ann/chair", &[TASK.into()]), FORMAT_1.to_vec());
    app.open(ann());
    let welcome = app.hello_with(json!({ "sceneKey": "room" }));
    let checkpoint =
        json!({ "camera": { "yaw": 32 }, "selected": "椅子", "timeMs": 1.5, "state": [true], "poster": POSTER });
    assert_eq!((&welcome["contextEpoch"], &welcome["quality"]), (&json!(19), &json!("reduced")));
    assert_eq!(welcome["checkpoint"], checkpoint);
}

#[test]
fn a_file_of_format_1_with_an_address_is_read() {
    let mut app = App::new();
    app.disk.insert(file_key("ann/chair", &[TASK.into()]), include_bytes!("format-1-address.checkpoint").to_vec());
    app.open(ann());
    assert_eq!(app.effects(EffectKind::Load), ["https://shop.example/sofa/7#fabric"]);
    assert_eq!(json!(app.view().poster_area), json!({ "x": 0.0, "y": 0.25, "width": 1.0, "height": 0.5 }));
}

#[test]
fn the_address_outlives_the_app_within_its_origins() {
    let long = format!("https://shop.example/#{}", "a".repeat(9_000));
    for (reached, loaded) in [
        ("https://shop.example/sofa/7?size=3", "https://shop.example/sofa/7?size=3"),
        ("https://shop.example/room#/sofa", "https://shop.example/room#/sofa"),
        ("https://pay.example/confirm", PAGE),
        (&long, PAGE),
    ] {
        let mut app = App::ready(ann());
        app.send(Event::CurrentUrl(reached.into()));
        for _death in 0..2 {
            app.restart(ann());
            assert_eq!(app.effects(EffectKind::Load), [loaded]);
        }
    }
}

#[test]
fn an_address_that_the_server_refuses_is_no_dead_end() {
    const SOFA: &str = "https://shop.example/sofa/7";
    for (error, speaks, next) in [
        ("HTTP 404", false, PAGE),
        ("HTTP 403", false, PAGE),
        ("HTTP 503", false, SOFA),
        ("ERR_INTERNET_DISCONNECTED", false, SOFA),
        // Some hosts serve a single-page app's routes as their 404 page.
        ("HTTP 404", true, SOFA),
    ] {
        for restarts in [false, true] {
            let mut app = App::ready(ann());
            app.send(Event::CurrentUrl(SOFA.into()));
            app.restart(ann());
            app.send(Event::LoadError { url: SOFA.into(), detail: error.into() });
            app.send(Event::PageBegin { url: SOFA.into() });
            if speaks {
                app.hello();
            }
            match (restarts, speaks) {
                (true, _) => app.restart(ann()),
                (false, true) => app.kill(),
                (false, false) => app.send(Event::Retry),
            }
            app.wait(1_000);
            assert_eq!(app.effects(EffectKind::Load).last().unwrap(), next, "{error} {speaks} {restarts}");
        }
    }
}

#[test]
fn a_kept_address_yields_to_another_src_and_to_other_origins() {
    let origins = json!({ "resumeKey": "ann/chair", "origins": ["https://shop.example", "https://old.example"] });
    let mut app = App::ready(origins);
    app.send(Event::CurrentUrl("https://old.example/sofa".into()));
    app.restart(ann());
    assert_eq!(app.effects(EffectKind::Load), [PAGE]);

    app.hello();
    app.send(Event::CurrentUrl("https://shop.example/sofa".into()));
    app.src = "https://shop.example/lamp";
    app.restart(ann());
    assert_eq!(app.effects(EffectKind::Load), [app.src]);
}

#[test]
fn any_damage_to_a_file_is_noticed() {
    for at in 0..FORMAT_1.len() {
        let mut damaged = FORMAT_1.to_vec();
        damaged[at] ^= 1;
        assert!(Record::decode(&damaged).is_err() && Record::decode(&FORMAT_1[..at]).is_err(), "byte {at}");
    }
    assert_eq!(Record::decode(b"scenerevive-checkpoint 2 more fields\n").unwrap_err(), "unknown format 2");
}

#[test]
fn a_checkpoint_goes_to_no_other_user_scene_or_origin() {
    let mut app = App::ready(ann());
    let file = app.disk.values().next().unwrap().clone();
    app.disk.insert(file_key("bo/chair", &[TASK.into()]), file);
    app.restart(json!({ "resumeKey": "bo/chair" }));
    assert_eq!((app.hello().get("checkpoint"), app.effects(EffectKind::Poster).len()), (None, 0));

    app.restart(ann());
    let welcome = app.hello_with(json!({ "sceneKey": "sofa" }));
    assert_eq!((welcome.get("checkpoint"), &welcome["resumed"]), (None, &json!(false)));
    assert_eq!(app.authority.stats().checkpoint_bytes, 0);

    let mut app = App::ready(json!({ "origins": ["https://shop.example", "https://partner.example"] }));
    app.kill();
    let hello = json!({ "protocol": 1, "documentId": "x" }).to_string();
    let welcome = app.call_from("https://partner.example/", Method::Hello, &hello);
    assert_eq!((&welcome["accepted"], welcome.get("checkpoint")), (&json!(true), None));

    let mut app = App::ready(ann());
    app.restart(json!({ "resumeKey": "ann/chair", "origins": ["https://partner.example"] }));
    assert!(app.effects(EffectKind::Poster).is_empty());
}

#[test]
fn a_checkpoint_expires_after_a_day() {
    for (age, resumed) in [(DAY, true), (DAY + 1, false)] {
        let mut app = App::ready(ann());
        app.wait(age);
        app.restart(ann());
        assert_eq!(app.hello()["resumed"], resumed);
    }
}

#[test]
fn the_newest_sixteen_files_are_kept() {
    let now = 10 * DAY;
    let mut files: Vec<_> = (0..18).map(|age| (age, now - age)).collect();
    files.extend([(100, now - 2 * DAY), (101, now + 3 * DAY)]);
    files.reverse();
    assert_eq!(files_to_evict(files, now), [16, 17, 100, 101]);
}

#[test]
fn a_scene_that_kills_the_app_is_not_loaded_a_fifth_time() {
    let mut app = App::ready(ann());
    for loads in [1, 1, 1, 0, 0] {
        app.restart(ann());
        assert_eq!(app.effects(EffectKind::Load).len(), loads);
    }
    assert_eq!((app.view().cover, app.effects(EffectKind::Poster)), (Cover::Failed, vec![POSTER.to_owned()]));
    app.send(Event::Retry);
    assert_eq!(app.effects(EffectKind::Load), [PAGE]);
}

#[test]
fn a_death_in_the_background_earns_no_strike() {
    let mut app = App::ready(ann());
    app.send(Event::Visible(false));
    app.restart(ann());
    assert_eq!((app.hello()["resumed"].clone(), app.view().strikes), (json!(true), 0));
}

#[test]
fn one_page_twice_on_a_stack_is_no_death_and_keeps_its_file() {
    let mut app = App::ready(ann());
    app.open(ann());
    assert_eq!((app.hello()["resumed"].clone(), app.view().strikes), (json!(false), 0));
    app.send(Event::Release);
    app.restart(ann());
    assert_eq!(app.hello()["checkpoint"]["selected"], "chair_07");
}

#[test]
fn a_disk_that_never_answers_does_not_keep_the_page_shut() {
    let mut app = App::new();
    app.handle = app.authority.open(app.now, r#"{"taskIds":["a"],"resumeKey":"k"}"#, "files").unwrap();
    app.authority.attach(app.now, app.handle, PAGE).unwrap();
    app.authority.take_disk_jobs();
    app.wait(2_000);
    app.send(Event::Stored(None));
    assert_eq!((app.effects(EffectKind::Load).len(), app.logged("STORE_ERROR").len()), (1, 1));
}
