//! The store that replicas share. Every key begins with the version of its format.

use std::io;
use std::sync::Mutex;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue};

use super::{Backend, Stored};
use crate::support::lock;

const PREFIX: &str = "toolc:1";
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Redis {
    client: Client,
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl Redis {
    pub fn new(url: &str) -> io::Result<Self> {
        let invalid = |_| {
            io::Error::new(
                io::ErrorKind::InvalidInput,
                "a store's URL looks like redis://host:6379",
            )
        };
        let client = Client::open(url).map_err(invalid)?;
        if url.starts_with("rediss") {
            // This fails if the program has chosen a provider of its own, which then serves.
            let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        }
        Ok(Self {
            client,
            connection: Mutex::default(),
        })
    }

    /// Each command here is safe to repeat, so one that meets a dead connection gets a new one.
    async fn run<T: FromRedisValue>(&self, command: &Cmd) -> io::Result<T> {
        let kept = lock(&self.connection).clone();
        if let Some(mut connection) = kept {
            match command.query_async(&mut connection).await {
                Ok(reply) => return Ok(reply),
                Err(_) => *lock(&self.connection) = None,
            }
        }
        let patient = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let connected = self
            .client
            .get_multiplexed_async_connection_with_config(&patient)
            .await;
        let mut connection = connected.map_err(io::Error::other)?;
        let reply = command
            .query_async(&mut connection)
            .await
            .map_err(io::Error::other)?;
        *lock(&self.connection) = Some(connection);
        Ok(reply)
    }
}

fn milliseconds(lifetime: Duration) -> u64 {
    u64::try_from(lifetime.as_millis())
        .unwrap_or(u64::MAX)
        .max(1)
}

impl Backend for Redis {
    fn is_shared(&self) -> bool {
        true
    }

    /// Unused tickets are kept, so that a store which loses its data cannot make a used one good again.
    fn issue<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, ()> {
        let mut command = redis::cmd("SET");
        command
            .arg(format!("{PREFIX}:ticket:{ticket}"))
            .arg(1)
            .arg("PX")
            .arg(milliseconds(lifetime));
        Box::pin(async move { self.run(&command).await })
    }

    fn redeem<'a>(&'a self, ticket: &'a str, _: Duration) -> Stored<'a, bool> {
        let mut command = redis::cmd("DEL");
        command.arg(format!("{PREFIX}:ticket:{ticket}"));
        Box::pin(async move { self.run(&command).await })
    }
}
