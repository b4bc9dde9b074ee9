use super::*;

const OPEN: &str = "A PAGE_OPEN page=1 web=1; A READY page=1 epoch=1";
const LEAVE: &str = "A PAGE_RELEASED page=1 web=1; A CLOSE web=1";

/// The events start at line 4.
fn visit(events: &str) -> String {
    process(7, &format!("{OPEN}; {events}; {LEAVE}"))
}

#[test]
fn a_visit_is_judged() {
    for (events, expected) in [
        ("A READY page=1 epoch=1", "failed two-commits@4"),
        ("A RESTORING page=1 epoch=1", "failed out-of-order@4"),
        ("A READY page=1 epoch=2; A READY page=1 epoch=1", "failed out-of-order@5"),
        ("A READY page=1 epoch=4000000", "failed out-of-order@4"),
        ("A LEAK page=1 epoch=1 leakDelta=2", "failed leak@4"),
        ("A READY page=1 epoch=2 leakDelta=-1", "held"),
        ("A LOST page=1 epoch=2", "held"),
        ("A MEMORY web=1 level=2; A TRIM page=1 web=1; A BLOCKED page=1 epoch=2 cause=hidden", "held"),
        ("A TRIM page=1 web=1; A BLOCKED page=1 epoch=2 cause=hidden; A READY page=1 epoch=2", "held"),
        ("A FAILED page=1 epoch=2 cause=build-error", "failed stuck@4"),
        ("A FAILED page=1 epoch=2; A RELEASED page=1 epoch=2", "failed stuck@4"),
        ("A FAILED page=1 epoch=2; A READY page=1 epoch=3", "held"),
        ("A RESTORING page=1 epoch=2; A STUCK page=1 epoch=2 state=RESTORING", "failed stuck@5"),
        ("B STUCK page=1 epoch=1 state=LOADING; B LOADING page=1 epoch=1; B READY page=1 epoch=1", "held"),
        ("A GAVE_UP web=1 cause=crash-loop", "failed stuck@4"),
        ("A REJECT page=9 web=1 epoch=1 state=READY reason=unknown-page", "held"),
        ("A SUPPRESSED web=1 count=0 rejected=9", "held"),
        ("A SUPPRESSED web=1 count=2", "inconclusive lost-lines@4"),
        ("A OF_A_LATER_VERSION x=1; A READY page=1 epoch=2 later=key", "held"),
        ("A READY page=1 epoch=x", "inconclusive damaged-line@4 lost-lines@5"),
        ("A FAILED page=1 epoch=2;", "inconclusive lost-lines@5"),
        ("; A READY page=1 epoch=1", "failed two-commits@4 lost-lines@4"),
        (r#"A NOTE web=1 name=DRILL detail="round:1/1 fault:lose ok:false""#, "failed check-failed@4"),
        (r#"A NOTE web=1 name=one-commit detail="failed: 2 READY""#, "failed check-failed@4"),
    ] {
        assert_eq!(verdict(visit(events)), expected, "{events}");
    }
}

#[test]
fn lost_work_and_uncovered_content_are_noted() {
    let report = report(visit("A UNCOVERED page=1 epoch=1 detail=full; A READY page=1 epoch=2 rolledBackMs=800"));
    let codes: Vec<_> = report["notes"].as_array().unwrap().iter().map(|note| note["code"].clone()).collect();
    assert_eq!((brief(&report).as_str(), codes), ("held", vec!["uncovered".into(), "rolled-back".into()]));
}

#[test]
fn an_end_is_judged() {
    for (events, expected) in [
        ("A SELECT page=1 epoch=1", "failed never-released@2"),
        ("A CLOSE web=1", "failed never-released@2"),
        ("A BLOCKED page=1 epoch=2 cause=hidden", "failed never-released@2"),
        (
            "A BLOCKED page=1 epoch=2 cause=hidden; A CAUSE page=1 epoch=2 state=BLOCKED cause=no-context",
            "failed stuck@5",
        ),
        ("A PAGE_RETIRED page=1 web=1; A READY page=1 epoch=2; A CLOSE web=1", "failed out-of-order@5"),
        ("A FAILED page=1 epoch=2; A PAGE_DIED page=1 web=1; A CLOSE web=1", "failed stuck@4"),
        ("A PAGE_DIED page=1 web=1; A RELOAD web=1; A NO_VIEW web=1; A CLOSE web=1", "failed stuck@6"),
        ("A PAGE_DIED page=1 web=1; A DOWN web=1 cause=render-exited; A CLOSE web=1", "held"),
    ] {
        assert_eq!(verdict(process(7, &format!("{OPEN}; {events}"))), expected, "{events}");
    }
}

#[test]
fn a_boot_ends_the_pages_before_it_whatever_the_pid() {
    for pid in [7, 8] {
        let next = visit("A SELECT page=1 epoch=1");
        let killed = report(process(pid, &format!("{OPEN}; A LOST page=1 epoch=2")) + &next);
        assert_eq!((brief(&killed).as_str(), &killed["notes"][0]["line"]), ("held", &4.into()));
        assert_eq!(verdict(process(pid, &format!("{OPEN}; A FAILED page=1 epoch=2")) + &next), "failed stuck@4");
    }
}

#[test]
fn two_apps_at_once_are_kept_apart() {
    let [first, second] = [7, 8].map(|pid| process(pid, &format!("{OPEN}; {LEAVE}")));
    let mixed: String = first.lines().zip(second.lines()).map(|(a, b)| format!("{a}\n{b}\n")).collect();
    assert_eq!(verdict(mixed), "held");
}

#[test]
fn hilogs_notices_count_unless_they_are_another_apps() {
    for (notice, expected) in [
        ("7 7 W A00f00/LOGLIMIT: ==LOGS OVER PROC QUOTA, 3 DROPPED==", "inconclusive lost-lines@7"),
        ("7 7 W A00F00/org.app/LOGLIMIT: ==org.app LOGS OVER PROC QUOTA, 3 DROPPED==", "inconclusive lost-lines@7"),
        ("7 7 W A00F00/org.app/HiLog: write socket failed, 8 line(s) dropped!", "inconclusive lost-lines@7"),
        ("0 0 I C00000/HiLog: ========Slow reader missed log lines: 137", "inconclusive lost-lines@7"),
        ("9 9 W A00032/LOGLIMIT: ==LOGS OVER PROC QUOTA, 3 DROPPED==", "held"),
    ] {
        let capture = visit(r#"A SELECT page=1 epoch=1 selected="Slow reader missed LOGLIMIT""#);
        assert_eq!(verdict(format!("{capture}08-28 09:01:26.000 {notice}\n")), expected, "{notice}");
    }
}

#[test]
fn no_events_are_never_a_pass() {
    for capture in ["", "\n", "no log at all", &process(7, "A OPEN web=1; A CLOSE web=1")] {
        assert_eq!(verdict(capture), "inconclusive no-events@0");
    }
}

#[test]
fn a_task_is_judged_alone() {
    let capture = visit("B READY page=1 epoch=1 leakDelta=1");
    let of = |task| report_with(&capture, &["--task", task]);
    assert_eq!(["A", "B", "C"].map(|task| brief(&of(task))), ["held", "failed leak@4", "inconclusive no-events@0"]);
    assert!(!of("A")["events"].to_string().contains("leakDelta"));
}
