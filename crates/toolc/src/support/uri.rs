//! One spelling for URIs that mean the same. Clients parse a URI and write it again, as `new URL()` does.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// A URI in normal form: its scheme is in lower case, and only delimiters stay escaped. A web address also has its host
/// in lower case, no default port, and a path.
pub(crate) fn normal(uri: &str) -> Cow<'_, str> {
    let mut uri = normal_part(uri, true);
    if let Some((_, end)) = web_host(&uri).filter(|(_, end)| !uri[*end..].starts_with('/')) {
        uri.to_mut().insert(end, '/');
    }
    uri
}

/// As `normal`, for a piece of a template. `is_start` says whether the piece begins the URI.
pub(crate) fn normal_part(text: &str, is_start: bool) -> Cow<'_, str> {
    let mut text = unescaped(text);
    if !is_start {
        return text;
    }
    let scheme = text.find(':').unwrap_or_default();
    if text[..scheme].bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_mut()[..scheme].make_ascii_lowercase();
    }
    if let Some((port, end)) = web_host(&text) {
        let origin = text[..end].to_ascii_lowercase();
        text.to_mut()
            .replace_range(..end, origin.strip_suffix(port).unwrap_or(&origin));
    }
    text
}

/// The default port of a web address, and where its host ends.
fn web_host(uri: &str) -> Option<(&'static str, usize)> {
    let (port, rest) = (uri.strip_prefix("https://").map(|rest| (":443", rest)))
        .or_else(|| Some((":80", uri.strip_prefix("http://")?)))?;
    Some((
        port,
        uri.len() - rest.len() + rest.find(['/', '?', '#']).unwrap_or(rest.len()),
    ))
}

fn unescaped(text: &str) -> Cow<'_, str> {
    let Some((before, rest)) = text.split_once('%') else {
        return text.into();
    };
    let mut bytes = before.as_bytes().to_vec();
    for piece in rest.split('%') {
        let digits = piece
            .get(..2)
            .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if byte.is_ascii_control() || b"%:/?#[]@!$&'()*+,;=".contains(&byte) => {
                bytes.extend(format!("%{byte:02X}").bytes())
            }
            Some(byte) => bytes.push(byte),
            // A bare `%` is escaped, or it could form a new escape with what is decoded after it.
            None => bytes.extend(b"%25"),
        }
        bytes.extend(&piece.as_bytes()[digits.map_or(0, str::len)..]);
    }
    String::from_utf8(bytes).map_or(text.into(), Cow::Owned)
}

/// Whether a notice about one URI concerns a subscriber of the other. Escapes are ignored, since a program that
/// announces a change seldom escapes its URI.
pub(crate) fn is_alike(one: &str, other: &str) -> bool {
    one == other || percent_decode_str(&normal(one)).eq(percent_decode_str(&normal(other)))
}
