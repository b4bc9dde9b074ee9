use scenerevive_core::host::EffectKind;
use scenerevive_core::{Event, Method};
use serde_json::{Value, json};

use crate::app::{App, PAGE, TASK};

const GAME: &str = "https://game.example/play";

fn open() -> App {
    let mut app = App::new();
    app.open(json!({ "taskIds": [TASK, "second"], "origins": ["https://shop.example", "https://game.example"] }));
    app.send(Event::PageBegin { url: PAGE.into() });
    app
}

fn hello(app: &mut App, url: &str, id: &str, subframe: bool) -> Value {
    app.call_from(url, Method::Hello, &json!({ "protocol": 1, "documentId": id, "subframe": subframe }).to_string())
}

/// The reason, if the report of a welcomed view is refused.
fn refusal(app: &mut App, url: &str, welcome: &Value, state: &str) -> Value {
    let report = crate::app::with(welcome.clone(), json!({ "state": state }));
    app.call_from(url, Method::Report, &report.to_string())["reason"].clone()
}

#[test]
fn frames_come_and_go_in_one_page_whichever_speaks_first() {
    let mut app = open();
    let frame = hello(&mut app, GAME, "frame", true);
    let main = hello(&mut app, PAGE, "main", false);
    assert_eq!((&frame["taskId"], &main["taskId"], &main["pageEpoch"]), (&json!(TASK), &json!("second"), &json!(1)));
    assert_eq!(refusal(&mut app, PAGE, &frame, "READY"), "foreign-origin");
    assert!(refusal(&mut app, GAME, &frame, "RELEASED").is_null());
    let next = hello(&mut app, PAGE, "next frame", true);
    assert_eq!((&next["taskId"], &next["pageEpoch"], &next["contextEpoch"]), (&json!(TASK), &json!(1), &json!(18)));
    assert!(refusal(&mut app, PAGE, &next, "READY").is_null() && refusal(&mut app, PAGE, &main, "READY").is_null());
    assert_eq!(hello(&mut app, "https://ads.example/", "ad", true)["reason"], "foreign-origin");
    assert!(app.logged("PAGE_RETIRED").is_empty());
}

#[test]
fn a_frame_of_the_next_page_retires_the_last_page() {
    let mut app = open();
    let (old_main, old_frame) = (hello(&mut app, PAGE, "main", false), hello(&mut app, GAME, "frame", true));
    app.send(Event::PageBegin { url: PAGE.into() });
    let frame = hello(&mut app, GAME, "frame 2", true);
    assert_eq!((&frame["pageEpoch"], &hello(&mut app, PAGE, "main 2", false)["pageEpoch"]), (&json!(2), &json!(2)));
    assert_eq!(refusal(&mut app, GAME, &old_frame, "RELEASED"), "stale-page");
    assert_eq!(app.view().rejected, 0);
    assert_eq!(refusal(&mut app, PAGE, &old_main, "READY"), "stale-page");
    assert!(refusal(&mut app, GAME, &frame, "RELEASED").is_null());
    assert_eq!(hello(&mut app, GAME, "frame", true)["reason"], "stale-page");
}

#[test]
fn a_frame_joins_a_page_whose_begin_came_late() {
    let mut app = open();
    hello(&mut app, PAGE, "main", false);
    hello(&mut app, PAGE, "main 2", false);
    app.send(Event::PageBegin { url: PAGE.into() });
    assert_eq!(hello(&mut app, GAME, "frame", true)["pageEpoch"], 2);
}

#[test]
fn a_frame_gets_its_checkpoint_after_a_death() {
    let mut app = open();
    let frame = hello(&mut app, GAME, "frame", true);
    refusal(&mut app, GAME, &frame, "READY");
    app.call_from(GAME, Method::Checkpoint, &json!({ "taskId": TASK, "pageEpoch": 1, "camera": 7 }).to_string());
    app.kill();
    app.send(Event::PageBegin { url: PAGE.into() });
    assert_eq!(hello(&mut app, GAME, "frame 2", true)["checkpoint"]["camera"], 7);
}

#[test]
fn calls_go_to_a_frames_origin_and_its_id_stays_text() {
    let mut app = open();
    hello(&mut app, GAME, "\"]);alert(1)//", true);
    app.effects(EffectKind::Script);
    app.send(Event::Visible(false));
    let script = app.effects(EffectKind::Script).pop().unwrap();
    let argument = script.split_once("})(").unwrap().1.strip_suffix(')').unwrap();
    let message = json!({ "sceneRevive": ["\"]);alert(1)//", "setVisible(false)"] }).to_string();
    assert_eq!(serde_json::from_str::<Value>(argument).unwrap(), json!([[message, "https://game.example"]]));
}
