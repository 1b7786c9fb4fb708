//! `Host` and `Origin`, which keep other sites' pages out, and CORS, which lets allowed ones in.

use http::header::{self, HeaderMap, HeaderValue};
use http::uri::{Authority, Uri};
use http::{StatusCode, request::Parts};

use super::response::{self, Response};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// A host's name, without the brackets of IPv6, and its port.
fn split(authority: &str) -> (&str, Option<u16>) {
    let with_port = authority
        .rsplit_once(':')
        .filter(|(name, _)| !name.contains(':') || name.ends_with(']'));
    let parsed = with_port.and_then(|(name, port)| Some((name, Some(port.parse().ok()?))));
    let (name, port) = parsed.unwrap_or((authority, None));
    let bare = name
        .strip_prefix('[')
        .and_then(|name| name.strip_suffix(']'));
    (bare.unwrap_or(name), port)
}

fn is_loopback(name: &str) -> bool {
    LOOPBACK
        .iter()
        .any(|loopback| loopback.eq_ignore_ascii_case(name))
}

/// The refusal of a request whose `Host` is not loopback or one of `allowed`.
pub(super) fn check_host(
    header: Option<&HeaderValue>,
    uri: &Uri,
    allowed: &[String],
) -> Option<Response> {
    // HTTP/2 has the host in the URI.
    let sent = match (header, uri.authority()) {
        (Some(header), _) => header.to_str().unwrap_or_default(),
        (None, Some(authority)) => authority.as_str(),
        (None, None) => {
            return Some(response::refusal(
                StatusCode::BAD_REQUEST,
                "Bad Request: missing Host header",
            ));
        }
    };
    let (name, port) = split(sent);
    let is_named = |allowed: &String| {
        let (known, known_port) = split(allowed.trim());
        known.eq_ignore_ascii_case(name) && (known_port.is_none() || known_port == port)
    };
    if is_loopback(name) || !name.is_empty() && allowed.iter().any(is_named) {
        None
    } else if Authority::try_from(sent).is_err() {
        Some(response::refusal(
            StatusCode::BAD_REQUEST,
            "Bad Request: Invalid Host header",
        ))
    } else {
        Some(response::refusal(
            StatusCode::FORBIDDEN,
            "Forbidden: Host header is not allowed",
        ))
    }
}

/// An origin, compared as RFC 6454 says.
#[derive(PartialEq)]
pub(super) enum Origin {
    /// That of a sandboxed page or a local file.
    Null,
    /// An allowed origin with no port here takes any.
    Site {
        scheme: String,
        host: String,
        port: Option<u16>,
    },
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("null") {
            return Some(Self::Null);
        }
        let uri = Uri::try_from(text).ok()?;
        let scheme = uri.scheme_str()?.to_ascii_lowercase();
        let (host, port) = split(uri.authority()?.as_str());
        let is_bare = uri.path() == "/" && uri.query().is_none() && !host.contains(['@', '*']);
        let has_sound_port = uri.host()?.trim_matches(['[', ']']) == host;
        let default_port = match scheme.as_str() {
            "http" => 80,
            "https" => 443,
            _ => 0,
        };
        (is_bare && has_sound_port).then(|| Self::Site {
            scheme,
            host: host.to_ascii_lowercase(),
            port: port.or(Some(default_port)),
        })
    }

    /// An origin, or one that ends in `:*` for any port.
    pub fn parse_allowed(text: &str) -> Option<Self> {
        let Some(site) = text.trim().strip_suffix(":*") else {
            return Self::parse(text.trim());
        };
        match Self::parse(&format!("{site}:1"))? {
            Self::Site { scheme, host, .. } => Some(Self::Site {
                scheme,
                host,
                port: None,
            }),
            Self::Null => None,
        }
    }

    fn covers(&self, sent: &Self) -> bool {
        match (self, sent) {
            (
                Self::Site {
                    scheme,
                    host,
                    port: None,
                },
                Self::Site {
                    scheme: sent_scheme,
                    host: sent_host,
                    ..
                },
            ) => scheme == sent_scheme && host == sent_host,
            _ => self == sent,
        }
    }

    fn is_loopback(&self) -> bool {
        matches!(self, Self::Site { scheme, host, .. } if matches!(scheme.as_str(), "http" | "https") && is_loopback(host))
    }
}

/// Why a request's `Origin` is refused, unless it is loopback or one of `allowed`.
pub(super) fn check_origin(header: &HeaderValue, allowed: &[Origin]) -> Result<(), &'static str> {
    let sent = header
        .to_str()
        .ok()
        .and_then(Origin::parse)
        .ok_or("Forbidden: Invalid Origin header")?;
    let is_allowed = sent.is_loopback() || allowed.iter().any(|allowed| allowed.covers(&sent));
    is_allowed
        .then_some(())
        .ok_or("Forbidden: Origin header is not allowed")
}

/// Whether this is a browser's CORS preflight, which carries no token.
pub(super) fn is_preflight(parts: &Parts) -> bool {
    parts.method == http::Method::OPTIONS
        && parts.headers.contains_key(header::ORIGIN)
        && parts
            .headers
            .contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
}

pub(super) fn preflight(request: &HeaderMap) -> Response {
    let mut response = response::empty(StatusCode::NO_CONTENT);
    let headers = response.headers_mut();
    headers.insert(
        header::ACCESS_CONTROL_ALLOW_METHODS,
        HeaderValue::from_static("POST, GET, DELETE"),
    );
    headers.insert(
        header::ACCESS_CONTROL_MAX_AGE,
        HeaderValue::from_static("600"),
    );
    // Tools name `Mcp-Param` headers of their own, so no list here could be whole.
    for asked in request.get_all(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.append(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
    }
    response
}

/// Lets a page at an allowed origin read the response.
pub(super) fn share_with(origin: HeaderValue, response: &mut Response) {
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::VARY, HeaderValue::from_static("Origin"));
    headers.insert(
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static("Mcp-Session-Id, Retry-After, WWW-Authenticate"),
    );
}
