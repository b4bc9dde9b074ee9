//! A bundled page's web server: which rawfile answers a request, and with what.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::host::{Body, FileRequest, FoundFile, Header, Reply};
use crate::limits::MEDIA_RANGE_MAX_BYTES;
use crate::site::web_url;

const INDEX: &str = "index.html";

pub struct Bundle {
    /// Under rawfile/, with a slash at its end unless it is rawfile/ itself.
    folder: String,
    src: Url,
    /// The page was last served for a route in this folder, so that is where its relative URLs point. It is still
    /// encoded, since a route may hold text that no file name can.
    route_folder: Option<String>,
}

impl Bundle {
    pub fn new(folder: String, src: Url) -> Self {
        Self { folder, src, route_folder: None }
    }

    /// The rawfiles that may answer, best first. `None` for another origin. `address` is where the page was last.
    pub fn candidates(&self, request: &FileRequest, address: Option<&Url>) -> Option<Vec<String>> {
        let url = web_url(&request.url).filter(|url| url.origin() == self.src.origin())?;
        let Some(page) = file_path(self.src.path()) else { return Some(Vec::new()) };
        let mut paths = Vec::from_iter(file_path(url.path()));
        if !request.is_main_frame {
            let folder = self.route_folder.as_ref().filter(|_| !url.path().ends_with('/'));
            let relative = folder.and_then(|folder| file_path(url.path().strip_prefix(folder)?));
            paths.extend(relative.map(|rest| format!("{}{rest}", folder_of(&page))));
        } else if is_route(&url) || address.is_some_and(|address| address.path() == url.path()) {
            paths.push(page);
            paths.extend(is_route(&self.src).then(|| INDEX.into()));
        }
        Some(paths.iter().map(|path| format!("{}{path}", self.folder)).collect())
    }

    pub fn reply(&mut self, request: &FileRequest, file: Option<&FoundFile>) -> Reply {
        let Some(file) = file else { return Reply::empty(404, "Not Found", Body::Reason) };
        if request.is_main_frame {
            let names_file = |url: &Url| file_path(url.path()).as_deref() == file.path.strip_prefix(&self.folder);
            let route = web_url(&request.url).filter(|url| !names_file(url));
            self.route_folder = route.map(|url| folder_of(url.path()).into());
        }
        let mime_type = mime_type(&file.path).unwrap_or("application/octet-stream");
        let mut reply = Reply { mime_type, length: file.size, ..Reply::empty(200, "OK", Body::Copy) };
        reply.headers.push(Header::new("Accept-Ranges", "bytes".into()));
        if let Some(range) = request.range.as_deref().and_then(|text| Range::read(text, file.size)) {
            let is_media = mime_type.starts_with("video/") || mime_type.starts_with("audio/");
            // A player asks for the rest by itself, and a film must not be copied whole at each seek.
            let most = if is_media && !file.is_in_only_hap { MEDIA_RANGE_MAX_BYTES } else { u64::MAX };
            range.apply(&mut reply, file.size, most);
        }
        // ArkWeb reads a `$rawfile` from one HAP for the whole process, from the skipped offset to the file's end.
        if file.is_in_only_hap && reply.start == reply.skipped && reply.start + reply.length == file.size {
            reply.body = Body::Rawfile;
        }
        reply
    }
}

/// One range of a `Range` header.
struct Range {
    start: u64,
    /// Exclusive, and at most the file's size.
    end: u64,
    /// What ArkWeb skips of the body by itself: the start, unless the range counts from the file's end.
    skipped: u64,
}

impl Range {
    /// A server may ignore a header that it does not understand, and ArkWeb does so for several ranges.
    fn read(header: &str, size: u64) -> Option<Self> {
        let (first, last) = header.trim().strip_prefix("bytes=")?.split_once('-')?;
        let (first, last) = (first.trim(), last.trim());
        if first.is_empty() {
            return Some(Self { start: size.saturating_sub(last.parse().ok()?), end: size, skipped: 0 });
        }
        let start = first.parse().ok()?;
        let last = if last.is_empty() { u64::MAX } else { last.parse().ok()? };
        (start <= last).then(|| Self { start, end: last.saturating_add(1).min(size), skipped: start })
    }

    fn apply(self, reply: &mut Reply, size: u64, most_bytes: u64) {
        let length = self.end.saturating_sub(self.start).min(most_bytes);
        let bytes = if length == 0 {
            *reply = Reply::empty(416, "Range Not Satisfiable", Body::Copy);
            "*".into()
        } else {
            (reply.status, reply.reason) = (206, "Partial Content");
            (reply.start, reply.length, reply.skipped) = (self.start, length, self.skipped);
            format!("{}-{}", self.start, self.start + length - 1)
        };
        reply.headers.push(Header::new("Content-Range", format!("bytes {bytes}/{size}")));
    }
}

pub fn is_file_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(|c: char| c.is_control() || c == '/' || c == '\\')
}

/// A dot does not make a file of `/sofa/2.5-seater`. Only a known type does.
fn is_route(url: &Url) -> bool {
    mime_type(url.path()).is_none()
}

fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

fn file_path(url_path: &str) -> Option<String> {
    let index = if url_path.ends_with('/') { INDEX } else { "" };
    let path = percent_decode_str(url_path).decode_utf8().ok()? + index;
    let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
    names.iter().all(|name| is_file_name(name)).then(|| names.join("/"))
}

/// The types that a browser insists on, and those of 3D assets. It sniffs or ignores the rest.
fn mime_type(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "html" | "htm" => "text/html",
        "js" | "mjs" | "cjs" => "text/javascript",
        "css" => "text/css",
        "json" | "map" => "application/json",
        "wasm" => "application/wasm",
        "xml" => "application/xml",
        "txt" | "glsl" | "wgsl" => "text/plain",
        "glb" => "model/gltf-binary",
        "gltf" => "model/gltf+json",
        "ktx2" => "image/ktx2",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "gif" => "image/gif",
        "svg" => "image/svg+xml",
        "ico" => "image/x-icon",
        "mp4" => "video/mp4",
        "webm" => "video/webm",
        "mp3" => "audio/mpeg",
        "ogg" => "audio/ogg",
        "wav" => "audio/wav",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        "ttf" => "font/ttf",
        "otf" => "font/otf",
        _ => return None,
    })
}
