//! Keeps a credential that an API echoes from the model, and leaves the rest of the reply as it is.

use std::borrow::Cow;

use super::style::escape;
use crate::json::kinds::STRING;
use crate::json::{Document, push_string, quoted};

pub(super) const REDACTED: &str = "[redacted]";
pub(super) const NOTICE: &str = "The API's reply held a credential of this server's, which was replaced with [redacted]. That text is not the API's, so do not write it back.";

/// A shorter secret is not redacted, since it would match ordinary text.
const SHORTEST: usize = 6;
/// A secret shorter than this may be part of another word by chance, so it is redacted only where it stands alone.
const SHORTEST_UNMISTAKABLE: usize = 16;

/// Each spelling that must not come back in a reply, the longest first.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() < SHORTEST {
            return;
        }
        let in_json = quoted(secret);
        let in_json = &in_json[1..in_json.len() - 1];
        for spelling in [
            secret,
            &escape(secret),
            in_json,
            &in_json.replace('/', "\\/"),
        ] {
            if !self.0.iter().any(|known| known == spelling) {
                self.0.push(spelling.to_owned());
            }
        }
        self.0
            .sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    }

    pub fn extend(&mut self, others: &Self) {
        self.0.extend_from_slice(&others.0);
        self.0
            .sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    }

    /// Redacts a whole body. In JSON, and in lines of JSON, only strings change.
    pub fn redact_body<'a>(&self, body: &'a str) -> Cow<'a, str> {
        let is_spelt_out = self.0.iter().any(|secret| body.contains(secret));
        // A backslash escape can hide a secret from the plain search.
        if self.0.is_empty() || !is_spelt_out && !body.contains('\\') {
            return body.into();
        }
        self.redact_json(body).unwrap_or_else(|| {
            let lines = body.split_inclusive('\n');
            let clean: String = lines
                .map(|line| {
                    let json = line.starts_with(['{', '[']).then(|| self.redact_json(line));
                    json.flatten().unwrap_or_else(|| self.redact(line))
                })
                .collect();
            if clean == body {
                body.into()
            } else {
                clean.into()
            }
        })
    }

    /// `None` if the text is no JSON.
    fn redact_json<'a>(&self, json: &'a str) -> Option<Cow<'a, str>> {
        let document = Document::parse_own(json).ok()?;
        let mut clean = String::new();
        let mut done = 0;
        for string in document.root().descendants().filter(|node| node.is(STRING)) {
            if let Cow::Owned(redacted) = self.redact(&string.text()) {
                let start = string.raw().as_ptr().addr() - json.as_ptr().addr();
                clean.push_str(&json[done..start]);
                push_string(&mut clean, &redacted);
                done = start + string.raw().len();
            }
        }
        Some(if done == 0 {
            json.into()
        } else {
            (clean + &json[done..]).into()
        })
    }

    /// Redacts one value. The result is borrowed if it held no secret.
    pub fn redact<'a>(&self, value: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(value);
        for secret in &self.0 {
            let mut clean = String::new();
            let mut done = 0;
            for (start, _) in text.match_indices(secret) {
                let end = start + secret.len();
                if secret.len() >= SHORTEST_UNMISTAKABLE
                    || stands_alone(&text.as_bytes()[..start], &text.as_bytes()[end..])
                {
                    clean.extend([&text[done..start], REDACTED]);
                    done = end;
                }
            }
            if done > 0 {
                text = (clean + &text[done..]).into();
            }
        }
        text
    }
}

/// Whether what lies between these is no part of a longer word or number.
fn stands_alone(before: &[u8], after: &[u8]) -> bool {
    let begins = match before {
        // The end of an escape, such as `%20` or `\n`.
        [.., b'%', _, _] | [.., b'\\', _] => true,
        [.., digit, b'.'] => !digit.is_ascii_digit(),
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    };
    let ends = match after {
        [b'.', digit, ..] => !digit.is_ascii_digit(),
        [first, ..] => !first.is_ascii_alphanumeric(),
        [] => true,
    };
    begins && ends
}
