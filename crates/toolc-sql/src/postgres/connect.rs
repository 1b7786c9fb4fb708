//! Makes the pool's connections.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use tokio::task::JoinSet;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::prepare::Prepared;
use super::{errors, tls};
use crate::failure::Failure;
use crate::transaction::PATIENCE;

/// A connection is made anew after this, so that what it knows of the tables' types cannot stay stale.
const LIFETIME: Duration = Duration::from_secs(600);

pub(super) struct Connector {
    config: Config,
    /// Whether new connections still try the start-up option that the server takes and a pooler does not.
    may_be_direct: AtomicBool,
    pub tls: MakeRustlsConnect,
}

/// A pooler may drop a cancel, and a killed program sends none. With this, the server stops a statement once it finds its socket closed.
const WATCH_SOCKET: &str = "client_connection_check_interval=1000";

#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// The server's session is this connection's alone. It has been made read-only by default, so one read needs no `begin`.
    Direct,
    /// A pooler may stand between, so nothing is set beyond a transaction.
    Shared,
    /// As `Shared`, to a server that cannot watch its socket: one before version 14, or on Windows.
    Unwatched,
}

pub(super) struct Connection {
    pub client: Client,
    pub prepared: HashMap<String, Arc<Prepared>>,
    route: Route,
    /// Dropping this closes the socket, even while rows are arriving.
    _driver: JoinSet<()>,
}

impl Connection {
    pub fn is_direct(&self) -> bool {
        self.route == Route::Direct
    }

    pub fn begin(&self, is_read_only: bool) -> String {
        let mode = match (is_read_only, self.route) {
            (true, _) => " read only",
            (false, Route::Direct) => " read write",
            (false, _) => "",
        };
        match self.route {
            Route::Shared => format!("begin{mode}; set local {WATCH_SOCKET}"),
            Route::Direct | Route::Unwatched => format!("begin{mode}"),
        }
    }
}

/// Finds out whether the connection is direct, and if so makes its session read-only by default. The option's source is
/// `client` only if the server itself got it at start-up. A user who is read-only by default already never counts as
/// direct, so that no write overrides that.
async fn route(client: &Client, has_option: bool) -> Route {
    let claim = "select set_config('default_transaction_read_only', 'on', false) from pg_settings
        where name = 'client_connection_check_interval' and source = 'client' and current_setting('transaction_read_only') = 'off'";
    if has_option
        && client
            .query_typed(claim, &[])
            .await
            .is_ok_and(|rows| !rows.is_empty())
    {
        return Route::Direct;
    }
    match client
        .batch_execute(&format!("set local {WATCH_SOCKET}; select 1"))
        .await
    {
        Ok(()) => Route::Shared,
        Err(_) => Route::Unwatched,
    }
}

impl Connector {
    /// With `may_be_direct`, every write must be in a transaction that [`Connection::begin`] begins.
    pub fn new(url: &str, may_be_direct: bool) -> Result<Self, Failure> {
        let (url, tls) = tls::take_from(url).map_err(Failure::Misconfigured)?;
        let mut config: Config = url
            .parse()
            .map_err(|error| Failure::Misconfigured(errors::cause(&error)))?;
        if config.get_application_name().is_none() {
            config.application_name("toolc");
        }
        Ok(Self {
            config,
            may_be_direct: may_be_direct.into(),
            tls,
        })
    }

    /// Also says whether the server was given the option.
    async fn connect(
        &self,
    ) -> Result<(Client, impl Future + Send + use<>, bool), tokio_postgres::Error> {
        if self.may_be_direct.load(Ordering::Relaxed) {
            let mut direct = self.config.clone();
            direct.options(format!(
                "-c {WATCH_SOCKET} {}",
                self.config.get_options().unwrap_or_default()
            ));
            match direct.connect(self.tls.clone()).await {
                Ok((client, connection)) => return Ok((client, connection, true)),
                Err(error) if error.as_db_error().is_none() => return Err(error),
                Err(_) => {}
            }
        }
        let (client, connection) = self.config.connect(self.tls.clone()).await?;
        self.may_be_direct.store(false, Ordering::Relaxed);
        Ok((client, connection, false))
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = Failure;

    async fn create(&self) -> Result<Connection, Failure> {
        let connected = tokio::time::timeout(PATIENCE / 2, self.connect()).await;
        let (client, connection, has_option) = connected
            .map_err(|_| Failure::Unreachable("it did not answer in time".to_owned()))?
            .map_err(errors::of_connecting)?;
        let mut driver = JoinSet::new();
        // The client's own calls report its errors.
        driver.spawn(async { drop(connection.await) });
        Ok(Connection {
            route: route(&client, has_option).await,
            client,
            prepared: HashMap::new(),
            _driver: driver,
        })
    }

    async fn recycle(
        &self,
        connection: &mut Connection,
        metrics: &Metrics,
    ) -> RecycleResult<Failure> {
        let is_good = !connection.client.is_closed() && metrics.age() < LIFETIME;
        is_good
            .then_some(())
            .ok_or(RecycleError::message("it is closed or old"))
    }
}
