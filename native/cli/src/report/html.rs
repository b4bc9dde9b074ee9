use std::fmt::{self, Display, Formatter};

use scenerevive_core::log::printable;

use super::Report;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file:">
<title>SceneRevive audit</title>"#;

pub struct Html<'a> {
    pub report: &'a Report,
    pub title: &'a str,
    /// The names of screenshots that lie beside the page.
    pub pictures: &'a [String],
}

fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

impl Display for Html<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (report, verdict) = (self.report, self.report.verdict);
        writeln!(out, "{HEAD}\n<style>{}</style>", include_str!("report.css"))?;
        writeln!(out, r#"<h1><span class="{verdict}">{verdict}</span> {}</h1><ul>"#, escape(self.title))?;
        for finding in report.findings_and_notes() {
            let (line, severity, text) = (finding.line, finding.severity, escape(&finding.to_string()));
            writeln!(out, r##"<li><b class="{severity}">{severity}</b> <a href="#line-{line}">{text}</a>"##)?;
        }
        if report.unlisted_findings > 0 {
            writeln!(out, "<li>and {} more", report.unlisted_findings)?;
        }
        writeln!(out, "</ul><dl>")?;
        for (name, value) in report.statistics() {
            writeln!(out, "<dt>{name}<dd>{}", escape(&value))?;
        }
        writeln!(out, "</dl>")?;
        for picture in self.pictures.iter().map(|name| escape(name)) {
            writeln!(out, r#"<figure><img src="{picture}" alt=""><figcaption>{picture}</figcaption></figure>"#)?;
        }
        for (title, entries) in report.trails() {
            writeln!(out, "<h2>{title}</h2><table>")?;
            for entry in entries {
                let class = if report.marks(entry.line) { "marked".into() } else { escape(&entry.name) };
                let (line, time, text) = (entry.line, escape(&entry.time), escape(&entry.text));
                writeln!(out, r#"<tr id="line-{line}" class="{class}"><td>{line}<td>{time}<td>{text}"#)?;
            }
            writeln!(out, "</table>")?;
        }
        Ok(())
    }
}
