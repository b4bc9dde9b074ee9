use scenerevive_core::Event;
use scenerevive_core::host::Cover;
use scenerevive_core::host::EffectKind::{Load, Poster, Probe, Render, Script, Terminate};
use scenerevive_core::state::{Cause, State};
use serde_json::json;

use crate::app::{App, PAGE, POSTER, TASK};

const HOUR: u64 = 3_600_000;

#[test]
fn a_dead_page_is_covered_reloaded_and_resumed() {
    let mut app = App::ready(json!({}));
    app.kill();
    assert_eq!((app.effects(Poster), app.effects(Load)), (vec![POSTER.to_owned()], vec![PAGE.to_owned()]));
    let welcome = app.hello();
    assert_eq!((&welcome["contextEpoch"], &welcome["resumed"]), (&json!(18), &json!(true)));
    assert_eq!(welcome["checkpoint"], json!({ "camera": [1, 2, 3], "selected": "chair_07", "poster": POSTER }));
    app.report(18, "REPLAYING");
    assert_eq!((app.view().cover, app.view().cause), (Cover::Recovering, Some(Cause::RenderExited)));
    assert!(app.effects(Poster).is_empty());
    app.report_with(18, "READY", json!({ "cameraKept": true }));
    assert_eq!((app.view().cover, app.effects(Poster)), (Cover::None, vec![String::new()]));
    assert_eq!(
        app.lines()[..6],
        [
            "PAGE_DIED page=1 web=1 cause=render-exited",
            "DOWN web=1 cause=render-exited strikes=1 detail=crashed",
            "RELOAD web=1 cause=render-exited quality=full",
            "PAGE_OPEN page=2 web=1",
            "REPLAYING page=2 epoch=18",
            "RESUME page=2 epoch=18 quality=full camera=kept",
        ]
    );
}

#[test]
fn a_camera_is_kept_only_on_the_word_of_the_page_that_drew_it() {
    for (said, logged) in [(json!(false), "lost"), (json!(null), "unchecked")] {
        let mut app = App::ready(json!({}));
        app.kill();
        app.hello();
        app.report_with(18, "READY", json!({ "cameraKept": said }));
        app.report_with(19, "READY", json!({ "cameraKept": true }));
        assert_eq!(app.logged("RESUME"), [format!("RESUME page=2 epoch=18 quality=full camera={logged}")]);
    }
}

#[test]
fn a_state_that_cannot_be_saved_is_logged_once_and_the_last_good_one_resumes() {
    let mut app = App::ready(json!({}));
    let content = json!({ "objects": 3, "textures": 1, "vertices": 72 });
    app.checkpoint(json!({ "state": "good" }));
    for why in ["state is large", "state is larger"] {
        app.checkpoint(json!({ "camera": [4], "content": content, "unsaved": why }));
    }
    assert_eq!(app.logged("UNSAVED"), ["UNSAVED page=1 detail=\"state is large\""]);
    app.kill();
    let resumed = &app.hello()["checkpoint"];
    assert_eq!((&resumed["state"], &resumed["camera"], &resumed["content"]), (&json!("good"), &json!([4]), &content));
}

#[test]
fn an_idle_view_costs_nothing() {
    let mut app = App::ready(json!({}));
    app.report(17, "READY");
    assert_eq!((app.authority.next_deadline(), app.effects(Render).len()), (None, 0));
    app.report_with(18, "BLOCKED", json!({ "cause": "context-budget" }));
    assert_eq!(app.authority.next_deadline(), None);
}

#[test]
fn a_page_that_keeps_dying_is_lowered_and_then_fails() {
    let mut app = App::ready(json!({}));
    for quality in ["full", "reduced", "reduced"] {
        app.kill();
        app.wait(1_000);
        assert_eq!(app.hello()["quality"], quality);
    }
    app.kill();
    app.wait(HOUR);
    assert_eq!(app.effects(Load).len(), 3);
    assert_eq!((app.view().cover, app.view().cause), (Cover::Failed, Some(Cause::CrashLoop)));
    assert_eq!(app.effects(Poster), [POSTER]);

    app.send(Event::Retry);
    assert_eq!(app.effects(Load).len(), 1);
    assert_eq!(app.hello()["checkpoint"]["selected"], "chair_07");
    app.report(18, "READY");
    app.wait(29_999);
    assert_eq!(app.view().strikes, 2);
    app.wait(1);
    assert_eq!((app.view().strikes, app.authority.next_deadline()), (0, None));
}

