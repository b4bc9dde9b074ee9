use scenerevive_core::host::{EffectKind, FileRequest};
use scenerevive_core::{Authority, Now};
use serde_json::{Value, json};

use crate::app::with;

/// The authority with component 1, its proxy's permission, and what it loads.
fn attach(options: Value, src: &str) -> Result<(Authority, Value, Vec<String>), String> {
    let mut authority = Authority::new(Now::default());
    let handle = authority.open(Now::default(), &with(json!({ "taskIds": ["a"] }), options).to_string(), "files")?;
    authority.attach(Now::default(), handle, src)?;
    authority.attach(Now::default(), handle, src)?;
    let effects = authority.take_effects();
    let texts = |kind| effects.iter().filter(move |effect| effect.kind == kind).map(|effect| effect.text.clone());
    let permission = serde_json::from_str(&texts(EffectKind::Register).next().unwrap()).unwrap();
    Ok((authority, permission, texts(EffectKind::Load).collect()))
}

fn candidates(authority: &mut Authority, url: &str) -> Option<Vec<String>> {
    authority.candidates(1, &FileRequest { url: url.into(), is_main_frame: false, range: None })
}

#[test]
fn a_bundled_page_is_loaded_once_from_the_virtual_origin() {
    for src in
        ["viewer/index.html?m=a/b:c", "./viewer/index.html?m=a/b:c", "resource://rawfile/viewer/index.html?m=a/b:c"]
    {
        let (mut authority, _, loads) = attach(json!({}), src).unwrap();
        assert_eq!(loads, ["https://scenerevive.invalid/index.html?m=a/b:c"]);
        assert_eq!(candidates(&mut authority, &loads[0]).unwrap(), ["viewer/index.html"]);
    }
}

#[test]
fn requests_stay_inside_the_pages_folder() {
    let (mut authority, ..) = attach(json!({}), "viewer/index.html").unwrap();
    let mut files = |path: &str| candidates(&mut authority, &format!("https://scenerevive.invalid{path}")).unwrap();
    assert_eq!(files("/"), ["viewer/index.html"]);
    assert_eq!(files("/assets//a.b.MJS?v=1#x"), ["viewer/assets/a.b.MJS"]);
    assert_eq!(files("/%E6%A4%85%20a.glb"), ["viewer/椅 a.glb"]);
    assert_eq!(files("/%2e%2e/../secret.wasm"), ["viewer/secret.wasm"]);
    for path in ["/..%2fsecret", "/a%2f..%2f..%2fsecret", "/..%5csecret", "/a%00.js", "/%ff"] {
        assert!(files(path).is_empty(), "{path}");
    }
    assert_eq!(candidates(&mut authority, "https://cdn.example/index.html"), None);
}

#[test]
fn a_remote_page_is_served_from_rawfile_only_when_asked() {
    let page = "https://shop.example/a.html";
    assert_eq!(candidates(&mut attach(json!({}), page).unwrap().0, page), None);
    assert_eq!(
        candidates(&mut attach(json!({ "rawfileDir": "shop/" }), page).unwrap().0, page).unwrap(),
        ["shop/a.html"]
    );
}

#[test]
fn the_permission_names_each_origin_with_all_four_keys() {
    let origins = json!({ "origins": ["https://Shop.example:443/", "http://localhost:5173", "https://商店.example"] });
    let (mut authority, permission, loads) = attach(with(origins, json!({ "watch": true })), "").unwrap();
    let entries = json!([
        { "scheme": "https", "host": "shop.example", "port": "", "path": "" },
        { "scheme": "http", "host": "localhost", "port": "5173", "path": "" },
        { "scheme": "https", "host": "xn--czrs0t.example", "port": "", "path": "" },
    ]);
    assert_eq!(permission, json!({ "javascriptProxyPermission": { "urlPermissionList": entries } }));
    let rules = &authority.start_scripts(1, "").unwrap()[0].script_rules;
    assert_eq!(rules[..2], ["https://shop.example", "http://localhost:5173"]);
    assert!(loads.is_empty());
}

#[test]
fn a_bad_option_is_named() {
    let cases = [
        (json!({ "taskIds": [] }), "a.html", "taskIds must name"),
        (json!({ "taskIds": "a" }), "a.html", "taskIds: invalid type"),
        (json!({ "taskIds": ["a b"] }), "a.html", "taskIds: \"a b\" must be"),
        (json!({ "taskIds": ["a", "a"] }), "a.html", "twice"),
        (json!({ "firstEpoch": 1.5 }), "a.html", "firstEpoch"),
        (json!({ "firstEpoch": 2_000_000 }), "a.html", "firstEpoch"),
        (json!({ "resumeKey": "" }), "a.html", "resumeKey is empty"),
        (json!({ "origins": ["shop.example"] }), "a.html", "is not an origin"),
        (json!({ "origins": ["https://*.example"] }), "a.html", "is not an origin"),
        (json!({ "origins": ["https://shop.example/room"] }), "a.html", "is not an origin"),
        (json!({ "rawfileDir": "../x" }), "a.html", "rawfileDir"),
        (json!({}), "", "origins must be named"),
        (json!({}), "file:///a.html", "neither"),
        (json!({}), "../a.html", "neither"),
    ];
    for (options, src, wanted) in cases {
        let error = attach(options, src).err().unwrap_or_default();
        assert!(error.contains(wanted), "{wanted:?} is not in {error:?}");
    }
}
