//! The store that replicas share. Every key begins with the version of its format.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;

use futures_core::Stream;
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue};
use tokio::time::timeout;

use super::{Backend, Listening, PassOn, Stored};
use crate::support::lock;

const PREFIX: &str = "toolc:1";
const PATIENCE: Duration = Duration::from_secs(2);
/// A subscription that is this quiet is tested with a ping.
const QUIET: Duration = Duration::from_secs(15);
const SWAP: &str = "
    if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
    if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
    return 1";

#[doc(hidden)]
pub struct Redis {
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

    /// A command that meets a dead connection gets a new one. A repeat is safe: at worst it finds a
    /// ticket used, and the call is refused.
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

    /// Runs a Lua script that is safe to repeat, and that returns a list.
    pub async fn script(
        &self,
        lua: &str,
        keys: &[&str],
        arguments: &[String],
    ) -> io::Result<Vec<String>> {
        self.run(
            redis::cmd("EVAL")
                .arg(lua)
                .arg(keys.len())
                .arg(keys)
                .arg(arguments),
        )
        .await
    }

    /// Passes messages on until the connection fails.
    async fn relay(&self, channel: &str, pass_on: PassOn<'_>, has_failed: bool) -> Option<()> {
        let connected = timeout(PATIENCE, self.client.get_async_pubsub()).await;
        let (mut commands, mut messages) = connected.ok()?.ok()?.split();
        timeout(PATIENCE, commands.subscribe(format!("{PREFIX}:{channel}")))
            .await
            .ok()?
            .ok()?;
        pass_on((!has_failed).then_some(""));
        loop {
            match timeout(QUIET, poll_fn(|cx| Pin::new(&mut messages).poll_next(cx))).await {
                Ok(message) => {
                    pass_on(Some(&String::from_utf8_lossy(message?.get_payload_bytes())))
                }
                Err(_) => {
                    timeout(PATIENCE, commands.ping::<redis::Value>())
                        .await
                        .ok()?
                        .ok()?;
                }
            }
        }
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

    fn get<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        let mut command = redis::cmd("GET");
        command.arg(format!("{PREFIX}:{key}"));
        Box::pin(async move { self.run(&command).await })
    }

    fn swap<'a>(
        &'a self,
        key: &'a str,
        old: Option<&'a str>,
        new: &'a str,
        lifetime: Duration,
    ) -> Stored<'a, bool> {
        let mut command = redis::cmd("EVAL");
        command.arg(SWAP).arg(1).arg(format!("{PREFIX}:{key}"));
        command
            .arg(old.unwrap_or_default())
            .arg(new)
            .arg(milliseconds(lifetime));
        Box::pin(async move { self.run(&command).await })
    }

    fn publish<'a>(&'a self, channel: &'a str, message: &'a str) -> Stored<'a, ()> {
        let mut command = redis::cmd("PUBLISH");
        command.arg(format!("{PREFIX}:{channel}")).arg(message);
        Box::pin(async move { self.run(&command).await })
    }

    fn listen<'a>(&'a self, channel: &'a str, pass_on: PassOn<'a>) -> Listening<'a> {
        Box::pin(async move {
            self.relay(channel, pass_on, false).await;
            loop {
                tokio::time::sleep(PATIENCE / 4).await;
                self.relay(channel, pass_on, true).await;
            }
        })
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
