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

use crate::tool::service::{Checked, Service};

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
    let checked = inspect(server).await?;
    if let Some(outage) = checked.outage {
        crate::support::log::warning(format_args!("{outage}; it is tried again at each call"));
    }
    fail_on(&checked.faults)?;
    server.make_handlers().await
}

async fn inspect(server: &crate::Server) -> std::io::Result<Checked> {
    check_start(server)?;
    #[cfg(feature = "redis")]
    server.check_store().await?;
    let mut services: Vec<&dyn Service> = Vec::new();
    for service in server
        .registry()
        .all()
        .filter_map(|operation| operation.spec.service)
    {
        if !services
            .iter()
            .any(|known| std::ptr::addr_eq(*known, service))
        {
            services.push(service);
        }
    }
    let mut all = Checked::default();
    for service in services {
        let checked = service.check(crate::Context::new().serving(server)).await;
        all.report += &checked.report;
        all.faults.extend(checked.faults);
        all.outage = all.outage.or(checked.outage);
    }
    Ok(all)
}

fn fail_on(faults: &[String]) -> std::io::Result<()> {
    match faults {
        [] => Ok(()),
        _ => Err(std::io::Error::new(
            std::io::ErrorKind::InvalidInput,
            faults.join("\n"),
        )),
    }
}

impl crate::Server {
    /// Checks what a start checks, and serves nothing. A database prepares every statement, and must be up.
    ///
    /// It gives the report that the `check` command prints.
    ///
    /// # Errors
    ///
    /// With a line for each thing that would make calls fail.
    pub async fn check(&self) -> std::io::Result<String> {
        let mut checked = inspect(self).await?;
        checked.faults.extend(checked.outage);
        fail_on(&checked.faults).map(|()| checked.report)
    }
}
