use scenerevive_core::log::{Fields, Kind, LogEvent, Name, ParseError};
use scenerevive_core::state::{Cause, Reason, State};
use scenerevive_core::{Event, Line, Method};
use serde_json::json;
use strum::IntoEnumIterator;

use crate::app::{App, PAGE, TASK};

fn ready_with(selected: String) -> LogEvent {
    let detail = Some(selected.clone());
    let fields = Fields { page: Some(3), epoch: Some(18), selected: Some(selected), detail, ..Fields::default() };
    LogEvent { task: TASK.into(), kind: State::Ready.into(), fields, seq: 41 }
}

#[test]
fn any_text_comes_back_from_one_line() {
    let pieces =
        ["a", " ", "\"", "\\", "\n", "\r", "\0", "%s%n", "椅", "😀", "\u{2028}", "\u{85}", "\u{1b}[0m", " seq=1", "="];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let event = ready_with((0..rng.usize(..8)).map(|_| rng.choice(pieces).unwrap()).collect());
        let line = event.to_string();
        assert!(
            !line.contains(|c: char| c.is_control() || c == '\u{2028}') && line.matches("seq=").count() == 1,
            "{line}"
        );
        assert_eq!(line.parse(), Ok(event));
    }
}

#[test]
fn a_long_text_is_cut_so_that_hilog_need_not() {
    let line = ready_with("\0".repeat(2_000)).to_string();
    assert!(line.len() < 4_000 && line.ends_with("…\" seq=41"));
    assert!(ready_with("椅".repeat(100)).to_string().ends_with("椅… seq=41"));
}

#[test]
fn a_percent_sign_is_doubled_only_for_printf() {
    let line = Line { text: ready_with("%s%n".into()).to_string(), is_warning: false };
    assert!(line.text.contains("selected=%s%n ") && line.as_printf_format().contains("selected=%%s%%n "));
}

#[test]
fn the_parser_skips_new_keys_and_refuses_a_cut_line() {
    let line = r#"GL-0814 READY page=3 epoch=18 later="a b" selected=x seq=4"#;
    assert_eq!(line.parse::<LogEvent>().unwrap().fields.selected.as_deref(), Some("x"));
    assert!((0..line.len()).all(|end| line[..end].parse::<LogEvent>().is_err()));
    assert_eq!("a LATER seq=1".parse::<LogEvent>(), Err(ParseError::UnknownEvent("LATER".into())));
    assert_eq!("a READY page=1 seq=1".parse::<LogEvent>(), Err(ParseError::Missing("epoch")));
    assert_eq!("a READY page=1 epoch=-1 seq=1".parse::<LogEvent>(), Err(ParseError::BadValue("epoch")));
}

#[test]
fn the_trail_is_the_end_of_the_log() {
    let mut app = App::ready(json!({}));
    for epoch in 18..318 {
        app.report(epoch, "READY");
        app.wait(100);
    }
    let lines = app.whole_lines();
    let trail = app.authority.trail(app.handle);
    assert!(trail.iter().map(|entry| &entry.line).eq(&lines[100..]));
    assert_eq!(app.view().trail_from, trail[0].seq);
    assert!(app.events("trail").iter().map(|entry| entry["line"].as_str().unwrap()).eq(&lines));
}

#[test]
fn twenty_views_can_recover_at_once() {
    let tasks: Vec<_> = (0..20).map(|index| format!("view-{index}")).collect();
    let mut app = App::new();
    app.open(json!({ "taskIds": tasks }));
    for task in &tasks {
        app.hello_with(json!({ "taskId": task }));
        for (epoch, state) in [
            (17, "LOADING"),
            (17, "READY"),
            (18, "LOST"),
            (18, "QUIESCED"),
            (18, "RESTORING"),
            (18, "REPLAYING"),
            (18, "READY"),
        ] {
            app.report_with(epoch, state, json!({ "taskId": task, "resources": { "objects": 126 } }));
        }
    }
    assert_eq!(app.logged("READY").len(), 40);
}

#[test]
fn flooding_pages_stay_within_hilogs_quota_and_ring_and_spare_a_quiet_one() {
    let mut app = App::ready(json!({}));
    let quiet = app.handle;
    let flooders: Vec<_> = (0..3)
        .map(|_| {
            app.open(json!({}));
            app.handle
        })
        .collect();
    let (mut log, mut bytes_at) = (app.whole_lines(), Vec::new());
    let mut epoch = 0;
    for moment in 0..600 {
        for _ in 0..3 {
            epoch += 1;
            for handle in &flooders {
                app.handle = *handle;
                let report =
                    json!({ "taskId": TASK, "contextEpoch": epoch, "state": "READY", "selected": "x".repeat(250) });
                assert_eq!(app.call(Method::Report, report)["accepted"], true);
            }
        }
        app.call_from(PAGE, Method::Report, "junk");
        if moment % 5 == 0 {
            app.handle = quiet;
            app.report(18 + moment / 5, "READY");
        }
        app.wait(if moment < 100 { 1 } else { 100 });
        let lines = app.whole_lines();
        bytes_at.push((app.now.steady, lines.iter().map(|line| line.len() + 16).sum::<usize>()));
        log.extend(lines);
    }
    app.wait(5_000);
    log.extend(app.whole_lines());

    for (start, _) in &bytes_at {
        let second = bytes_at.iter().filter(|(at, _)| (*start..start + 1_000).contains(at));
        assert!(second.map(|(_, bytes)| bytes).sum::<usize>() < 51_200);
    }
    assert!(bytes_at.iter().map(|(_, bytes)| bytes).sum::<usize>() < 128 * 1024);
    let events: Vec<LogEvent> = log.iter().map(|line| line.parse().unwrap()).collect();
    assert!(events.windows(2).all(|pair| pair[1].seq == pair[0].seq + 1));
    let count =
        |kind: Kind, page| events.iter().filter(|event| event.kind == kind && event.fields.page == page).count();
    assert_eq!(count(State::Ready.into(), Some(1)), 120);
    let owned_up =
        events.iter().filter(|event| event.fields.web == Some(flooders[0])).filter_map(|event| event.fields.count);
    assert_eq!(count(State::Ready.into(), Some(2)) + owned_up.sum::<u32>() as usize, 1_800);
}

#[test]
fn a_foreign_frames_flood_does_not_mute_its_page() {
    let mut app = App::ready(json!({}));
    for _ in 0..1_000 {
        app.call_from("https://ads.example/?token=secret", Method::Report, "{}");
    }
    app.report(18, "READY");
    app.send(Event::Release);
    let lines = app.lines();
    assert_eq!(lines[19], "REJECT web=1 reason=foreign-origin detail=https://ads.example");
    assert_eq!(lines[20..22], ["READY page=1 epoch=18", "SUPPRESSED web=1 count=0 rejected=980"]);
}

#[test]
fn the_docs_name_every_event_reason_and_cause() {
    let docs = concat!(
        include_str!("../../../../docs/reference/log.md"),
        include_str!("../../../../docs/reference/bridge.md")
    );
    let words = (Name::iter().map(|name| name.to_string()))
        .chain(Reason::iter().map(|reason| reason.to_string()))
        .chain(Cause::iter().map(|cause| cause.to_string()));
    let missing: Vec<_> = words.filter(|word| !docs.contains(&format!("| `{word}`"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
