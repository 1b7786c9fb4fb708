//! How the process's limit on open files is shared out. What is left is for handlers.

/// For the connections of clients.
#[cfg(feature = "http")]
pub(crate) fn for_clients() -> usize {
    limit() / 4 * 3
}

/// For requests to upstreams that are under way. Idle connections may take half as many again.
#[cfg(feature = "forward")]
pub(crate) fn for_upstreams() -> usize {
    (limit() / 8).clamp(2, 1 << 20)
}

#[cfg(unix)]
fn limit() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    limit
        .and_then(|limit| limit.try_into().ok())
        .unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn limit() -> usize {
    usize::MAX
}
