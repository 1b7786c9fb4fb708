//! Matches a URI against a template that the compiler has split.

use percent_encoding::percent_decode_str;

use super::text::Part;
use crate::json::Object;
use crate::schema::Schema;

/// Matching takes memory for each byte and each part.
const LONGEST: usize = 4096;

/// The variables of a URI that fits the template, as a JSON object.
pub(crate) fn variables(template: &[Part], input: &Schema, uri: &str) -> Option<String> {
    if let [Part::Text(fixed)] = template {
        return (*fixed == uri).then(|| "{}".to_owned());
    }
    let has_start = !matches!(template.first(), Some(Part::Text(start)) if !uri.starts_with(start));
    if !has_start || uri.len() > LONGEST {
        return None;
    }
    let mut search = Search {
        uri,
        tried: vec![false; template.len() * (uri.len() + 1)],
        found: Vec::new(),
    };
    if !search.fits(template, 0) {
        return None;
    }
    let mut is_sound = true;
    let json = Object::text(|object| {
        for (name, raw, has_segments) in search.found.iter().rev() {
            let is_number = !raw.starts_with('0') && raw.bytes().all(|byte| byte.is_ascii_digit());
            if is_number && input.wants_no_string(name) {
                object.named(name, raw);
                continue;
            }
            match percent_decode_str(raw).decode_utf8() {
                Ok(value) if stays_inside(&value, *has_segments) => {
                    object.named(name, &crate::json::quoted(&value))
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
    let has_drive = has_segments && value.get(1..2) == Some(":");
    let has_bad_character =
        value.contains(|c: char| c.is_control() || c == '\\' || c == '/' && !has_segments);
    !has_bad_character
        && !has_drive
        && !has_dot_segment(value)
        && !value.split('/').any(str::is_empty)
}

struct Search<'a> {
    uri: &'a str,
    /// The ends that each variable has had. No end is tried twice, which keeps the search linear.
    tried: Vec<bool>,
    /// Last first.
    found: Vec<(&'static str, &'a str, bool)>,
}

impl Search<'_> {
    fn fits(&mut self, parts: &[Part], at: usize) -> bool {
        let Some((part, rest)) = parts.split_first() else {
            return at == self.uri.len();
        };
        let (name, has_segments) = match *part {
            Part::Text(text) => {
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