#[test]
fn of_two_pages_in_one_process_the_hidden_one_waits_and_earns_no_strike() {
    let mut app = App::ready(json!({}));
    let hidden = app.handle;
    app.send(Event::Visible(false));
    assert_eq!(app.effects(Script), ["window.sceneRecovery?.setVisible(false)"]);
    app.open(json!({}));
    app.effects(Load);
    let visible = app.handle;
    for handle in [hidden, visible] {
        app.handle = handle;
        app.kill();
    }
    app.wait(HOUR);
    assert_eq!(app.logged("RELOAD"), ["RELOAD web=2 cause=render-exited quality=full"]);
    app.handle = hidden;
    app.send(Event::Visible(true));
    assert_eq!(app.logged("RELOAD"), ["RELOAD web=1 cause=render-exited quality=full"]);
    assert_eq!(app.view().strikes, 0);
}

#[test]
fn the_app_can_hold_a_reload_back() {
    let mut app = App::ready(json!({}));
    app.allows_reload = false;
    app.kill();
    app.wait(60_000);
    assert_eq!((app.view().cover, app.effects(Load).len(), app.logged("RELOAD").len()), (Cover::Held, 0, 1));
    app.allows_reload = true;
    app.wait(1_000);
    app.send(Event::ReloadAnswer { allowed: true });
    assert_eq!(app.effects(Load).len(), 1);
}

#[test]
fn a_silent_page_is_probed_and_reloaded_in_visible_time() {
    let mut app = App::ready(json!({}));
    app.answers_probes = false;
    app.report(18, "RESTORING");
    app.wait(4_999);
    assert!(app.effects(Probe).is_empty());
    app.wait(10_001);
    assert_eq!(app.effects(Probe).len(), 1);
    app.send(Event::Visible(false));
    app.wait(HOUR);
    app.send(Event::Visible(true));
    app.wait(9_999);
    assert!(app.effects(Load).is_empty());
    app.wait(1);
    assert_eq!((app.effects(Load).len(), app.effects(Terminate).len()), (1, 0));
    assert_eq!(app.logged("PAGE_DIED"), ["PAGE_DIED page=1 web=1 cause=hung"]);
}

#[test]
fn a_hung_process_is_ended_only_by_the_apps_choice_and_counts_once() {
    let mut app = App::ready(json!({ "terminateHung": true }));
    app.answers_probes = false;
    app.send(Event::NotResponding);
    app.wait(20_000);
    assert_eq!((app.effects(Terminate).len(), app.effects(Load).len()), (1, 0));
    app.kill();
    assert_eq!((app.effects(Load).len(), app.view().strikes), (1, 1));
}

#[test]
fn a_page_that_answers_is_never_reloaded_but_is_shown_as_stuck() {
    let mut app = App::ready(json!({}));
    app.report_with(18, "BLOCKED", json!({ "cause": "no-context" }));
    app.wait(HOUR);
    assert!(app.view().stuck && app.effects(Load).is_empty());
    assert_eq!(app.logged("STUCK"), ["STUCK page=1 epoch=18 state=BLOCKED cause=no-context"]);
}

#[test]
fn without_webgl_the_page_is_covered_and_left_alone() {
    let mut app = App::ready(json!({}));
    app.report_with(18, "FAILED", json!({ "cause": "webgl-unavailable" }));
    app.wait(HOUR);
    assert_eq!((app.view().cover, app.view().cause), (Cover::Failed, Some(Cause::WebglUnavailable)));
    app.send(Event::Retry);
    assert_eq!((app.effects(Script), app.effects(Load).len()), (vec!["window.sceneRecovery?.retry()".to_owned()], 0));
}

#[test]
fn one_failed_view_does_not_cover_the_others() {
    let mut app = App::ready(json!({ "taskIds": [TASK, "second"] }));
    app.hello_with(json!({ "taskId": "second" }));
    app.report_with(17, "FAILED", json!({ "taskId": "second", "cause": "build-error" }));
    assert_eq!(app.view().cover, Cover::None);
}

#[test]
fn a_context_that_stays_lost_gets_a_reload_unless_it_recovers_first() {
    let mut app = App::ready(json!({}));
    app.allows_reload = false;
    app.report_with(18, "FAILED", json!({ "cause": "never-restored" }));
    assert_eq!(app.view().cover, Cover::None);
    app.report(19, "READY");
    app.allows_reload = true;
    app.wait(5_000);
    assert!(app.effects(Load).is_empty());
    app.report_with(20, "FAILED", json!({ "cause": "uncovered-context" }));
    app.wait(500);
    assert_eq!(app.effects(Load).len(), 1);
}

#[test]
fn a_watched_page_is_said_to_have_lost_its_camera() {
    let mut app = App::ready(json!({ "watch": true }));
    app.checkpoint(json!({ "poster": POSTER }));
    app.kill();
    app.hello();
    assert!(app.logged("RESUME")[0].contains("camera=lost detail=\"a watched page"));
}

