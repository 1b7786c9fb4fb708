//! The ways that a client reaches a server.

pub(crate) mod direct;
#[cfg(feature = "http")]
pub(crate) mod http;
pub(crate) mod local;
#[cfg(feature = "rmcp")]
mod rmcp;
mod session;
pub(crate) mod signal;
mod stdio;
mod stream;

/// A body or reply up to this size counts against no budget, so large ones cannot hold it up.
const SMALL: usize = 64 << 10;

/// Whatever would make every call fail, so that a server can refuse to start.
#[doc(hidden)]
pub fn check_start(server: &crate::Server) -> std::io::Result<()> {
    let invalid = |problem| std::io::Error::new(std::io::ErrorKind::InvalidInput, problem);
    server.check_settings().map_err(invalid)?;
    #[cfg(feature = "forward")]
    server.check_upstream()?;
    Ok(())
}

/// [`check_start`], and then what takes a connection to find out.
async fn check_services(server: &crate::Server) -> std::io::Result<()> {
    check_start(server)?;
    #[cfg(feature = "redis")]
    server.check_store().await?;
    server.make_handlers().await
}
