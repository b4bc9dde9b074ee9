//! The DevTools protocol, over the socket that ArkWeb opens in a debug app.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tungstenite::client::client_with_config;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message, WebSocket};

use super::Stop;
use super::device::Forward;
use crate::interrupt;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How often a wait looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(100);
/// A screenshot of a whole screen is one frame.
const MESSAGE_MAX_BYTES: usize = 128 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    #[serde(default)]
    r#type: String,
    #[serde(default)]
    web_socket_debugger_url: String,
}

/// One process of the app.
pub struct DevTools<'a>(pub Forward<'a>);

impl DevTools<'_> {
    pub fn browser(&self) -> Result<Session> {
        self.connect(&self.get("version")?)
    }

    /// One that closes meanwhile is left out.
    pub fn pages(&self) -> Result<Vec<Session>> {
        let targets: Vec<Target> = self.get("list")?;
        Ok(targets.iter().filter(|target| target.r#type == "page").filter_map(|page| self.connect(page).ok()).collect())
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let request = minreq::get(format!("http://127.0.0.1:{}/json/{name}", self.0.port));
        let response = request.with_follow_redirects(false).with_timeout(CONNECT_TIMEOUT.as_secs()).send()?;
        Ok(serde_json::from_slice(response.as_bytes())?)
    }

    fn connect(&self, target: &Target) -> Result<Session> {
        Session::open(self.0.port, target.web_socket_debugger_url.clone())
    }
}

/// The browser itself, or one page in it.
pub struct Session {
    socket: WebSocket<TcpStream>,
    port: u16,
    url: String,
    last_id: u64,
    pub timeout: Duration,
}

impl Session {
    /// Only the path of `url` counts: the connection goes to the forwarded port, whatever the device says.
    fn open(port: u16, url: String) -> Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
        let limit = Some(MESSAGE_MAX_BYTES);
        let config = WebSocketConfig::default().max_frame_size(limit).max_message_size(limit);
        let (socket, _) = client_with_config(url.as_str(), stream, Some(config))
            .map_err(|error| anyhow!("{error}"))
            .context("cannot connect to DevTools")?;
        socket.get_ref().set_read_timeout(Some(POLL))?;
        Ok(Self { socket, port, url, last_id: 0, timeout: CONNECT_TIMEOUT })
    }

    pub fn call<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T, Stop> {
        self.send(method, params)?;
        let deadline = Instant::now() + self.timeout;
        loop {
            let mut message = match self.receive(deadline)? {
                Received::Message(message) => message,
                Received::End(why) => return Err(Stop::Failed(why.into())),
            };
            if message["id"] != self.last_id {
                continue;
            }
            if let Some(error) = message["error"]["message"].as_str() {
                return Err(Stop::Failed(format!("{method}: {error}")));
            }
            return read(method, message["result"].take());
        }
    }

    /// For a command whose answer holds nothing.
    pub fn tell(&mut self, method: &str, params: Value) -> Result<(), Stop> {
        self.call::<Value>(method, params).map(drop)
    }

    /// Runs an expression in the page, and awaits it.
    pub fn evaluate<T: DeserializeOwned>(&mut self, expression: &str) -> Result<T, Stop> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut answer: Value = self.call("Runtime.evaluate", params)?;
        if let Some(thrown) = answer.get("exceptionDetails") {
            let texts = [&thrown["exception"]["description"], &thrown["exception"]["value"], &thrown["text"]];
            let line = texts.into_iter().find_map(|text| text.as_str()?.lines().next()).unwrap_or_default();
            return Err(Stop::Failed(line.trim_start_matches("Error: ").into()));
        }
        read("the page", answer["result"]["value"].take())
    }

    /// Sends a command that ends the process behind this session, and waits for that end. It goes by a session of
    /// its own, since an old Chromium gives a command with no answer to the next render process too.
    pub fn crash(&mut self, method: &str) -> Result<(), Stop> {
        let mut other = Self::open(self.port, self.url.clone())?;
        other.send(method, json!({}))?;
        // The browser's own close shows that the command has got through hdc.
        _ = other.socket.close(None);
        other.receive(Instant::now() + CONNECT_TIMEOUT).map(drop).or_else(Stop::unless_failed)?;
        let deadline = Instant::now() + self.timeout;
        while let Received::Message(_) = self.receive(deadline)? {}
        Ok(())
    }

    fn send(&mut self, method: &str, params: Value) -> Result<(), Stop> {
        self.last_id += 1;
        let command = json!({ "id": self.last_id, "method": method, "params": params });
        self.socket.send(Message::text(command.to_string())).map_err(|_| Stop::Failed(CLOSED.into()))
    }

    fn receive(&mut self, deadline: Instant) -> Result<Received, Stop> {
        while Instant::now() < deadline {
            if interrupt::is_requested() {
                return Err(Stop::interrupted());
            }
            match self.socket.read() {
                Ok(Message::Text(text)) => {
                    let message: Value = serde_json::from_str(&text)
                        .map_err(|error| Stop::Failed(format!("DevTools sent no valid JSON: {error}")))?;
                    let has_crashed = message["method"] == "Inspector.targetCrashed";
                    return Ok(if has_crashed { Received::End("the page died") } else { Received::Message(message) });
                }
                Ok(_) => {}
                Err(Error::Io(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                }
                Err(_) => return Ok(Received::End(CLOSED)),
            }
        }
        Err(Stop::Failed(format!("no answer from DevTools in {} s", self.timeout.as_secs())))
    }
}

const CLOSED: &str = "the app or its Web component ended";

enum Received {
    Message(Value),
    End(&'static str),
}

fn read<T: DeserializeOwned>(source: &str, value: Value) -> Result<T, Stop> {
    serde_json::from_value(value).map_err(|error| Stop::Failed(format!("{source} gave an unexpected answer: {error}")))
}
