//! Finds what a request names, as far as its caller may see it.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use percent_encoding::percent_decode_str;

use super::registry::offered;
use crate::support::lock;
use crate::tool::{Operation, uri};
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
    let fixed = all().find(|resource| resource.spec.fixed_uri() == Some(uri));
    let (found, variables) = fixed.into_iter().chain(all()).find_map(|resource| {
        Some((
            resource,
            uri::variables(resource.spec.uri, resource.spec.input, uri)?,
        ))
    })?;
    if server.policy().guards.is_empty() && found.spec.roles.is_empty() {
        return Some((found, variables));
    }
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let item = Item {
        uri: found.spec.fixed_uri().or(Some(&decoded)),
        ..Item::of(found)
    };
    server
        .policy()
        .guards_allow(item, cx)
        .then_some((found, variables))
}
