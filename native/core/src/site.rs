//! Where a component's page comes from, and who may call its proxy.

use serde::Serialize;
use serde_json::json;
use url::{Origin, Url};

use crate::bundle::{Bundle, is_file_name};
use crate::host::NativeOptions;
use crate::limits::ORIGINS_MAX;

/// `.invalid` never resolves, so a request that escapes the interception reaches nobody.
const VIRTUAL_ROOT: &str = "https://scenerevive.invalid/";
const RAWFILE_SCHEME: &str = "resource://rawfile/";

#[derive(Clone)]
pub struct Site {
    origins: Vec<Origin>,
    /// The folder under rawfile/ that is served, with a slash at its end unless it is rawfile/ itself.
    folder: Option<String>,
    pub src: Option<Url>,
}

/// ArkWeb drops an entry that lacks one of these keys.
#[derive(Serialize)]
struct UrlPermission {
    scheme: String,
    host: String,
    port: String,
    path: &'static str,
}

impl UrlPermission {
    fn of(origin: &Origin) -> Option<Self> {
        let url = web_url(&origin.ascii_serialization())?;
        let port = url.port().map(|port| port.to_string()).unwrap_or_default();
        Some(Self { scheme: url.scheme().into(), host: url.host_str()?.into(), port, path: "" })
    }
}

/// Only http and https pages have an origin that can be trusted with anything.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "https" | "http"))
}

impl Site {
    pub fn new(options: &NativeOptions) -> Result<Self, String> {
        let named = options.origins.as_deref().unwrap_or_default();
        if named.len() > ORIGINS_MAX {
            return Err(format!("origins must name at most {ORIGINS_MAX} origins"));
        }
        let origins = named.iter().map(|text| read_origin(text)).collect::<Result<_, _>>()?;
        let folder = options.rawfile_dir.as_deref().map(read_folder).transpose()?;
        Ok(Self { origins, folder, src: None })
    }

    pub fn with_src(&self, src: &str) -> Result<Self, String> {
        let mut site = self.clone();
        if src.is_empty() {
            if site.origins.is_empty() {
                return Err("origins must be named when the app loads the page itself".into());
            }
            if site.folder.is_some() {
                return Err("rawfileDir needs a src, whose origin it serves".into());
            }
            return Ok(site);
        }
        let url = match web_url(src) {
            Some(url) => url,
            None => site.bundled_url(src)?,
        };
        if !site.allows(&url.origin()) && (site.origins.is_empty() || site.folder.is_some()) {
            site.origins.push(url.origin());
        }
        site.src = Some(url);
        Ok(site)
    }

    /// Serves the page's own folder as the root, so that a bundler's `/assets/...` URLs work.
    fn bundled_url(&mut self, src: &str) -> Result<Url, String> {
        let bad = || format!("src {src:?} is neither an https URL nor a path under rawfile/");
        let mut page = src.strip_prefix(RAWFILE_SCHEME).unwrap_or(src);
        let path = page.split(['?', '#']).next().unwrap_or_default();
        if path.contains(':') || path.starts_with("//") {
            return Err(bad());
        }
        if self.folder.is_none() {
            let (folder, file) = page.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            self.folder = Some(read_folder(folder).map_err(|_| bad())?);
            page = file;
        }
        Url::parse(&format!("{VIRTUAL_ROOT}{}", page.trim_start_matches('/'))).map_err(|_| bad())
    }

    pub fn allows(&self, origin: &Origin) -> bool {
        self.origins.contains(origin)
    }

    pub fn allows_text(&self, origin: &str) -> bool {
        web_url(origin).is_some_and(|url| self.allows(&url.origin()))
    }

    /// ArkWeb keeps one entry for each host, so origins that share a host share an entry, whose empty port matches
    /// every port. No entry can name two schemes, so then there is no list. Each calling frame is checked here anyway.
    pub fn permission(&self) -> String {
        let mut entries: Vec<UrlPermission> = Vec::new();
        for entry in self.origins.iter().filter_map(UrlPermission::of) {
            match entries.iter_mut().find(|other| other.host == entry.host) {
                Some(other) if other.scheme != entry.scheme => return String::new(),
                Some(other) if other.port != entry.port => other.port.clear(),
                Some(_) => {}
                None => entries.push(entry),
            }
        }
        json!({ "javascriptProxyPermission": { "urlPermissionList": entries } }).to_string()
    }

    pub fn script_rules(&self) -> Vec<String> {
        self.origins.iter().map(Origin::ascii_serialization).collect()
    }

    /// The origin that the bundle answers for, if the network could answer for it too.
    pub fn shadowed_origin(&self) -> Option<String> {
        let is_real = |src: &&Url| self.folder.is_some() && !src.host_str().unwrap_or_default().ends_with(".invalid");
        self.src.as_ref().filter(is_real).map(|src| src.origin().ascii_serialization())
    }

    /// The folder that answers for the origin of `src`, if there is one.
    pub fn bundle(&self) -> Option<Bundle> {
        Some(Bundle::new(self.folder.clone()?, self.src.clone()?))
    }
}

fn read_origin(text: &str) -> Result<Origin, String> {
    web_url(text)
        .filter(|url| url.as_str() == format!("{}/", url.origin().ascii_serialization()) && !text.contains('*'))
        .map(|url| url.origin())
        .ok_or_else(|| format!("origins: {text:?} is not an origin such as https://shop.example, with no path or *"))
}

fn read_folder(text: &str) -> Result<String, String> {
    let names = text.split('/').filter(|name| !matches!(*name, "" | "."));
    names
        .map(|name| is_file_name(name).then(|| format!("{name}/")))
        .collect::<Option<String>>()
        .ok_or_else(|| format!("rawfileDir {text:?} is not a folder under rawfile/"))
}
