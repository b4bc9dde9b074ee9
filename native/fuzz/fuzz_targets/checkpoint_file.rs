//! The input is read as a file, and as the body of a file whose checksum is right.

#![no_main]

use libfuzzer_sys::fuzz_target;
use scenerevive_core::record::{Record, file_key, with_header};
use scenerevive_core::{Authority, Event, Method, Now};

const PAGE: &str = "https://shop.example/";

fuzz_target!(|input: &[u8]| {
    let Ok(mut record) = Record::decode(input).or_else(|_| Record::decode(&with_header(input))) else { return };
    let file = record.encode();
    Record::decode(&file).unwrap();

    record.key = file_key("k", &["a".into()]);
    let now = Now::default();
    let mut authority = Authority::new(now);
    let handle = authority.open(now, r#"{"taskIds":["a"],"resumeKey":"k"}"#, "files").unwrap();
    authority.attach(now, handle, PAGE).unwrap();
    authority.handle(now, handle, Event::Stored(Some(record)));
    let answer = authority.call(now, handle, Method::Hello, PAGE, Ok(r#"{"protocol":1,"documentId":"d"}"#));
    serde_json::from_str::<serde::de::IgnoredAny>(&answer).unwrap();
    authority.take_effects();
});
