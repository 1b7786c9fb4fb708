//! Finds what a request names, as far as its caller may see it.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use percent_encoding::percent_decode_str;

use super::registry::offered;
use crate::json::Document;
use crate::support::lock;
use crate::support::uri::normal;
use crate::tool::{Operation, text, uri};
use crate::{Context, Item, Server, Tool};

/// The tool that has this name now, whoever may see it.
#[inline]
pub(crate) fn tool<'a>(server: &'a Server, name: &str) -> Option<Cow<'a, Tool>> {
    if !server.live_tools().has_overlay.load(Ordering::Acquire) {
        return server.tool(name).map(Cow::Borrowed);
    }
    lock(&server.live_tools().overlay)
        .tool(server.registry(), name)
        .cloned()
        .map(Cow::Owned)
}

pub(crate) fn prompt<'a>(server: &'a Server, name: &str, cx: &Context) -> Option<&'a Operation> {
    let found = offered(&server.registry().prompts).find(|prompt| prompt.name() == name)?;
    server.policy().allows(found, cx).then_some(found)
}

/// The resource at a URI, and the URI's variables as JSON. A fixed resource goes before a template.
pub(crate) fn resource<'a>(
    server: &'a Server,
    uri: &str,
    cx: &Context,
) -> Option<(&'a Operation, String)> {
    let all = || offered(&server.registry().resources);
    let uri = normal(uri);
    let fixed = all().find(|resource| {
        resource
            .spec
            .fixed_uri()
            .is_some_and(|own| normal(own) == uri)
    });
    let (found, variables) = match fixed {
        Some(fixed) => (fixed, "{}".to_owned()),
        None => all()
            .filter(|resource| resource.spec.fixed_uri().is_none())
            .find_map(|template| Some((template, uri::variables(template.spec, &uri)?)))?,
    };
    if server.policy().guards.is_empty() && found.spec.roles.is_empty() {
        return Some((found, variables));
    }
    // A guard sees the manifest's own spelling, so that no other spelling gets past it.
    let spelled = text::fill(
        found.spec.uri,
        Document::parse_own(&variables).ok()?.root(),
        |value, out| {
            let mut text = String::new();
            text::plain(value, &mut text);
            out.push_str(&text.replace('%', "%25"));
        },
    );
    let decoded = percent_decode_str(&spelled).decode_utf8_lossy();
    let item = Item {
        uri: found.spec.fixed_uri().or(Some(&decoded)),
        ..Item::of(found)
    };
    server
        .policy()
        .guards_allow(item, cx)
        .then_some((found, variables))
}
