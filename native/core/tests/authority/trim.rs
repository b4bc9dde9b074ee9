use scenerevive_core::Event;
use scenerevive_core::host::EffectKind;
use serde_json::json;

use crate::app::App;

fn trims(app: &mut App) -> usize {
    app.effects(EffectKind::Script).iter().filter(|script| *script == "window.sceneRecovery?.trim?.()").count()
}

#[test]
fn a_page_is_trimmed_once_before_its_app_can_be_suspended() {
    let mut app = App::ready(json!({}));
    app.send(Event::Foreground(false));
    app.wait(3_000);
    app.send(Event::Visible(false));
    app.wait(999);
    assert_eq!(trims(&mut app), 0);
    app.wait(1);
    assert_eq!(app.lines(), ["HIDDEN page=1 web=1", "TRIM page=1 web=1"]);
    assert_eq!((trims(&mut app), app.authority.next_deadline()), (1, None));
}

#[test]
fn glances_away_do_not_add_up() {
    let mut app = App::ready(json!({}));
    for _ in 0..5 {
        app.send(Event::Foreground(false));
        [3, 4].into_iter().for_each(|level| app.send(Event::MemoryLevel(Some(level))));
        app.wait(3_900);
        app.send(Event::Foreground(true));
    }
    app.wait(60_000);
    assert_eq!(trims(&mut app), 0);
}

#[test]
fn a_page_behind_another_of_its_app_waits_longer_unless_the_app_leaves() {
    for (leaves_at, trimmed_at) in [(40_000, 30_000), (28_000, 30_000), (1_000, 5_000)] {
        let mut app = App::ready(json!({}));
        app.send(Event::Visible(false));
        while trims(&mut app) == 0 && app.now.steady < 60_000 {
            if app.now.steady == leaves_at {
                app.send(Event::Foreground(false));
            }
            app.wait(500);
        }
        assert_eq!(app.now.steady, trimmed_at);
    }
}

#[test]
fn only_a_shortage_trims_at_once_and_only_out_of_sight() {
    let levels = (0..=7).chain([u32::MAX]).map(Some).chain([None]);
    for (visible, expected) in [(true, &[][..]), (false, &[1, 2, 5, 6])] {
        let is_trimmed = |level: &Option<u32>| {
            let mut app = App::ready(json!({}));
            app.send(Event::Visible(visible));
            app.send(Event::MemoryLevel(*level));
            let key = level.map(|level| format!(" level={level}")).unwrap_or_default();
            assert_eq!(app.logged("MEMORY"), [format!("MEMORY page=1 web=1{key}")]);
            trims(&mut app) == 1
        };
        assert_eq!(levels.clone().filter(is_trimmed).flatten().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_dead_page_is_not_trimmed_and_a_new_one_gets_the_whole_wait() {
    let mut app = App::ready(json!({}));
    app.send(Event::Foreground(false));
    app.kill();
    app.send(Event::MemoryLevel(Some(2)));
    app.wait(10_000);
    app.hello();
    app.wait(3_999);
    assert!(app.logged("TRIM").is_empty());
    app.wait(1);
    assert_eq!(app.logged("TRIM"), ["TRIM page=2 web=1"]);
}

#[test]
fn a_trim_and_the_return_are_no_incident_and_no_strike() {
    let mut app = App::ready(json!({}));
    for epoch in 18..24 {
        app.send(Event::Foreground(false));
        app.wait(4_000);
        app.report_with(epoch, "QUIESCED", json!({ "cause": "hidden" }));
        app.report_with(epoch, "BLOCKED", json!({ "cause": "hidden" }));
        app.wait(3_600_000);
        app.send(Event::Foreground(true));
        app.report(epoch, "RESTORING");
        app.report_with(epoch, "READY", json!({ "step": "in-place" }));
    }
    assert_eq!((trims(&mut app), app.view().strikes, app.events("incident").len()), (6, 0, 0));
}
