use scenerevive_core::Event;
use scenerevive_core::host::EffectKind::{Poster, Render};
use scenerevive_core::wire::Area;
use serde_json::{Value, json};

use crate::app::{App, PAGE, TASK};

fn area(x: f64, y: f64, width: f64, height: f64) -> Option<Area> {
    Some(Area { x, y, width, height })
}

fn at(area: Option<Area>) -> Value {
    json!({ "area": area })
}

fn layout(app: &App) -> (Option<Area>, Option<Area>, bool) {
    let view = app.view();
    (view.poster_area, view.message_area, view.has_backdrop)
}

#[test]
fn the_cover_is_where_the_view_was_and_follows_it() {
    let (upper, scrolled) = (area(0.0, 0.25, 1.0, 0.5), area(0.0, -0.25, 1.0, 0.5));
    let mut app = App::ready(json!({ "resumeKey": "ann" }));
    app.checkpoint(at(upper));
    app.report_with(17, "READY", at(scrolled));
    for absurd in [area(0.0, 0.0, 0.0, 0.0), area(0.0, 1e300, 1.0, 1.0), area(0.0, 0.0, 1e9, 1.0)] {
        assert_eq!(app.report_with(17, "READY", at(absurd))["accepted"], true);
    }
    assert_eq!((layout(&app), app.effects(Render).len()), ((None, None, false), 0));
    app.send(Event::Visible(false));
    app.restart(json!({ "resumeKey": "ann" }));
    assert_eq!(layout(&app), (scrolled, area(0.0, 0.0, 1.0, 0.25), false));
    app.hello();
    app.report_with(18, "LOADING", at(upper));
    assert_eq!(layout(&app), (upper, upper, false));
}

#[test]
fn only_an_unknown_place_or_a_failed_load_hides_the_whole_page() {
    let (whole, small) = (area(0.0, 0.0, 1.0, 1.0), area(0.5, 0.5, 0.125, 0.125));
    let mut app = App::ready(json!({}));
    app.kill();
    assert_eq!(layout(&app), (None, whole, true));
    app.hello();
    app.report_with(18, "LOADING", at(small));
    assert_eq!(layout(&app), (small, None, false));
    app.report_with(18, "FAILED", json!({ "cause": "build-error" }));
    assert_eq!(layout(&app), (small, whole, false));
    app.kill();
    app.wait(500);
    app.send(Event::LoadError { url: PAGE.into(), detail: "HTTP 503".into() });
    assert_eq!(layout(&app), (small, whole, true));
}

#[test]
fn of_two_views_the_one_in_sight_gives_the_poster() {
    let poster = "data:image/jpeg;base64,AAAA";
    let mut app = App::ready(json!({ "taskIds": [TASK, "second"] }));
    app.checkpoint(at(area(0.0, -2.0, 1.0, 1.0)));
    app.hello_with(json!({ "taskId": "second" }));
    app.report_with(17, "READY", json!({ "taskId": "second" }));
    app.checkpoint(json!({ "taskId": "second", "poster": poster, "area": area(0.0, 0.0, 1.0, 0.5) }));
    app.kill();
    assert_eq!((app.effects(Poster), layout(&app).0), (vec![poster.to_owned()], area(0.0, 0.0, 1.0, 0.5)));
}