#[test]
fn a_failed_reload_keeps_the_checkpoint_for_retry() {
    let mut app = App::ready(json!({}));
    app.kill();
    app.send(Event::LoadError { url: PAGE.into(), detail: "ERR_INTERNET_DISCONNECTED".into() });
    app.send(Event::PageBegin { url: PAGE.into() });
    app.send(Event::PageEnd);
    app.wait(HOUR);
    assert_eq!(
        (app.view().state, app.view().cause, app.effects(Load).len()),
        (State::Failed, Some(Cause::LoadError), 1)
    );
    app.send(Event::Retry);
    assert_eq!(app.effects(Load).len(), 1);
    assert_eq!(app.hello()["checkpoint"]["poster"], POSTER);
}

#[test]
fn the_cover_never_traps_the_user() {
    let mut app = App::ready(json!({}));
    app.kill();
    app.send(Event::PageEnd);
    app.wait(10_000);
    assert_eq!(app.view().cover, Cover::None, "a page with no view");

    let mut app = App::ready(json!({}));
    app.kill();
    app.send(Event::PageBegin { url: "https://login.example/".into() });
    assert_eq!(app.view().cover, Cover::None, "a sign-in page");
    assert_eq!(app.hello()["checkpoint"]["poster"], POSTER);

    let mut app = App::ready(json!({}));
    app.kill();
    app.hello();
    app.wait(30_000);
    assert_eq!(app.view().cover, Cover::Failed, "a view that never draws");
    app.send(Event::Retry);
    assert_eq!(app.effects(Load).len(), 2);
}

#[test]
fn a_reload_returns_to_the_last_page_of_the_apps_own() {
    let mut app = App::ready(json!({}));
    app.send(Event::PageBegin { url: "https://shop.example/sofa?size=3".into() });
    app.send(Event::PageBegin { url: "https://pay.example/confirm".into() });
    assert_eq!(app.report(18, "LOST")["reason"], "stale-page");
    app.kill();
    assert_eq!(app.effects(Load), ["https://shop.example/sofa?size=3"]);
}

#[test]
fn a_single_page_app_comes_back_on_its_route() {
    let route = "https://shop.example/#/sofa";
    let mut app = App::ready(json!({}));
    app.send(Event::CurrentUrl(route.into()));
    app.report_with(18, "FAILED", json!({ "cause": "never-restored" }));
    assert_eq!((app.effects(Script), app.effects(Load).len()), (vec!["location.reload()".to_owned()], 0));
    app.hello();
    app.kill();
    app.wait(500);
    assert_eq!(app.effects(Load), [route]);
}

#[test]
fn a_death_on_a_route_with_no_view_shows_no_poster_and_is_uncovered_at_once() {
    let mut app = App::ready(json!({}));
    app.report(17, "RELEASED");
    app.kill();
    app.send(Event::PageBegin { url: PAGE.into() });
    app.send(Event::PageEnd);
    assert_eq!((app.view().cover, app.effects(Poster).len()), (Cover::None, 0));
}

#[test]
fn a_parked_view_that_then_finds_no_context_is_waited_for() {
    let mut app = App::ready(json!({}));
    app.report_with(18, "BLOCKED", json!({ "cause": "hidden" }));
    app.wait(HOUR);
    for _ in 0..2 {
        app.report_with(18, "BLOCKED", json!({ "cause": "no-context" }));
    }
    app.wait(5_000);
    assert_eq!(app.logged("CAUSE"), ["CAUSE page=1 epoch=18 state=BLOCKED cause=no-context"]);
    assert_eq!((app.effects(Probe).len(), app.view().stuck), (1, false));
    app.report(18, "READY");
    assert_eq!(app.events("incident")[0]["outageMs"], 5_000);
}

#[test]
fn each_step_of_the_fallback_chain_is_logged_with_its_quality() {
    let mut app = App::ready(json!({}));
    app.report_with(18, "BLOCKED", json!({ "cause": "no-context", "quality": "full" }));
    for quality in ["poster", "poster", "webgl2"] {
        app.report_with(18, "BLOCKED", json!({ "cause": "no-context", "quality": quality }));
    }
    let step = |quality: &str| format!("CAUSE page=1 epoch=18 state=BLOCKED cause=no-context quality={quality}");
    assert_eq!(app.logged("CAUSE"), [step("poster"), step("webgl2")]);
    app.report_with(18, "FAILED", json!({ "cause": "software-renderer", "quality": "poster" }));
    assert_eq!(app.logged("FAILED"), ["FAILED page=1 epoch=18 cause=software-renderer quality=poster"]);
}
