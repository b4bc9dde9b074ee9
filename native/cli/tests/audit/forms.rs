//! The drill's log as people capture and save it.

use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;

fn lay_out(layout: &str) -> String {
    let line = |line: &str| {
        let (prefix, message) = line.split_once("SceneRevive: ").unwrap();
        let words: Vec<_> = prefix.split_whitespace().collect();
        layout.replace("{time}", words[1]).replace("{pid}", words[2]).replace("{}", message) + "\n"
    };
    DRILL.lines().map(line).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes_of).collect()
}

fn assert_reads_as_the_drill(capture: impl AsRef<[u8]>, form: &str) -> Value {
    let report = report(capture);
    let texts: Vec<_> = report["events"].as_array().unwrap().iter().map(|event| &event["text"]).collect();
    let expected: Vec<_> = DRILL.lines().map(|line| line.split_once("SceneRevive: ").unwrap().1).collect();
    assert_eq!(brief(&report), "held", "{form}");
    assert_eq!(texts, expected, "{form}");
    report
}

#[test]
fn each_layout_reads_the_same() {
    for layout in [
        "08-28 {time} {pid} {pid} I A00F00/com.example.app/SceneRevive: {}",
        "2026-08-28 {time} {pid} {pid} W A00f00/SceneRevive: {}",
        "CST 2026-08-28 {time}123456 {pid} {pid} I A00f00/SceneRevive: {}",
        "+08 08-28 {time}123 {pid} {pid} I A00f00/SceneRevive: {}",
        "1787907685.730 {pid} {pid} I A00f00/SceneRevive: {}",
        "      85.730 {pid} {pid} I A00f00/SceneRevive: {}",
        "\x1b[38;5;40m08-28 {time} {pid} {pid} I A00f00/SceneRevive: {}\x1b[0m",
        "08-28 {time}   {pid}-{pid}   A00F00/SceneRevive              com.example.app  I     {}",
        "08-28 {time}\t{pid}-{pid}\tA00F00/com.exa...app/SceneRevive\tcom.example.app\tW\t{}",
        "08-28 {time} {pid}-{pid}/com.example.app I A00f00/SceneRevive: {}",
        "hilog.txt:12:08-28 {time} {pid} {pid} I A00f00/SceneRevive: {} \r\r",
    ] {
        assert_reads_as_the_drill(lay_out(layout), layout);
    }
}

#[test]
fn each_choice_of_devecos_columns_reads_the_same() {
    let sources = [
        "A00F00/org.sce...o/SceneRevive",
        "A00F00/org...eRevive",
        "A00...ive",
        "org.example.app/SceneRevive",
        "SceneRevive",
        "A00F00/org.example.app",
        "A00f00",
        "org.example.app",
        "",
    ];
    let mut packages = ["apppool", "pid-{pid}", "org.examp...ple.demo", ""].into_iter().cycle();
    for time in ["01-02 {time}", "{time}", ""] {
        for ids in ["{pid}-{pid}", "{pid}", ""] {
            for (source, package) in sources.into_iter().zip(&mut packages) {
                let layout = [time, ids, source, package, "I     {}"].join("  ");
                let report = assert_reads_as_the_drill(lay_out(&layout), &layout);
                let (first, summary) = (&report["events"][0], &report["summary"]);
                assert_eq!(first["pid"].as_u64(), (!ids.is_empty()).then_some(1521), "{layout}");
                assert_eq!(first["time"], if time.is_empty() { "" } else { "11:00:20.061" }, "{layout}");
                assert_eq!(first["timeMs"].is_null(), time.is_empty(), "{layout}");
                assert_eq!(summary["processes"], 2, "{layout}");
            }
        }
    }
}

#[test]
fn a_terminals_time_stamp_is_passed_over() {
    let plain = report(DRILL);
    for stamp in ["23:59:58.123", "2027-03-04 23:59:58.123", "[23:59:58.123]", "23:59:58.123 ->", "Mar 04 23:59:58"] {
        let capture: String = DRILL.lines().map(|line| format!("{stamp} {line}\n")).collect();
        assert_eq!(report(capture), plain, "{stamp}");
    }
}

