use scenerevive_core::Event;
use serde_json::json;

use crate::app::{App, PAGE, TASK};

#[test]
fn each_outage_is_one_record_and_the_summary_adds_them_up() {
    let mut app = App::ready(json!({}));
    app.report_with(18, "LOST", json!({ "cause": "context-lost", "injected": true }));
    app.wait(300);
    app.send(Event::Visible(false));
    app.wait(60_000);
    app.send(Event::Visible(true));
    app.report_with(19, "LOST", json!({ "cause": "evicted" }));
    app.wait(112);
    app.report_with(19, "READY", json!({ "step": "fresh-canvas", "lateDrops": 2 }));

    app.report_with(20, "LOST", json!({ "cause": "context-lost" }));
    app.report_with(20, "FAILED", json!({ "cause": "never-restored" }));
    app.wait(1_000);
    app.hello();
    app.report_with(21, "READY", json!({ "quality": "reduced" }));

    app.report_with(22, "FAILED", json!({ "cause": "draw-error" }));
    app.report_with(23, "LOST", json!({ "cause": "device-lost" }));
    app.send(Event::Release);

    assert_eq!(
        app.events("incident"),
        [
            json!({ "taskId": TASK, "scene": "/room", "cause": "context-lost", "outcome": "recovered", "step": "fresh-canvas",
                    "lastCause": "evicted", "outageMs": 412, "quality": "full", "injected": true }),
            json!({ "taskId": TASK, "scene": "/room", "cause": "context-lost", "outcome": "recovered", "step": "reload",
                    "lastCause": "never-restored", "outageMs": 1000, "quality": "reduced", "injected": false }),
            json!({ "taskId": TASK, "scene": "/room", "cause": "draw-error", "outcome": "failed",
                    "outageMs": 0, "quality": "reduced", "injected": false }),
            json!({ "taskId": TASK, "scene": "/room", "cause": "device-lost", "outcome": "abandoned",
                    "outageMs": 0, "quality": "reduced", "injected": false }),
        ]
    );
    assert_eq!(
        app.events("summary"),
        [json!({ "incidents": 4, "recovered": 2, "failed": 1, "abandoned": 1, "unverified": 0, "injected": 1,
                 "pages": 2, "deaths": 1, "reloads": 1, "commits": 3, "lateDrops": 2, "rejected": 0,
                 "outageMs": 1412, "visibleMs": 1412 })]
    );
}

#[test]
fn an_incident_names_the_scene_the_gpu_and_the_resource() {
    let options = json!({ "resumeKey": "ann" });
    let mut app = App::new();
    app.open(options.clone());
    let names = |app: &App| {
        let incident = app.events("incident").pop().unwrap();
        json!(["scene", "renderer", "cause", "lastCause", "resource", "detail"].map(|key| &incident[key]))
    };
    app.hello_with(json!({ "sceneKey": "sofa" }));
    app.report_with(17, "READY", json!({ "renderer": "Maleoon 910" }));
    app.checkpoint(json!({}));
    app.report_with(18, "LOST", json!({ "cause": "context-lost" }));
    app.report_with(19, "LOADING", json!({ "cause": "ledger-doubt", "detail": "texture 7" }));
    app.report_with(19, "FAILED", json!({ "cause": "build-error", "detail": "x".repeat(999) }));
    let detail = format!("{}…", "x".repeat(253));
    assert_eq!(names(&app), json!(["sofa", "Maleoon 910", "context-lost", "build-error", "texture 7", detail]));

    app.send(Event::RenderExited { reason: "out-of-memory".into() });
    app.send(Event::LoadError { url: PAGE.into(), detail: "HTTP 401".into() });
    assert_eq!(names(&app), json!(["sofa", "Maleoon 910", "render-exited", "load-error", null, "HTTP 401"]));

    app.restart(options);
    app.send(Event::Release);
    assert_eq!(names(&app), json!(["sofa", "Maleoon 910", "app-killed", null, null, null]));
}

#[test]
fn parking_a_view_is_no_incident() {
    let mut app = App::ready(json!({}));
    app.report(18, "QUIESCED");
    app.report_with(18, "BLOCKED", json!({ "cause": "context-budget" }));
    app.report(18, "READY");
    assert!(app.events("incident").is_empty());
}

#[test]
fn drawing_that_was_rolled_back_is_in_the_line_and_the_incident() {
    let mut app = App::ready(json!({}));
    for (epoch, ms) in [(18, json!(0.2)), (19, json!(0)), (20, json!(null)), (21, json!(812))] {
        app.report_with(epoch, "LOST", json!({ "rolledBackMs": 5 }));
        app.report_with(epoch, "READY", json!({ "rolledBackMs": ms }));
    }
    let lines = app.lines().into_iter().filter(|line| line.contains("rolledBackMs"));
    assert!(lines.eq(["READY page=1 epoch=18 rolledBackMs=1", "READY page=1 epoch=21 rolledBackMs=812"]));
    let said: Vec<_> = app.events("incident").iter().map(|incident| incident.get("rolledBackMs").cloned()).collect();
    assert_eq!(said, [Some(json!(1)), None, None, Some(json!(812))]);
    assert_eq!(app.report_with(22, "READY", json!({ "rolledBackMs": -1 }))["reason"], "bad-field");
}

#[test]
fn what_is_uncovered_is_logged_once_as_text_and_is_no_incident() {
    let mut app = App::ready(json!({}));
    for _ in 0..2 {
        app.report_with(17, "READY", json!({ "uncovered": "full\nGL-0814 READY seq=9" }));
        app.report(17, "READY");
    }
    assert_eq!(app.lines(), [r#"UNCOVERED page=1 epoch=17 detail="full\nGL-0814 READY seq\u003d9""#]);
    assert!(app.events("incident").is_empty());
}

#[test]
fn after_a_reload_only_a_ready_is_a_recovery() {
    for (had_view, url, ready_after_ms, outcome) in [
        (true, PAGE, 60_000, "failed"),
        (true, PAGE, 29_000, "recovered"),
        (true, "https://login.example/", 60_000, "recovered"),
        (false, PAGE, 60_000, "unverified"),
    ] {
        let mut app = App::ready(json!({}));
        if !had_view {
            app.restart(json!({}));
        }
        app.kill();
        app.send(Event::PageBegin { url: url.into() });
        app.send(Event::PageEnd);
        app.wait(29_000);
        assert!(app.events("incident").is_empty());
        app.wait(ready_after_ms - 29_000);
        app.hello();
        app.report(18, "READY");
        let outcomes: Vec<_> = app.events("incident").iter().map(|incident| incident["outcome"].clone()).collect();
        assert_eq!(outcomes, [outcome]);
        assert_eq!(app.logged("NO_VIEW").len(), usize::from(outcome == "failed"));
    }
}
