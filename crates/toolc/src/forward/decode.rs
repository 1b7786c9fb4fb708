//! From the bytes of a reply to its content, by what its headers declare.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use mime_guess::mime::{CHARSET, Mime};
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap};

/// The most content encodings of one reply. No real server stacks more, and each takes time to undo.
const MOST_ENCODINGS: usize = 3;

/// Undoes `Content-Encoding`. It stops once the content is past the limit, so a longer result is cut.
pub(super) fn decompress(
    mut body: Vec<u8>,
    headers: &HeaderMap,
    limit: usize,
) -> Result<Vec<u8>, String> {
    let listed = headers.get_all(CONTENT_ENCODING).iter();
    let listed: Vec<_> = listed
        .map(|value| String::from_utf8_lossy(value.as_bytes()))
        .collect();
    let names = listed
        .iter()
        .flat_map(|list| list.split(','))
        .map(str::trim);
    for (undone, name) in names.rev().enumerate() {
        if body.is_empty() {
            break;
        }
        let decoder: Box<dyn Read> = match &*name.to_ascii_lowercase() {
            _ if undone == MOST_ENCODINGS => {
                return Err(format!(
                    "it has more than {MOST_ENCODINGS} content encodings"
                ));
            }
            "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(&*body)),
            "deflate" => Box::new(ZlibDecoder::new(&*body)),
            "br" => Box::new(brotli_decompressor::Decompressor::new(&*body, 4096)),
            // Object stores put these names, or a charset, in the header of a body that is not encoded.
            "" | "identity" | "none" | "binary" | "aws-chunked" => continue,
            _ if Encoding::for_label(name.as_bytes()).is_some() => continue,
            _ => {
                return Err(format!(
                    "its content encoding is {name:.40}, and only gzip, deflate and br can be read"
                ));
            }
        };
        let mut content = Vec::new();
        let read = decoder.take(limit as u64 + 1).read_to_end(&mut content);
        read.map_err(|error| {
            format!("its content encoding is {name}, and it is not valid in that ({error})")
        })?;
        body = content;
        if body.len() > limit {
            break;
        }
    }
    Ok(body)
}

/// The `charset` of `Content-Type`.
pub(super) fn charset(headers: &HeaderMap) -> Option<String> {
    let media_type: Mime = headers.get(CONTENT_TYPE)?.to_str().ok()?.parse().ok()?;
    Some(media_type.get_param(CHARSET)?.to_string())
}

/// Text, with U+FFFD for whatever could not be read.
pub(super) struct Text<'a> {
    pub text: Cow<'a, str>,
    /// Why the text may not match the bytes: an unknown charset, or bytes that are invalid in it.
    pub problem: Option<String>,
}

/// Decodes a body as text. A byte order mark overrides the charset, and the default is UTF-8.
pub(super) fn text<'a>(bytes: &'a [u8], charset: Option<&str>) -> Text<'a> {
    let known = charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (text, used, is_malformed) = known.unwrap_or(UTF_8).decode(bytes);
    let problem = match (charset, known) {
        (Some(label), None) if is_malformed || !bytes.is_ascii() => {
            Some(format!("its charset {label:.40} is not known"))
        }
        _ if !is_malformed => None,
        (None, _) if used == UTF_8 => {
            Some("it is not UTF-8, and its Content-Type names no charset".to_owned())
        }
        _ => Some(format!(
            "it is not valid {}, as it claims to be",
            used.name()
        )),
    };
    Text { text, problem }
}
