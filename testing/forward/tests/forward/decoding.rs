//! Replies in other charsets and content encodings.

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use toolc::{Status, json};
use toolc_testkit::assert_has;
use toolc_testkit::upstream::Upstream;

use crate::{call, get, written};

fn all(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    all(GzEncoder::new(bytes, Compression::fast()))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[tokio::test]
async fn a_result_and_an_error_are_read_as_they_declare() {
    let text = r#"{"id":1}"#;
    let plain = text.as_bytes();
    let packed = |name: &str| format!("application/json\ncontent-encoding: {name}");
    for (headers, body, expected) in [
        (
            "text/plain; charset=ISO-8859-1".to_owned(),
            b"M\xfcller".to_vec(),
            "Müller",
        ),
        (
            "text/csv;charset=\"Shift_JIS\"".to_owned(),
            b"\x93\x8c\x8b\x9e".to_vec(),
            "東京",
        ),
        (
            "text/plain; charset=utf-16".to_owned(),
            utf16("\u{feff}東京", u16::to_be_bytes),
            "東京",
        ),
        (
            "text/plain; charset=UTF-16LE".to_owned(),
            utf16("東京", u16::to_le_bytes),
            "東京",
        ),
        ("application/json".to_owned(), "\u{feff}[1]".into(), "[1]"),
        (
            "text/plain; charset=latin1\ncontent-encoding: gzip".to_owned(),
            gzip(b"\xe7a"),
            "ça",
        ),
        (packed("x-gzip"), gzip(plain), text),
        (
            packed("GZIP"),
            [gzip(&plain[..3]), gzip(&plain[3..])].concat(),
            text,
        ),
        (packed("gzip, gzip"), gzip(&gzip(plain)), text),
        (
            packed("deflate"),
            all(ZlibEncoder::new(plain, Compression::fast())),
            text,
        ),
        (
            packed("br"),
            [b"\x8b\x03\x80", plain, b"\x03"].concat(),
            text,
        ),
        (packed("identity"), plain.to_vec(), text),
    ] {
        let answering =
            |status| Upstream::answering(&format!("{status}\ncontent-type: {headers}"), &*body);
        let outcome = get(&answering("200 OK")).await;
        assert_eq!(
            (outcome.status(), &*outcome.text()),
            (Status::Ok, expected),
            "{headers}"
        );
        let error = get(&answering("404 No")).await.text();
        assert_eq!(
            error,
            format!("The API answered 404 Not Found.\n{expected}"),
            "{headers}"
        );
    }
}

#[tokio::test]
async fn a_declared_output_and_a_handler_get_the_decoded_text() {
    let thing = b"{\"id\":1,\"url\":\"u\",\"owner\":{\"login\":\"M\xfcller\",\"email\":null}}";
    let api = Upstream::answering(
        "200 OK\ncontent-type: application/json; charset=ISO-8859-1",
        thing,
    );
    for (tool, arguments) in [("replace_thing", json!({"id": 1})), ("owner_of", json!({}))] {
        let outcome = call(&written(&api), tool, arguments).await;
        assert_eq!(
            outcome.structured(),
            Some(json!({"id": 1, "owner": {"login": "Müller"}})),
            "{tool}"
        );
    }
}

#[tokio::test]
async fn what_cannot_be_decoded_is_an_error_that_says_why() {
    let whole = gzip(b"some text");
    for (headers, body, why) in [
        (
            "text/plain",
            &b"M\xfcller"[..],
            "not UTF-8, and its Content-Type names no charset",
        ),
        ("text/plain; charset=utf-8", b"M\xfcller", "not valid UTF-8"),
        (
            "text/plain; charset=klingon",
            b"\xc3\xa9",
            "charset klingon is not known",
        ),
        (
            "text/plain\ncontent-encoding: zstd",
            b"(\xb5/\xfd",
            "encoding is zstd",
        ),
        (
            "image/png\ncontent-encoding: lz4",
            b"\x04\"M\x18",
            "encoding is lz4",
        ),
        (
            "text/plain\ncontent-encoding: gzip",
            &whole[..whole.len() - 4],
            "encoding is gzip, and it is not valid",
        ),
    ] {
        let api = Upstream::answering(&format!("200 OK\ncontent-type: {headers}"), body);
        let outcome = call(&written(&api), "edit_thing", json!({"id": 1})).await;
        assert_eq!(outcome.status(), Status::InvalidOutput, "{headers}");
        assert_has(&outcome.text(), why);
        assert_has(&outcome.text(), "The API took the write");
        let api = Upstream::answering(&format!("400 No\ncontent-type: {headers}"), body);
        assert_has(&get(&api).await.text(), why);
    }
}
