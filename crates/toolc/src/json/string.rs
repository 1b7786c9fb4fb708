//! JSON strings: finding their ends, and their escapes both ways.

use std::fmt::Write;

/// Appends `text` as a JSON string.
pub(crate) fn push_string(out: &mut String, mut text: &str) {
    out.reserve(text.len() + 2);
    out.push('"');
    loop {
        let (plain, rest) = text.split_at(next_special(text.as_bytes(), 0));
        out.push_str(plain);
        match rest.as_bytes().first() {
            None => return out.push('"'),
            Some(b'"') => out.push_str("\\\""),
            Some(b'\\') => out.push_str("\\\\"),
            Some(b'\n') => out.push_str("\\n"),
            Some(b'\r') => out.push_str("\\r"),
            Some(b'\t') => out.push_str("\\t"),
            Some(control) => drop(write!(out, "\\u{control:04x}")),
        }
        text = &rest[1..];
    }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::new();
    push_string(&mut out, text);
    out
}

/// The text of a scanned string, and whether all of its surrogates were paired.
pub(super) fn unescape(mut rest: &str) -> (String, bool) {
    let mut text = String::with_capacity(rest.len());
    let mut whole = true;
    loop {
        let (plain, escape) = rest.split_at(next_special(rest.as_bytes(), 0));
        text.push_str(plain);
        let Some(&letter) = escape.as_bytes().get(1) else {
            return (text, whole);
        };
        if letter == b'u' {
            rest = escape;
            let units = std::iter::from_fn(|| {
                let (digits, after) = rest.strip_prefix("\\u")?.split_at(4);
                rest = after;
                u16::from_str_radix(digits, 16).ok()
            });
            for decoded in char::decode_utf16(units) {
                whole &= decoded.is_ok();
                text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            continue;
        }
        text.push(match letter {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            other => char::from(other),
        });
        rest = &escape[2..];
    }
}

/// The first quote, backslash or control byte at or after `from`, or the length.
#[inline]
pub(super) fn next_special(bytes: &[u8], from: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    let mut at = from;
    while let Some(chunk) = bytes.get(at..).and_then(|rest| rest.first_chunk::<8>()) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping bit 1 moves the quote to 0x20, next to the control bytes.
        let quote_or_control = below(word ^ (ONES * 2), 0x21);
        let backslash = below(word ^ (ONES * u64::from(b'\\')), 1);
        let hits = (quote_or_control | backslash) & (ONES * 0x80);
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes
        .get(at)
        .is_some_and(|&b| b >= 0x20 && b != b'"' && b != b'\\')
    {
        at += 1;
    }
    at
}

/// Whether a scanned string, with its quotes, has half of a surrogate pair.
pub(super) fn has_lone_surrogate(raw: &str) -> bool {
    (raw.contains("\\ud") || raw.contains("\\uD")) && !unescape(&raw[1..raw.len() - 1]).1
}
