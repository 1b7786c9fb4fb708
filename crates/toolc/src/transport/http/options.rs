//! Who may reach the HTTP endpoint.

use std::fmt;

use http::HeaderValue;
use subtle::ConstantTimeEq;

use super::origin::Origin;

const TOKEN_VARIABLE: &str = "TOOLC_TOKEN";

/// The checks on HTTP requests. By default only loopback hosts and origins pass, with no token.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct HttpOptions {
    token: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) origins: Vec<String>,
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

    /// Also accepts this `Origin` header, such as `https://app.example.com`, and lets its pages
    /// read the responses. `:*` at the end stands for any port.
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
        options.check()?;
        Ok((address.ok_or("these flags need --http ADDR")?, options))
    }

    pub(super) fn is_guarded(&self) -> bool {
        self.token.is_some() || self.is_behind_proxy
    }

    pub(super) fn admits(&self, authorization: Option<&HeaderValue>) -> bool {
        let Some(token) = &self.token else {
            return true;
        };
        let authorization = authorization.and_then(|value| value.to_str().ok());
        authorization
            .and_then(|header| header.split_once(' '))
            .is_some_and(|(scheme, sent)| {
                scheme.eq_ignore_ascii_case("bearer")
                    && !token.is_empty()
                    && bool::from(sent.trim().as_bytes().ct_eq(token.as_bytes()))
            })
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        match self
            .origins
            .iter()
            .find(|origin| Origin::parse_allowed(origin).is_none())
        {
            Some(origin) => Err(format!(
                "{origin:?} is no origin; give a scheme and a host with no path, such as https://app.example.com"
            )),
            None => Ok(()),
        }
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
