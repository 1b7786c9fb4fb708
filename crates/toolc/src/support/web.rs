//! What the runtime's HTTP clients share.

use std::sync::OnceLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Client, ClientBuilder, Response, Url};

pub(crate) const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Makes text one value of a path, a query or a form.
pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// Pools of connections that follow no redirect and repeat nothing. Each is made when a URL first needs it.
///
/// Loopback is reached without the environment's proxy, and plain `http` without root certificates.
pub(crate) struct Clients {
    configure: fn(ClientBuilder) -> ClientBuilder,
    /// By whether a URL is on loopback, and then by whether it is `https`.
    made: [[OnceLock<Result<Client, String>>; 2]; 2],
}

impl Clients {
    pub fn new(configure: fn(ClientBuilder) -> ClientBuilder) -> Self {
        Self {
            configure,
            made: Default::default(),
        }
    }

    pub fn for_url(&self, url: &Url) -> Result<&Client, String> {
        let is_loopback = is_loopback(url);
        let is_https = url.scheme() == "https";
        let builder = || {
            let builder = (self.configure)(Client::builder())
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never());
            if is_loopback {
                builder.no_proxy()
            } else {
                builder
            }
        };
        let without_roots = || builder().tls_certs_only([]).build();
        let made = self.made[usize::from(is_loopback)][usize::from(is_https)].get_or_init(|| {
            match (is_https, is_loopback) {
                (true, _) => builder().build(),
                (false, true) => without_roots(),
                // A proxy on the way may itself be `https`.
                (false, false) => builder().build().or_else(|_| without_roots()),
            }
            .map_err(|error| {
                format!(
                    "https needs root certificates; install the system's, such as the package ca-certificates, or set SSL_CERT_FILE ({:#})",
                    anyhow::Error::from(error)
                )
            })
        });
        made.as_ref().map_err(String::clone)
    }
}

/// Adds to `body` up to the limit, and says whether the response ended there.
pub(crate) async fn read_into(
    body: &mut Vec<u8>,
    response: &mut Response,
    limit: usize,
) -> reqwest::Result<bool> {
    while body.len() <= limit {
        match response.chunk().await? {
            Some(chunk) => body.extend_from_slice(&chunk),
            None => return Ok(true),
        }
    }
    Ok(false)
}

/// A document of an issuer's.
pub(crate) async fn read_json(response: &mut Response) -> anyhow::Result<serde_json::Value> {
    use anyhow::Context;
    let mut body = Vec::new();
    let is_whole = read_into(&mut body, response, 1 << 20).await?;
    anyhow::ensure!(is_whole, "it is larger than the limit of 1 MiB");
    serde_json::from_slice(&body).context("it is not JSON")
}
