use scenerevive_core::Event;
use scenerevive_core::host::EffectKind::{AddWeb, Load, Probe, RemoveWeb, Script};
use scenerevive_core::host::{Cover, Hook};
use serde_json::json;

use crate::app::{App, PAGE};

const ROUTE: &str = "https://shop.example/room#/sofa";

fn hang(app: &mut App) {
    app.answers_probes = false;
    app.send(Event::NotResponding);
    app.wait(20_000);
}

#[test]
fn a_first_load_that_never_begins_ends_in_retry() {
    let mut app = App::new();
    app.open(json!({}));
    app.send(Event::PageBegin { url: "about:blank".into() });
    app.send(Event::PageEnd);
    app.send(Event::LoadError { url: PAGE.into(), detail: "ERR_ABORTED".into() });
    app.wait(29_999);
    assert_eq!(app.view().cover, Cover::None);
    app.wait(1);
    assert_eq!(
        app.logged("GAVE_UP"),
        [r#"GAVE_UP web=1 cause=load-error detail="the load did not begin within 30 s""#]
    );
}

#[test]
fn a_page_of_the_apps_own_in_its_place_is_left_alone() {
    let mut app = App::new();
    app.open(json!({}));
    app.send(Event::PageBegin { url: "resource://rawfile/offline.html".into() });
    app.wait(60_000);
    assert_eq!(app.view().cover, Cover::None);
}

#[test]
fn headers_reach_a_living_page_on_a_hash_route() {
    let mut app = App::ready(json!({}));
    app.send(Event::Hooked(Hook::PrepareLoad));
    app.send(Event::CurrentUrl(ROUTE.into()));
    app.report_with(18, "FAILED", json!({ "cause": "never-restored" }));
    app.answers_probes = false;
    app.send(Event::LoadPrepared { url: ROUTE.into(), has_headers: true });
    assert!(app.effects(Probe)[0].starts_with("history.replaceState") && app.effects(Load).is_empty());
    app.send(Event::CurrentUrl("https://shop.example/room?scenerevive-reload".into()));
    app.send(Event::Responding);
    assert_eq!(app.effects(Load), [ROUTE]);
}

#[test]
fn the_next_product_on_a_hash_route_is_a_new_document() {
    let mut app = App::ready(json!({}));
    app.handle = app.authority.reuse(app.now, app.handle, ROUTE, "").unwrap();
    app.send(Event::CurrentUrl(PAGE.into()));
    assert_eq!(app.effects(Load), [ROUTE], "the Web was not known to show a page");

    app.send(Event::PageBegin { url: ROUTE.into() });
    app.handle = app.authority.reuse(app.now, app.handle, "https://shop.example/room#/lamp", "").unwrap();
    app.send(Event::Responding);
    let script = r#"history.replaceState(null,'',"https://shop.example/room#/lamp");location.reload()"#;
    assert!(app.effects(Script).pop().unwrap().contains(script) && app.effects(Load).is_empty());
}

#[test]
fn an_error_that_leaves_the_fragment_out_is_still_of_that_route() {
    for (error, next) in [("HTTP 503", "location.reload()"), ("HTTP 404", PAGE)] {
        let mut app = App::ready(json!({}));
        app.send(Event::CurrentUrl(ROUTE.into()));
        app.kill();
        app.send(Event::LoadError { url: PAGE.into(), detail: error.into() });
        app.send(Event::PageBegin { url: ROUTE.into() });
        assert_eq!((app.view().cover, app.effects(Load)), (Cover::Failed, vec![ROUTE.into()]));
        app.send(Event::Retry);
        assert_eq!([app.effects(Script), app.effects(Load)].concat(), [next]);
    }
}

#[test]
fn an_error_of_the_last_product_does_not_stop_the_next() {
    const LAMP: &str = "https://shop.example/lamp";
    let mut app = App::new();
    app.open(json!({}));
    app.send(Event::Hooked(Hook::PrepareLoad));
    app.handle = app.authority.reuse(app.now, app.handle, LAMP, "").unwrap();
    app.send(Event::LoadError { url: PAGE.into(), detail: "HTTP 503".into() });
    app.send(Event::LoadPrepared { url: LAMP.into(), has_headers: false });
    assert_eq!((app.view().cover, app.effects(Load)), (Cover::None, vec![PAGE.into(), LAMP.into()]));
}

#[test]
fn a_process_that_stays_hung_ends_in_retry_and_retry_gets_a_new_web() {
    let mut app = App::ready(json!({}));
    app.send(Event::Hooked(Hook::RecreateWeb));
    hang(&mut app);
    app.wait(1_000);
    app.authority.attach(app.now, app.handle, PAGE).unwrap();
    app.wait(30_000);
    assert_eq!((app.view().cover, app.effects(RemoveWeb).len(), app.effects(Load).len()), (Cover::Failed, 1, 1));
    app.send(Event::Retry);
    assert_eq!(app.effects(RemoveWeb).len(), 1);
}

#[test]
fn a_web_that_is_away_comes_back_for_the_next_product() {
    let mut app = App::ready(json!({}));
    app.send(Event::Hooked(Hook::RecreateWeb));
    hang(&mut app);
    app.handle = app.authority.reuse(app.now, app.handle, ROUTE, "").unwrap();
    app.send(Event::Visible(true));
    assert_eq!((app.effects(AddWeb).len(), app.effects(Load).len()), (1, 0));
}

#[test]
fn a_page_that_wakes_after_it_was_told_to_end_counts_once() {
    let mut app = App::ready(json!({ "terminateHung": true }));
    hang(&mut app);
    app.send(Event::Responding);
    app.kill();
    assert_eq!((app.effects(Load).len(), app.view().strikes), (1, 1));
}

#[test]
fn without_the_hook_arkwebs_own_reload_goes_first_and_resumes_the_page() {
    let mut app = App::ready(json!({}));
    app.send(Event::Visible(false));
    app.send(Event::RenderExited { reason: "abnormal".into() });
    app.send(Event::Visible(true));
    app.wait(100);
    app.send(Event::PageBegin { url: PAGE.into() });
    assert_eq!(app.hello()["resumed"], true);
    app.wait(1_000);
    assert!(app.effects(Load).is_empty());
}

#[test]
fn hooks_that_are_called_by_hand_are_named_when_their_lack_shows() {
    let mut app = App::new();
    app.open(json!({ "watch": true, "rawfileDir": "shop" }));
    app.send(Event::LoadError { url: PAGE.into(), detail: "ERR_NAME_NOT_RESOLVED".into() });
    app.send(Event::PageEnd);
    app.send(Event::PageEnd);
    let missing = ["javaScriptOnDocumentStart", "onInterceptRequest", "onPageBegin"];
    assert_eq!(app.logged("MISSING_HOOK"), missing.map(|name| format!("MISSING_HOOK web=1 name={name}")));
}
