//! An API's settings with their variables read, and its pool of connections.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{ClientBuilder, Url};

use super::Credentials;
use super::capacity::ReplyBudget;
use super::environment::{Environment, OfCaller};
use super::secrets::Secrets;
use super::tables::{Api, Place, Term};
use super::token::{TokenEndpoint, TokenSource};
use crate::Server;
use crate::support::web::{Clients, is_loopback};
use crate::support::{descriptors, lock, log};

/// How long an idle connection is kept. Some servers close one after two seconds, and a write sent on it is lost.
const IDLE: Duration = Duration::from_millis(1500);

pub(super) struct ApiClient {
    api: &'static Api,
    pub clients: Clients,
    pub replies: ReplyBudget,
    base: String,
    /// Whether the operator overrode the base URL. The override also applies to routes that have their own base.
    is_overridden: bool,
    /// The headers and query keys that name no variable. Every request has them.
    pub fixed: Credentials,
    pub credentials: Credentials,
    pub of_caller: Vec<OfCaller>,
    /// The secrets that any request may carry, whatever its credentials.
    pub secrets: Secrets,
    pub tokens: Option<TokenSource>,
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
        let mut environment = Environment::new(server, api)?;
        let url = chosen_url
            .map(str::to_owned)
            .or_else(|| environment.read(api.url));
        let mut fixed = Credentials::new();
        let mut credentials = Credentials::new();
        let mut of_caller = Vec::new();
        let mut secrets = environment.declared_secrets();
        for (place, settings) in [(Place::Header, api.headers), (Place::Query, api.query)] {
            for &(name, setting) in settings {
                let Some(value) = environment.read(setting) else {
                    continue;
                };
                if place == Place::Header && HeaderValue::from_bytes(value.as_bytes()).is_err() {
                    return Err(format!(
                        "the upstream's header {name} has a line break or a control character"
                    ));
                }
                if !api.not_secret.contains(&(place, name)) {
                    environment.add_undeclared(setting, &mut secrets);
                }
                let is_fixed = setting.iter().all(|term| matches!(term, Term::Literal(_)));
                match OfCaller::new(place, name, setting, &mut environment) {
                    Some(own) => of_caller.push(own),
                    None if is_fixed => fixed.list_of(place).push((name.to_owned(), value)),
                    None => credentials.list_of(place).push((name.to_owned(), value)),
                }
            }
        }
        if let Some([user, password]) = api.basic
            && let Some(user) = environment.read(user)
        {
            credentials = credentials.basic(user, environment.read(password).unwrap_or_default());
        }
        let client = api.oauth.and_then(|oauth| {
            let [url, id, secret] = [oauth.url, oauth.client_id, oauth.client_secret]
                .map(|setting| environment.read(setting));
            Some((url?, id?, secret?))
        });
        let params = api
            .token_params
            .iter()
            .filter_map(|&(name, setting)| Some((name, environment.read(setting)?)));
        let params: Vec<_> = params.collect();
        let redirects: Vec<_> = api
            .redirects
            .iter()
            .filter_map(|origin| environment.read(origin))
            .collect();
        environment.check()?;

        let url = url.filter(|url| !url.is_empty());
        let url =
            url.ok_or("the upstream has no URL; give it with --upstream URL or TOOLC_UPSTREAM")?;
        let base = web_url(&url, "the upstream's URL")?;
        let clients = Clients::new(configure);
        clients.for_url(&base)?;
        let mut tokens = None;
        if let Some((url, id, secret)) = client {
            let url = token_url(&base, url)?;
            let http = clients.for_url(&url)?.clone();
            tokens = Some(TokenSource::new(TokenEndpoint::new(
                api,
                url,
                http,
                [&id, &secret],
                &params,
            )));
        }
        let redirects = redirects
            .iter()
            .map(|origin| web_url(origin, "each of the upstream's `redirects`"));
        Ok(Self {
            api,
            clients,
            replies: ReplyBudget::new(server.get_limits().upstream_replies),
            redirects: redirects.collect::<Result<_, _>>()?,
            base: base.into(),
            is_overridden: chosen_url.is_some(),
            fixed,
            credentials,
            of_caller,
            secrets,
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
        // `decode` decompresses replies, whichever features of reqwest the rest of the program turns on.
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

fn token_url(base: &Url, written: String) -> Result<Url, String> {
    let url = web_url(
        &base.join(&written).map_or(written, String::from),
        "the upstream's token URL",
    )?;
    if url.scheme() == "http" && !is_loopback(&url) {
        log::warning_once(format_args!(
            "the upstream's token URL is plain http, so its client secret can be read on the way"
        ));
    }
    Ok(url)
}
