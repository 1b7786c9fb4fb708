//! As much of RFC 3986 as `$id` and `$ref` need.

pub fn has_scheme(uri: &str) -> bool {
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.len() > 1
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

/// Resolves a URI reference with no fragment against a base, by RFC 3986.
pub fn join(base: &str, relative: &str) -> String {
    if relative.is_empty() || has_scheme(relative) {
        return (if relative.is_empty() { base } else { relative }).to_owned();
    }
    let scheme_end = base.find(':').map_or(0, |colon| colon + 1);
    if relative.starts_with("//") {
        return format!("{}{relative}", &base[..scheme_end]);
    }
    let after_scheme = &base[scheme_end..];
    let authority = after_scheme
        .strip_prefix("//")
        .map_or(0, |rest| 2 + rest.find('/').unwrap_or(rest.len()));
    let (origin, path) = base.split_at(scheme_end + authority);
    let folder = if relative.starts_with('/') {
        ""
    } else {
        path.rsplit_once('/').map_or("", |(folder, _)| folder)
    };
    let mut steps = Vec::new();
    for step in folder
        .split('/')
        .skip(1)
        .chain(relative.trim_start_matches('/').split('/'))
    {
        match step {
            "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    format!("{origin}/{}", steps.join("/"))
}