#[test]
fn an_unknown_layout_is_shown_by_its_first_line() {
    for layout in [
        r#"{"tag":"SceneRevive","message":"{}"}"#,
        "{time} I/SceneRevive({pid}): {}",
        "01-02 {time} {pid} {pid} I SceneRevive: {}",
        "01-02 {time} {pid} {pid} I A00f00/SceneRevive {}",
        "                    01-02 {time} {pid} {pid} I A00f00/SceneRevive: {}",
        "{}",
    ] {
        let lines = lay_out(layout);
        let report = report(format!("$ hdc shell hilog -T SceneRevive\n{lines}"));
        assert_eq!(brief(&report), "inconclusive no-events@0 unknown-layout@2", "{layout}");
        let [verdict, shown] = [0, 1].map(|index| report["findings"][index]["message"].as_str().unwrap());
        assert!(verdict.contains("layout is not known"), "{verdict}");
        assert!(shown.ends_with(lines.lines().next().unwrap().trim()), "{shown}");
    }
}

#[test]
fn a_capture_of_cut_lines_is_not_said_to_lack_the_tag() {
    let capture: String = DRILL.lines().map(|line| format!("{line:.64}\n")).collect();
    let report = report(capture);
    assert_eq!(report["findings"][0]["message"], "no events: each line with the tag SceneRevive is cut or damaged");
}

#[test]
fn a_capture_that_goes_on_in_an_unknown_layout_does_not_hold() {
    assert_eq!(verdict(DRILL.to_owned() + &lay_out("I/SceneRevive: {}")), "inconclusive unknown-layout@93");
}

#[test]
fn a_capture_that_is_not_utf8_is_refused() {
    let events = "# OPEN web=1; # PAGE_OPEN page=1 web=1; # READY page=1 epoch=1 selected=@";
    let hilog = process(7, events);
    let compact = hilog.replace(&PREFIX.replace("2678", "7"), "I  ");
    let gbk_chair = b"\xd2\xce\xd7\xd3".as_slice();
    for (text, task, line) in [(&hilog, b"A".as_slice(), 4), (&hilog, gbk_chair, 2), (&compact, gbk_chair, 2)] {
        let encode = |byte| match byte {
            b'#' => task.to_vec(),
            b'@' => gbk_chair.to_vec(),
            _ => vec![byte],
        };
        let output = run(text.bytes().flat_map(encode).collect::<Vec<_>>(), &["--json"]);
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(
            error.contains(&format!("is not UTF-8, first in line {line}.")) && error.contains("save it"),
            "{error}"
        );
    }
}

#[test]
fn bytes_that_garble_no_event_do_not_refuse_the_capture() {
    let foreign = b"08-28 09:01:25.730 900 900 I A00001/JSAPP: SceneRevive \xd2\xce\xff seq=3\n";
    assert_reads_as_the_drill([foreign, DRILL.as_bytes()].concat(), "another app's junk");

    let cut = format!("{PREFIX}A SELECT selected=椅");
    assert_eq!(verdict([DRILL.as_bytes(), &cut.as_bytes()[..cut.len() - 1]].concat()), "inconclusive damaged-line@93");

    let coloured = format!("\x1b[32m{PREFIX}A NOTE name=\u{fffd} seq=2\x1b[0m\n");
    assert_eq!(report(coloured)["events"][0]["text"], "A NOTE name=\u{fffd} seq=2");
}

#[test]
fn each_encoding_reads_the_same() {
    let (head, tail) = DRILL.as_bytes().split_at(1000);
    let stray = DRILL.lines().flat_map(|line| [b"\xff\xc3", line.as_bytes(), b"\x80\0\n\xe4\xb8\n"].concat());
    for (form, capture) in [
        ("CRLF", DRILL.replace('\n', "\r\n").into_bytes()),
        ("no last newline", DRILL.trim_end().into()),
        ("no-break spaces", DRILL.replace(" I ", "\u{a0}I\u{a0}").into_bytes()),
        ("a BOM", format!("\u{feff}{DRILL}").into_bytes()),
        ("UTF-16LE", utf16(DRILL, u16::to_le_bytes)),
        ("UTF-16BE", utf16(DRILL, u16::to_be_bytes)),
        ("gzip", gzip(DRILL.as_bytes())),
        ("gzip in two members", [gzip(head), gzip(tail)].concat()),
        ("gzip of UTF-16", gzip(&utf16(DRILL, u16::to_le_bytes))),
        ("stray bytes", stray.collect()),
        ("a huge line", ("x".repeat(1_000_000) + "\n" + DRILL).into_bytes()),
    ] {
        assert_reads_as_the_drill(capture, form);
    }
}

