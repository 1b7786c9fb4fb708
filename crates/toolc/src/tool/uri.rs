//! Matches a URI against a template that the compiler has split.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::spec::ToolSpec;
use super::text::Part;
use crate::json::{Object, quoted};
use crate::support::uri::{normal, normal_part};

/// The longest URI that is matched, since matching takes memory for each byte and each part.
const LONGEST: usize = 4096;

/// The variables of a URI in normal form that fits the resource's template, as a JSON object.
pub(crate) fn variables(resource: &ToolSpec, uri: &str) -> Option<String> {
    let (template, keys, (uri, query)) = match resource.uri {
        [before @ .., Part::Query(keys)] => {
            (before, *keys, uri.split_once('?').unwrap_or((uri, "")))
        }
        template => (template, &[][..], (uri, "")),
    };
    let [Part::Text(start), template @ ..] = template else {
        return None;
    };
    let start = if template.is_empty() {
        normal(start)
    } else {
        normal_part(start, true)
    };
    if !uri.starts_with(&*start) || uri.len() + query.len() > LONGEST {
        return None;
    }
    let texts = template.iter().map(|part| match part {
        Part::Text(text) => normal_part(text, false),
        _ => Cow::Borrowed(""),
    });
    let mut search = Search {
        uri,
        texts: texts.rev().collect(),
        tried: vec![false; template.len() * (uri.len() + 1)],
        found: Vec::new(),
    };
    if !search.fits(template, start.len()) {
        return None;
    }
    let in_path = search.found.len();
    search.found.reverse();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let key = keys.iter().find(|known| **known == key)?;
        search
            .found
            .extend((!value.is_empty()).then_some((*key, value, false)));
    }
    let mut is_sound = !query.contains('#');
    let json = Object::text(|object| {
        for (position, (name, raw, has_segments)) in search.found.iter().enumerate() {
            let is_number = !raw.starts_with('0') && raw.bytes().all(|byte| byte.is_ascii_digit());
            if is_number && resource.input.wants_no_string(name) {
                object.named(name, raw);
                continue;
            }
            let is_verbatim = position >= in_path || resource.about.verbatim.contains(name);
            match percent_decode_str(raw).decode_utf8() {
                Ok(value)
                    if is_verbatim && !value.contains(char::is_control)
                        || stays_inside(&value, *has_segments) =>
                {
                    object.named(name, &quoted(&value))
                }
                _ => is_sound = false,
            }
        }
    });
    is_sound.then_some(json)
}

/// Whether a path has a `.` or `..` step. Some systems take a backslash for a slash.
pub(crate) fn has_dot_segment(path: &str) -> bool {
    path.split(['/', '\\'])
        .any(|step| matches!(step, "." | ".."))
}

/// Whether a decoded value is safe to join to a path, on any system.
fn stays_inside(value: &str, has_segments: bool) -> bool {
    let has_drive = has_segments
        && matches!(value.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let has_bad_character =
        value.contains(|c: char| c.is_control() || c == '\\' || c == '/' && !has_segments);
    !has_bad_character
        && !has_drive
        && !has_dot_segment(value)
        && !value.split('/').any(str::is_empty)
}

struct Search<'a> {
    uri: &'a str,
    /// The text of each part in normal form, last first.
    texts: Vec<Cow<'static, str>>,
    /// The end positions that have been tried for each variable. None is tried twice, which keeps the search linear.
    tried: Vec<bool>,
    /// The variables that have been matched, last first.
    found: Vec<(&'static str, &'a str, bool)>,
}

impl Search<'_> {
    fn fits(&mut self, parts: &[Part], at: usize) -> bool {
        let Some((part, rest)) = parts.split_first() else {
            return at == self.uri.len();
        };
        let (name, has_segments) = match *part {
            Part::Text(_) | Part::Query(_) => {
                let text = &*self.texts[rest.len()];
                return self.uri[at..].starts_with(text) && self.fits(rest, at + text.len());
            }
            Part::Field(name, _) => (name, false),
            Part::Segments(name) => (name, true),
        };
        let uri = self.uri;
        for (offset, c) in uri[at..].char_indices() {
            let end = at + offset + c.len_utf8();
            let is_taken = matches!(c, '?' | '#') || c == '/' && !has_segments;
            if is_taken
                || std::mem::replace(&mut self.tried[rest.len() * (uri.len() + 1) + end], true)
            {
                return false;
            }
            if self.fits(rest, end) {
                self.found.push((name, &uri[at..end], has_segments));
                return true;
            }
        }
        false
    }
}
