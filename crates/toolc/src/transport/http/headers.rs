//! The headers that every request is checked by, read in one pass.

use http::header::{self, HeaderMap, HeaderValue};

pub(super) const VERSION: &str = "mcp-protocol-version";

#[derive(Default)]
pub(super) struct Headers<'a> {
    pub host: Option<&'a HeaderValue>,
    pub origin: Option<&'a HeaderValue>,
    pub authorization: Option<&'a HeaderValue>,
    content_type: Option<&'a HeaderValue>,
    pub version: Option<&'a HeaderValue>,
    pub session: Option<&'a HeaderValue>,
    accepts: Option<Accepts>,
    /// Whether one of them was given twice. A proxy in front might have taken the other value.
    pub has_repeat: bool,
}

impl<'a> Headers<'a> {
    pub fn read(map: &'a HeaderMap) -> Self {
        let mut headers = Self::default();
        for (name, value) in map {
            let place = match *name {
                header::HOST => &mut headers.host,
                header::ORIGIN => &mut headers.origin,
                header::AUTHORIZATION => &mut headers.authorization,
                header::CONTENT_TYPE => &mut headers.content_type,
                header::ACCEPT => {
                    headers.accepts.get_or_insert_default().add(value);
                    continue;
                }
                _ if name.as_str() == VERSION => &mut headers.version,
                _ if name.as_str() == "mcp-session-id" => &mut headers.session,
                _ => continue,
            };
            headers.has_repeat |= place.replace(value).is_some();
        }
        headers
    }

    pub fn is_json(&self) -> bool {
        let sent = self.content_type.map_or(&[][..], HeaderValue::as_bytes);
        let media_type = || sent.split(|&byte| byte == b';').next().unwrap_or_default();
        sent == b"application/json"
            || media_type()
                .trim_ascii()
                .eq_ignore_ascii_case(b"application/json")
    }

    /// The forms of response that the client takes. With no `Accept` header, it gets JSON.
    pub fn accepts(&self) -> Accepts {
        self.accepts.unwrap_or(Accepts {
            json: Verdict::NAMED,
            events: Verdict::default(),
        })
    }
}

/// Which forms of a response the client takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Accepts {
    json: Verdict,
    events: Verdict,
}

/// What the most specific media range says of a type.
#[derive(Clone, Copy, Default)]
struct Verdict {
    specificity: u8,
    is_accepted: bool,
}

impl Verdict {
    const NAMED: Self = Self {
        specificity: 3,
        is_accepted: true,
    };

    fn consider(&mut self, range: &str, is_accepted: bool, covering: [&str; 3]) {
        let mut ranks = (1..).zip(covering);
        if let Some((specificity, _)) = ranks.find(|(_, known)| known.eq_ignore_ascii_case(range))
            && specificity > self.specificity
        {
            *self = Self {
                specificity,
                is_accepted,
            };
        }
    }
}

impl Accepts {
    pub fn json(self) -> bool {
        self.json.is_accepted
    }

    pub fn events(self) -> bool {
        self.events.is_accepted
    }

    fn add(&mut self, header: &HeaderValue) {
        if header.as_bytes() == b"application/json, text/event-stream" {
            *self = Self {
                json: Verdict::NAMED,
                events: Verdict::NAMED,
            };
            return;
        }
        for item in header.to_str().unwrap_or_default().split(',') {
            let mut parts = item.split(';').map(str::trim);
            let range = parts.next().unwrap_or_default();
            let weight = parts.find_map(|part| part.strip_prefix("q=").or(part.strip_prefix("Q=")));
            let is_accepted = weight.is_none_or(|weight| weight.parse() != Ok(0.0_f32));
            self.json.consider(
                range,
                is_accepted,
                ["*/*", "application/*", "application/json"],
            );
            self.events
                .consider(range, is_accepted, ["*/*", "text/*", "text/event-stream"]);
        }
    }
}
