//! The store that replicas share. Every key begins with the version of its format.

mod connection;

use std::io;
use std::time::Duration;

use redis::{Cmd, InfoDict};

use super::{Backend, Listening, PassOn, SLACK, Stored};
use crate::support::rate::Rate;
use crate::support::seal::random_id;
use crate::support::{log, meter};
use connection::{Connections, is_outage};

const PREFIX: &str = "toolc:1";

/// A full Redis refuses a script only at its first write, and never refuses a `DEL`.
const SWAP: &str = "
    local old, new, lifetime = ARGV[1], ARGV[2], tonumber(ARGV[3])
    if (redis.call('GET', KEYS[1]) or '') ~= old then return 0 end
    if lifetime == 0 then lifetime = math.max(redis.call('PTTL', KEYS[1]), 1) end
    if new == '' or (old ~= '' and #new <= #old + tonumber(ARGV[4])) then redis.call('DEL', KEYS[1]) end
    if new ~= '' then redis.call('SET', KEYS[1], new, 'PX', string.format('%d', lifetime)) end
    return 1";

/// Redeems a ticket, and notes which attempt took it, so that a repeat after a lost reply gets the same answer.
const REDEEM: &str = "
    if redis.call('DEL', KEYS[1]) == 1 then redis.call('SET', KEYS[2], ARGV[1], 'PX', 60000) end
    return redis.call('GET', KEYS[2]) == ARGV[1] and 1 or 0";

/// Each key has two arguments: its calls, and its period in milliseconds. Only the store's clock is read.
const COUNT: &str = "
    local place, wait = 0, 0
    for i, key in ipairs(KEYS) do
        local left = redis.call('PTTL', key)
        if left > wait and tonumber(redis.call('GET', key)) >= tonumber(ARGV[2 * i - 1]) then place, wait = i, left end
    end
    if place > 0 then return {place - 1, wait} end
    for i, key in ipairs(KEYS) do
        if redis.call('INCR', key) == 1 then redis.call('PEXPIRE', key, ARGV[2 * i]) end
    end
    return false";

#[doc(hidden)]
pub struct Redis {
    connections: Connections,
}

impl Redis {
    pub fn new(url: &str) -> io::Result<Self> {
        Connections::new(url).map(|connections| Self { connections })
    }

    async fn run<T: redis::FromRedisValue>(&self, command: &Cmd) -> io::Result<T> {
        meter::timed("store", self.connections.run(command), Result::is_ok)
            .await
            .map_err(|error| match error.code() {
                Some("OOM") => io::Error::new(io::ErrorKind::StorageFull, error),
                _ => io::Error::other(error),
            })
    }

    /// Runs a Lua script that is safe to repeat, and that returns a list. A cluster takes keys of one slot only.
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

    /// A hosted store may forbid `INFO`, so this is only tried.
    async fn inspect(&self) {
        let Some(info) = self.connections.info().await else {
            return;
        };
        let number = |info: &InfoDict, key| info.get::<u64>(key).unwrap_or_default();
        let policy = info.get::<String>("maxmemory_policy").unwrap_or_default();
        if number(&info, "maxmemory") > 0 && policy != "noeviction" {
            log::warning(format_args!(
                "the store's maxmemory-policy is {policy}, so it drops results of tasks when it is full; set it to noeviction"
            ));
        }
        if number(&info, "cluster_enabled") == 1 {
            let _ = self.connections.join_cluster().await;
        }
    }
}

fn milliseconds(lifetime: Duration) -> u64 {
    u64::try_from(lifetime.as_millis())
        .unwrap_or(u64::MAX)
        .max(1)
}

fn swap_command(key: &str, old: &str, new: &str, lifetime: Option<Duration>) -> Cmd {
    let mut command = redis::cmd("EVAL");
    command.arg(SWAP).arg(1).arg(format!("{PREFIX}:{key}"));
    command
        .arg(old)
        .arg(new)
        .arg(lifetime.map_or(0, milliseconds))
        .arg(SLACK);
    command
}

impl Backend for Redis {
    fn is_shared(&self) -> bool {
        true
    }

    fn check(&self) -> Stored<'_, ()> {
        Box::pin(async move {
            match self
                .connections
                .run::<bool>(&swap_command("check", "", "", None))
                .await
            {
                Ok(_) => self.inspect().await,
                Err(error) if is_outage(&error) => log::warning(format_args!(
                    "the store cannot be reached, so what needs it is refused until it can: {error}"
                )),
                Err(error) => {
                    let problem = format!("the store refuses this server: {error}");
                    return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
                }
            }
            Ok(())
        })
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
        lifetime: Option<Duration>,
    ) -> Stored<'a, bool> {
        let command = swap_command(key, old.unwrap_or_default(), new, lifetime);
        Box::pin(async move { self.run(&command).await })
    }

    fn count<'a>(
        &'a self,
        counters: &'a [(String, Rate)],
    ) -> Stored<'a, Option<(usize, Duration)>> {
        let mut command = redis::cmd("EVAL");
        command.arg(COUNT).arg(counters.len());
        for (key, _) in counters {
            command.arg(format!("{PREFIX}:{key}"));
        }
        for (_, rate) in counters {
            command.arg(rate.calls).arg(milliseconds(rate.period));
        }
        Box::pin(async move {
            let exceeded: Option<(usize, u64)> = self.run(&command).await?;
            Ok(exceeded.map(|(place, wait)| (place, Duration::from_millis(wait))))
        })
    }

    fn publish<'a>(&'a self, channel: &'a str, message: &'a str) -> Stored<'a, ()> {
        let mut command = redis::cmd("PUBLISH");
        command.arg(format!("{PREFIX}:{channel}")).arg(message);
        Box::pin(async move { self.run(&command).await })
    }

    fn listen<'a>(&'a self, channel: &'a str, pass_on: PassOn<'a>) -> Listening<'a> {
        Box::pin(async move {
            self.connections
                .listen(&format!("{PREFIX}:{channel}"), pass_on)
                .await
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
        Box::pin(async move {
            let attempt =
                random_id().ok_or_else(|| io::Error::other("the system gives no random bytes"))?;
            let key = format!("{PREFIX}:ticket:{ticket}");
            // The braces put both keys in one slot of a cluster.
            let taker = format!("{PREFIX}:taker:{{{key}}}");
            self.run(
                redis::cmd("EVAL")
                    .arg(REDEEM)
                    .arg(2)
                    .arg(key)
                    .arg(taker)
                    .arg(attempt),
            )
            .await
        })
    }
}
