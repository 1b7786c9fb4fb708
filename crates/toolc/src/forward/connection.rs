//! An API's settings with their variables read, and its pool of connections.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{ClientBuilder, Url};

use super::Credentials;
use super::capacity::ReplyBudget;
use super::tables::{Api, Place, Setting, Term};
use super::token::TokenSource;
use crate::Server;
use crate::support::web::{Clients, is_loopback};
use crate::support::{descriptors, lock, log};

/// Servers close an idle connection after as little as two seconds, and a write that meets one is lost.
const IDLE: Duration = Duration::from_millis(1500);

pub(super) struct ApiClient {
    api: &'static Api,
    pub clients: Clients,
    pub replies: ReplyBudget,
    base: String,
    /// Whether the operator chose the base, which then holds for routes with their own too.
    is_overridden: bool,
    /// The headers and query keys that name no variable. Every request has them.
    pub fixed: Credentials,
    pub credentials: Credentials,
    pub tokens: Option<Arc<TokenSource>>,
    /// The other origins that a download may be redirected to.
    redirects: Vec<Url>,
    /// The optional variables that are not set.
    pub unset: Vec<&'static str>,
}

impl ApiClient {
    pub fn of(server: &Server, api: &'static Api) -> Result<Arc<Self>, String> {
        let state = server.upstream();
        let mut known = lock(&state.connections);
        let mut made = known
            .iter()
            .filter_map(|made| Arc::clone(made).downcast::<Self>().ok());
        if let Some(connection) = made.find(|made| std::ptr::eq(made.api, api)) {
            return Ok(connection);
        }
        let connection = Arc::new(Self::new(api, server)?);
        known.push(Arc::clone(&connection) as _);
        Ok(connection)
    }

    fn new(api: &'static Api, server: &Server) -> Result<Self, String> {
        let chosen_url = server.upstream().url.as_deref();
        let mut environment = Environment::default();
        let url = match chosen_url {
            Some(url) => Some(url.to_owned()),
            None => environment.read(api.url)?.filter(|url| !url.is_empty()),
        };
        let url =
            url.ok_or("the upstream has no URL; give it with --upstream URL or TOOLC_UPSTREAM")?;
        let base = web_url(&url, "the upstream's URL")?;
        let clients = Clients::new(configure);
        clients.for_url(&base)?;
        let mut fixed = Credentials::new();
        let mut credentials = Credentials::new();
        for (place, settings) in [(Place::Header, api.headers), (Place::Query, api.query)] {
            let is_header = place == Place::Header;
            for &(name, setting) in settings {
                let Some(value) = environment.read(setting)? else {
                    continue;
                };
                if is_header && HeaderValue::try_from(&value).is_err() {
                    return Err(format!(
                        "the upstream's header {name} has a line break or a control character"
                    ));
                }
                let has_variable = setting.iter().any(|term| !matches!(term, Term::Literal(_)));
                let set = if has_variable {
                    &mut credentials
                } else {
                    &mut fixed
                };
                let list = if is_header {
                    &mut set.headers
                } else {
                    &mut set.query
                };
                list.push((name.to_owned(), value));
                if !api.not_secret.contains(&(place, name)) {
                    for name in setting.iter().filter_map(Term::variable) {
                        set.secrets.add(&variable(name).unwrap_or_default());
                    }
                }
            }
        }
        if let Some([user, password]) = api.basic
            && let Some(user) = environment.read(user)?
        {
            credentials = credentials.basic(user, environment.read(password)?.unwrap_or_default());
        }
        let mut tokens = None;
        if let Some(oauth) = api.oauth
            && let (Some(url), Some(id), Some(secret)) = (
                environment.read(oauth.url)?,
                environment.read(oauth.client_id)?,
                environment.read(oauth.client_secret)?,
            )
        {
            let url = base.join(&url).map_or(url, String::from);
            let url = web_url(&url, "the upstream's token URL")?;
            if url.scheme() == "http" && !is_loopback(&url) {
                log::warning_once(format_args!(
                    "the upstream's token URL is plain http, so its client secret can be read on the way"
                ));
            }
            let http = clients.for_url(&url)?.clone();
            tokens = Some(TokenSource::new(url, http, &id, &secret, oauth.scopes));
        }
        let mut redirects = Vec::new();
        for origin in api.redirects {
            if let Some(origin) = environment.read(origin)? {
                redirects.push(web_url(&origin, "each of the upstream's `redirects`")?);
            }
        }
        Ok(Self {
            api,
            clients,
            replies: ReplyBudget::new(server.get_limits().upstream_replies),
            redirects,
            base: base.into(),
            is_overridden: chosen_url.is_some(),
            fixed,
            credentials,
            tokens,
            unset: environment.unset,
        })
    }

    /// A host that begins with `*.` stands for every name below it.
    pub fn allows_redirect_to(&self, target: &Url) -> bool {
        let host = target.host_str().unwrap_or_default();
        self.redirects.iter().any(|allowed| {
            let pattern = allowed.host_str().unwrap_or_default();
            let is_below = pattern.starts_with("*.") && host.ends_with(&pattern[1..]);
            (host == pattern || is_below)
                && (allowed.scheme(), allowed.port()) == (target.scheme(), target.port())
        })
    }

    /// The path is appended as text, since joining URLs would drop the base's own.
    pub fn url(&self, own_base: Option<&str>, path: &str) -> anyhow::Result<Url> {
        let base = own_base
            .filter(|_| !self.is_overridden)
            .unwrap_or(&self.base);
        Ok(Url::parse(&format!(
            "{}{path}",
            base.trim_end_matches('/')
        ))?)
    }
}

fn configure(builder: ClientBuilder) -> ClientBuilder {
    builder
        .user_agent(concat!("toolc/", env!("CARGO_PKG_VERSION")))
        .pool_idle_timeout(IDLE)
        .pool_max_idle_per_host(descriptors::for_upstreams() / 2)
        // `decode` does this, whichever features of reqwest the rest of the program turns on.
        .no_gzip()
        .no_deflate()
        .no_brotli()
        .no_zstd()
}

/// The message leaves the URL out, since it may hold a password.
fn web_url(text: &str, what: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        format!("{what} must be a whole URL that starts with http:// or https://")
    })?;
    if url.query().or(url.fragment()).or(url.password()).is_some() || !url.username().is_empty() {
        return Err(format!(
            "{what} cannot have a query, a `#` or a user; `upstream` has `query` and `basic` for those"
        ));
    }
    Ok(url)
}

impl Term {
    fn variable(&self) -> Option<&'static str> {
        match self {
            Self::Literal(_) => None,
            Self::Variable(name) | Self::OptionalVariable(name) => Some(name),
        }
    }
}

/// A value that was read from a file often ends in a line break.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

#[derive(Default)]
struct Environment {
    unset: Vec<&'static str>,
}

impl Environment {
    fn read(&mut self, setting: Setting) -> Result<Option<String>, String> {
        let mut text = String::new();
        for term in setting {
            match (term, term.variable().and_then(variable)) {
                (Term::Literal(literal), _) => text.push_str(literal),
                (_, Some(value)) => text.push_str(&value),
                (Term::Variable(name), None) => {
                    return Err(format!(
                        "the upstream needs the environment variable {name}, which is not set"
                    ));
                }
                (Term::OptionalVariable(name), None) => {
                    self.unset.push(name);
                    return Ok(None);
                }
            }
        }
        Ok(Some(text))
    }
}
