//! Makes the pool's connections.

use std::collections::HashMap;
use std::sync::Arc;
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
    pub tls: MakeRustlsConnect,
}

pub(super) struct Connection {
    pub client: Client,
    pub prepared: HashMap<String, Arc<Prepared>>,
    /// Whether the server can look for a closed socket while a statement runs, as it can on Unix from version 14.
    can_watch_socket: bool,
    /// Dropping this closes the socket, even while rows are arriving.
    _driver: JoinSet<()>,
}

impl Connection {
    /// A pooler may drop a cancel, and a killed program sends none. The server then stops when it finds the socket closed.
    pub fn begin(&self, is_read_only: bool) -> &'static str {
        match (is_read_only, self.can_watch_socket) {
            (true, true) => "begin read only; set local client_connection_check_interval = 1000",
            (false, true) => "begin; set local client_connection_check_interval = 1000",
            (true, false) => "begin read only",
            (false, false) => "begin",
        }
    }
}

impl Connector {
    pub fn new(url: &str) -> Result<Self, Failure> {
        let (url, tls) = tls::take_from(url).map_err(Failure::Misconfigured)?;
        let mut config: Config = url
            .parse()
            .map_err(|error| Failure::Misconfigured(errors::cause(&error)))?;
        if config.get_application_name().is_none() {
            config.application_name("toolc");
        }
        Ok(Self { config, tls })
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = Failure;

    async fn create(&self) -> Result<Connection, Failure> {
        let connected =
            tokio::time::timeout(PATIENCE / 2, self.config.connect(self.tls.clone())).await;
        let (client, connection) = connected
            .map_err(|_| Failure::Unreachable("it did not answer in time".to_owned()))?
            .map_err(errors::of_connecting)?;
        let mut driver = JoinSet::new();
        // The client's own calls report its errors.
        driver.spawn(async { drop(connection.await) });
        let probe = client
            .batch_execute("select set_config('client_connection_check_interval', '1000', true)");
        let can_watch_socket = probe.await.is_ok();
        Ok(Connection {
            client,
            can_watch_socket,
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
