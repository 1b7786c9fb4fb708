//! Applies the operator's flags to a server. A flag that can have no effect is an error.

use std::time::Duration;

use super::args::ServerArgs;
use crate::support::rate::Rate;
use crate::{Item, Server, Store, Tool};

pub(super) fn configure(mut server: Server, args: &ServerArgs) -> Result<Server, String> {
    if let Some(url) = args.value("store") {
        server = server.store(store(url)?);
    }
    if let Some(url) = args.value("upstream") {
        server = with_upstream(server, url)?;
    }
    if let Some(seconds) = args.value("answer-timeout") {
        let seconds = seconds
            .parse()
            .map_err(|_| format!("--answer-timeout takes whole seconds, not {seconds:?}"))?;
        let limits = server
            .get_limits()
            .answer_timeout(Duration::from_secs(seconds));
        server = server.limits(limits);
    }
    if let Some(text) = args.value("rate") {
        let rate = Rate::parse(text).ok_or_else(|| {
            format!(
                "--rate takes a number of calls and /s, /m, /h or /d, such as 60/m, not {text:?}"
            )
        })?;
        server = server.rate(rate.calls, rate.period);
    }
    if args.is_on("read-only")? {
        server = server.filter(|tool, _| tool.is_read_only());
    }
    if args.is_on("search")? {
        server = server.search();
    }
    if !args.has("groups") && !args.has("tools") {
        return Ok(server);
    }
    let groups = chosen(&server, args, "groups", |item| item.group())?;
    let tools = chosen(&server, args, "tools", |item| Some(item.name()))?;
    let is_among = |names: &[String], name: &str| names.iter().any(|known| known == name);
    Ok(server.guard(move |item, _| {
        is_among(&tools, item.name()) || item.group().is_some_and(|group| is_among(&groups, group))
    }))
}

/// The names that a flag lists.
fn chosen(
    server: &Server,
    args: &ServerArgs,
    flag: &str,
    name_of: fn(Item<'_>) -> Option<&str>,
) -> Result<Vec<String>, String> {
    let mut known = Vec::new();
    for name in server.registry().all().map(Item::of).filter_map(name_of) {
        if !known.contains(&name) {
            known.push(name);
        }
    }
    let mut names = Vec::new();
    for name in args.list(flag) {
        let name = server
            .tool(name)
            .filter(|_| flag == "tools")
            .map_or(name, Tool::name);
        if !known.contains(&name) {
            return Err(format!(
                "--{flag} names {name:?}, which is none of [{}]",
                known.join(", ")
            ));
        }
        names.push(name.to_owned());
    }
    Ok(names)
}

fn with_upstream(server: Server, _url: &str) -> Result<Server, String> {
    let has_upstream = server
        .registry()
        .all()
        .any(|item| item.spec.upstream.is_some());
    #[cfg(feature = "forward")]
    let server = server.upstream_url(_url);
    has_upstream
        .then_some(server)
        .ok_or_else(|| "--upstream needs `upstream` in the manifest".to_owned())
}

#[cfg(feature = "redis")]
fn store(url: &str) -> Result<Store, String> {
    Store::redis(url).map_err(|error| error.to_string())
}

#[cfg(not(feature = "redis"))]
fn store(_: &str) -> Result<Store, String> {
    Err("--store needs the feature `redis` of toolc".to_owned())
}

#[cfg(feature = "http")]
pub(super) fn http_options(args: &ServerArgs) -> Result<crate::HttpOptions, String> {
    let mut options = args.http.clone().unwrap_or_default().with_token_from_env();
    if options.has_empty_token() {
        return Err("TOOLC_TOKEN is set, but empty".to_owned());
    }
    options = args
        .list("allow-host")
        .fold(options, |options, host| options.allow_host(host));
    options = args
        .list("allow-origin")
        .fold(options, |options, origin| options.allow_origin(origin));
    if args.is_on("behind-proxy")? {
        options = options.behind_proxy();
    }
    if args.has("scopes") {
        options = options.scopes(args.list("scopes").flat_map(str::split_whitespace));
    }
    if let Some(prefix) = args.value("scope-prefix") {
        options = options.scope_prefix(prefix);
    }
    match (args.value("issuer"), args.value("resource")) {
        (None, None) => {
            if let Some(flag) = ["audience", "roles-claim", "introspect"]
                .iter()
                .find(|flag| args.has(flag))
            {
                return Err(format!("--{flag} needs --issuer and --resource"));
            }
        }
        #[cfg(feature = "oauth")]
        (Some(issuer), Some(resource)) => {
            let oauth = crate::OAuth::new(issuer, resource).map_err(|error| error.to_string())?;
            options = options.oauth(with_issuers_flags(oauth, args)?);
            if super::args::set_variable("token").is_some() {
                crate::support::log::warning_once(format_args!(
                    "TOOLC_TOKEN is set beside --issuer, so whoever holds it has every scope without signing in"
                ));
            }
        }
        #[cfg(not(feature = "oauth"))]
        (Some(_), Some(_)) => return Err("--issuer needs the feature `oauth` of toolc".to_owned()),
        _ => return Err("--issuer and --resource go together".to_owned()),
    }
    options.check().map(|()| options)
}

#[cfg(feature = "oauth")]
fn with_issuers_flags(mut oauth: crate::OAuth, args: &ServerArgs) -> Result<crate::OAuth, String> {
    oauth = args.list("audience").fold(oauth, crate::OAuth::audience);
    oauth = args
        .list("roles-claim")
        .fold(oauth, crate::OAuth::roles_claim);
    if !args.is_on("introspect")? {
        return Ok(oauth);
    }
    match ["client-id", "client-secret"].map(super::args::set_variable) {
        [Some(id), Some(secret)] => Ok(oauth.introspect(&id, &secret)),
        _ => Err("--introspect needs TOOLC_CLIENT_ID and TOOLC_CLIENT_SECRET, which the issuer knows this server by".to_owned()),
    }
}