#[test]
fn another_apps_lines_cannot_pass_for_ours() {
    let forged = format!("{PREFIX}A LEAK page=1 epoch=1 leakDelta=9 seq=5");
    let others = [
        format!("08-28 09:01:25.730   900   900 I A00001/JSAPP: {forged}"),
        format!("08-28 09:01:25.730   900-900   A00001/JSAPP   com.other  I  {forged}"),
        format!("{:48}{forged}", ""),
        forged.replace("SceneRevive:", "SceneReviveArkTS:"),
        forged.replace("SceneRevive:", "SceneRevive/Other:"),
    ];
    let capture: String = DRILL.lines().map(|line| format!("{line}\n{}\n", others.join("\n"))).collect();
    assert_reads_as_the_drill(capture, "forged lines");
}

#[test]
fn what_is_left_of_the_columns_tells_another_apps_lines_from_ours() {
    let leak = "A LEAK page=1 epoch=1 leakDelta=9 seq=5";
    let others = [
        format!("A03D00/com.exa...ication/JSAPP  com.examp...lication  I  {leak}"),
        format!("A03D00/com...PP  I  {leak}"),
        format!("A03D00  I  {leak}"),
        format!("JSAPP  com.other  I  {leak}"),
        format!("09:01:25.730  900-900  A03D00/JSAPP  I  A00f00/SceneRevive: {leak}"),
        format!("08-28 09:01:25.730 900 900 I A00001/my tag: {PREFIX}{leak}"),
        "I  tcp ACK seq=5".into(),
    ];
    assert_reads_as_the_drill(lay_out("I  {}") + &others.join("\n"), "other apps");
}

#[test]
fn lines_keep_their_numbers_across_many_blocks() {
    let noise = "08-28 09:01:25.730   900   900 I C01706/Vsync: 下一帧 next frame\n".repeat(999);
    let capture: String = DRILL.lines().map(|line| format!("{noise}{line}\n")).collect();
    let report = report(capture);
    let numbers: Vec<_> = report["events"].as_array().unwrap().iter().map(|event| &event["line"]).collect();
    assert_eq!(numbers, (1..=92).map(|number| number * 1000).collect::<Vec<_>>());
    assert_eq!(brief(&report), "held");
}

#[test]
fn time_goes_on_over_midnight_and_a_wider_count() {
    for (times, step) in [(["08-31 23:59:59.900", "09-01 00:00:00.150"], 250.0), (["    99.900", "   100.150"], 250.0)]
    {
        let line = |seq: usize| format!("{} 7 7 I A00f00/SceneRevive: A OPEN web=1 seq={seq}\n", times[seq - 1]);
        let events = &report(line(1) + &line(2))["events"];
        assert_eq!(events[1]["timeMs"].as_f64().unwrap() - events[0]["timeMs"].as_f64().unwrap(), step);
    }
}

#[test]
fn bad_input_is_named() {
    let packed = gzip(DRILL.as_bytes());
    for (output, cause) in [
        (run("", &["no-such-file"]), "cannot open no-such-file"),
        (run("", &["."]), "cannot "),
        (run(&packed[..packed.len() / 2], &["-"]), "cannot read standard input"),
        (run("", &["--json", "--html"]), "cannot be used with"),
    ] {
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn a_mangled_capture_still_gets_a_verdict() {
    let scraps = ["é", "\u{a0}", "\"", "\\", " ", "\n", "=", "/", ".", ":", "\x1b[", "99999999999999999999", "e999"];
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut capture = DRILL.as_bytes().to_vec();
        for _ in 0..200 {
            let at = random.usize(..capture.len() - 40);
            capture.splice(at..at + random.usize(..40), random.choice(scraps).unwrap().bytes());
        }
        let output = run(&capture, &["--html"]);
        // A scrap may cut an earlier one in mid-character.
        let is_refused =
            str::from_utf8(&capture).is_err() && String::from_utf8_lossy(&output.stderr).contains("not UTF-8");
        assert!(matches!(output.status.code(), Some(1 | 3)) || is_refused, "seed {seed}");
    }
}
