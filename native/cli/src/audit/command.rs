use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Auditor, Verdict};
use crate::capture::{BlockReader, read_all};
use crate::interrupt;
use crate::report::{Echo, Html, Text};

#[derive(clap::Args)]
pub struct Options {
    /// The capture: text or gzip. Without it, or with -, standard input is followed until it ends or Ctrl-C
    file: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Print the report as one HTML page
    #[arg(long)]
    html: bool,
    /// Judge only the view with this task id
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Keep every line of the trail, not only the last ones and those before a finding
    #[arg(long)]
    all: bool,
}

pub fn run(options: &Options) -> Result<Verdict> {
    let path = options.file.as_deref().filter(|path| *path != Path::new("-"));
    let name = path.map_or("standard input".into(), |path| path.display().to_string());
    let (reader, is_live) = match path {
        Some(path) => {
            let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
            let is_live = !file.metadata()?.is_file();
            (BlockReader::start(file), is_live)
        }
        None if options.file.is_none() && io::stdin().is_terminal() => {
            bail!("name a capture, or pipe one in: hdc shell hilog | scenerevive audit")
        }
        None => (BlockReader::start(io::stdin()), true),
    };
    if is_live {
        interrupt::catch()?;
    }

    let mut echo = (is_live && !options.json && !options.html).then(Echo::new);
    let mut auditor = Auditor::new(options.task.clone(), options.all);
    let lines = read_all(reader, |line, item| {
        let (is_shown, findings) = auditor.read(line, item);
        if let Some(echo) = &mut echo {
            echo.show(line, is_shown.then_some(item), findings);
        }
    });
    let lines = lines.with_context(|| format!("cannot read {name}"))?;
    if let Some(line) = auditor.garbled_line {
        bail!("{name} is not UTF-8, first in line {line}. Open it in an editor and save it with the encoding UTF-8.");
    }
    let report = auditor.finish(lines);
    let printed = if options.json {
        serde_json::to_string(&report)? + "\n"
    } else if options.html {
        Html { report: &report, title: &name, pictures: &[] }.to_string()
    } else {
        Text { report: &report, with_trails: !echo.is_some_and(|echo| echo.has_shown_all) }.to_string()
    };
    match io::stdout().write_all(printed.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the report"),
        _ => Ok(report.verdict),
    }
}
