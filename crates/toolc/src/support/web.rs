//! What the runtime's HTTP clients share.

use reqwest::{Client, ClientBuilder, Response, Url};

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// It follows no redirect, and reaches loopback without the environment's proxy.
pub(crate) fn client_for(url: &Url) -> ClientBuilder {
    let builder = Client::builder().redirect(reqwest::redirect::Policy::none());
    if is_loopback(url) {
        builder.no_proxy()
    } else {
        builder
    }
}

/// The body up to the limit, and whether that is all of it.
pub(crate) async fn read_within(
    response: &mut Response,
    limit: usize,
) -> reqwest::Result<(Vec<u8>, bool)> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        let room = limit - body.len();
        body.extend_from_slice(&chunk[..room.min(chunk.len())]);
        if chunk.len() > room {
            return Ok((body, false));
        }
    }
    Ok((body, true))
}
