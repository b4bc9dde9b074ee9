use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

use super::Fault;

#[derive(clap::Args)]
pub struct Options {
    /// A signed debug HAP to install first
    #[arg(value_parser = existing_file)]
    pub hap: Option<PathBuf>,
    /// How many rounds are played. Then come background, gpu-crash, render-kill and app-kill, if not among them
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=1000))]
    pub rounds: u32,
    /// The faults, taken in turn
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        default_value = "lose-in-parse,lose-in-upload,lose-in-select"
    )]
    pub faults: Vec<Fault>,
    /// A JavaScript module whose default export acts as the page's user before the first fault
    #[arg(long, value_name = "FILE", value_parser = file_text)]
    pub act: Option<String>,
    /// The view is the largest canvas that matches this CSS selector
    #[arg(long, value_name = "SELECTOR", default_value = "canvas")]
    pub canvas: String,
    /// Decides each round's camera and selection
    #[arg(long, value_name = "S", default_value_t = 1, value_parser = value_parser!(i32).range(0..))]
    pub seed: i32,
    /// The device, by its key in `hdc list targets`
    #[arg(long, short = 't', value_name = "KEY")]
    pub device: Option<String>,
    /// Where the report, the log and the screenshots go
    #[arg(long, value_name = "DIR", default_value = "out/device")]
    pub out: PathBuf,
    /// How long one recovery, one load or one call of hdc may take
    #[arg(long, value_name = "SECONDS", default_value_t = 180, value_parser = value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
    /// The hdc program
    #[arg(long, value_name = "PATH", env = "SCENEREVIVE_HDC", default_value = "hdc")]
    pub hdc: PathBuf,
    /// The app's bundle name
    #[arg(long, value_name = "NAME", default_value = "org.scenerevive.demo", value_parser = shell_word)]
    pub bundle: String,
    /// The ability to start
    #[arg(long, value_name = "NAME", default_value = "EntryAbility", value_parser = shell_word)]
    pub ability: String,
    /// A link that takes the app to its 3D page, given at each start
    #[arg(long, value_name = "URI", value_parser = quotable)]
    pub uri: Option<String>,
}

impl Options {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}

fn file_text(path: &str) -> std::io::Result<String> {
    fs::read_to_string(path)
}

/// It goes to the device's shell in single quotes.
fn quotable(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_graphic() && !"'\"\\".contains(c));
    if is_plain {
        Ok(text.into())
    } else {
        Err("percent-encode its spaces, quotes, backslashes and all that is not ASCII")
    }
}

fn existing_file(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_file()).ok_or("there is no such file")
}

/// hdc joins its arguments into one line for the device's shell.
fn shell_word(text: &str) -> Result<String, &'static str> {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if is_plain { Ok(text.into()) } else { Err("start with a letter, and use only letters, digits and . _ -") }
}
