//! Who may reach the HTTP endpoint.

use std::fmt;

use axum::http::{HeaderMap, header};
use rmcp::transport::StreamableHttpServerConfig;
use subtle::ConstantTimeEq;

const TOKEN_VARIABLE: &str = "TOOLC_TOKEN";

/// The checks on HTTP requests. By default only loopback hosts and origins pass, with no token.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct HttpOptions {
    token: Option<String>,
    hosts: Vec<String>,
    origins: Vec<String>,
    is_behind_proxy: bool,
}

impl HttpOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The defaults, with the bearer token in `TOOLC_TOKEN` if that is set.
    pub fn from_env() -> Self {
        match std::env::var_os(TOKEN_VARIABLE) {
            Some(token) => Self::new().token(token.to_string_lossy().trim()),
            None => Self::new(),
        }
    }

    /// Requires `Authorization: Bearer TOKEN`. An empty token lets no one in.
    #[must_use]
    pub fn token(self, token: impl Into<String>) -> Self {
        Self {
            token: Some(token.into()),
            ..self
        }
    }

    /// Also accepts this `Host` header: `tools.example.com`, or with a port to fix that too.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Also accepts this `Origin` header, such as `https://app.example.com:443`.
    #[must_use]
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Says that something in front checks callers, so listening beyond loopback needs no token.
    #[must_use]
    pub fn behind_proxy(self) -> Self {
        Self {
            is_behind_proxy: true,
            ..self
        }
    }

    /// The address and options that the flags of `serve` give.
    pub(crate) fn from_flags<'a>(flags: &[&'a str]) -> Result<(&'a str, Self), String> {
        let (mut address, mut options) = (None, Self::from_env());
        if options.token.as_deref() == Some("") {
            return Err(format!("{TOKEN_VARIABLE} is set, but empty"));
        }
        let mut words = flags.iter().copied();
        while let Some(word) = words.next() {
            let (flag, attached) = word
                .split_once('=')
                .map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                attached
                    .or_else(|| words.next())
                    .ok_or_else(|| format!("{flag} needs a value"))
            };
            match flag {
                "--http" => address = Some(value()?),
                "--allow-host" => options = options.allow_host(value()?),
                "--allow-origin" => options = options.allow_origin(value()?),
                "--behind-proxy" if attached.is_none() => options = options.behind_proxy(),
                _ => return Err(format!("unknown flag {word}; see --help")),
            }
        }
        Ok((address.ok_or("these flags need --http ADDR")?, options))
    }

    pub(super) fn is_guarded(&self) -> bool {
        self.token.is_some() || self.is_behind_proxy
    }

    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        let Some(token) = &self.token else {
            return true;
        };
        let authorization = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok());
        authorization
            .and_then(|header| header.split_once(' '))
            .is_some_and(|(scheme, sent)| {
                scheme.eq_ignore_ascii_case("bearer")
                    && !token.is_empty()
                    && bool::from(sent.trim().as_bytes().ct_eq(token.as_bytes()))
            })
    }

    pub(super) fn to_rmcp(&self) -> StreamableHttpServerConfig {
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true);
        config.allowed_hosts.extend(self.hosts.iter().cloned());
        let loopback =
            ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"].map(str::to_owned);
        config.with_allowed_origins(loopback.into_iter().chain(self.origins.iter().cloned()))
    }
}

impl fmt::Debug for HttpOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpOptions")
            .field("hosts", &self.hosts)
            .field("origins", &self.origins)
            .finish_non_exhaustive()
    }
}
