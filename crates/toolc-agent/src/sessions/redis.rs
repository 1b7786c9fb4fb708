//! Sessions in Redis or Valkey: a list for each, and a sorted set of their ids.

use std::io;
use std::time::Duration;

use toolc::__private::Redis;

use crate::{SessionStore, Sessions, SharedSessionStore};

// The index has scripts of its own, since a cluster may keep a session and the index on different nodes.
const APPEND: &str = "for at = 1, #ARGV do redis.call('RPUSH', KEYS[1], ARGV[at]) end return {}";
const LOAD: &str = "return redis.call('LRANGE', KEYS[1], 0, -1)";
const GET: &str = "return {redis.call('GET', KEYS[1]) or nil}";
const SWAP: &str = "
    if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return {} end
    if ARGV[3] == '0' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
    return {'done'}";
const APPEND_WHILE: &str = "
    if redis.call('GET', KEYS[2]) ~= ARGV[1] then return {} end
    for at = 2, #ARGV do redis.call('RPUSH', KEYS[1], ARGV[at]) end
    return {'done'}";
const DELETE: &str = "redis.call('DEL', KEYS[1]) return {}";
const ENLIST: &str = "
    local now = redis.call('TIME')
    redis.call('ZADD', KEYS[1], now[1] * 1000000 + now[2], ARGV[1])
    return {}";
const LIST: &str = "return redis.call('ZREVRANGE', KEYS[1], 0, -1)";
const UNLIST: &str = "redis.call('ZREM', KEYS[1], ARGV[1]) return {}";

impl Sessions {
    /// Sessions in Redis or Valkey, kept until they are deleted.
    /// Each `namespace`, such as a customer, sees only its own.
    ///
    /// # Errors
    ///
    /// If the URL is not like `redis://host:6379` or `rediss://…`. It connects on first use.
    pub fn redis(url: &str, namespace: &str) -> io::Result<Self> {
        Ok(Self::shared(Stored {
            redis: Redis::new(url)?,
            namespace: namespace.to_owned(),
        }))
    }
}

struct Stored {
    redis: Redis,
    namespace: String,
}

impl Stored {
    fn session_key(&self, id: &str) -> String {
        format!("toolc-agent:1:session:{id}:{}", self.namespace)
    }

    /// A slot's key. A cluster hashes only what is in the first braces, so the slot is on its session's node.
    fn slot_key(&self, id: &str, slot: &str) -> String {
        match self.session_key(id) {
            session if session.contains('{') => format!("toolc-agent:1:slot:{slot}:{session}"),
            session => format!("toolc-agent:1:slot:{slot}:{{{session}}}"),
        }
    }

    async fn on_session(
        &self,
        script: &str,
        id: &str,
        records: &[String],
    ) -> io::Result<Vec<String>> {
        self.redis
            .script(script, &[&self.session_key(id)], records)
            .await
    }

    async fn on_index(&self, script: &str, id: &str) -> io::Result<Vec<String>> {
        let index = format!("toolc-agent:1:sessions:{}", self.namespace);
        self.redis.script(script, &[&index], &[id.to_owned()]).await
    }
}

impl SessionStore for Stored {
    async fn append(&self, id: &str, records: &[String]) -> io::Result<()> {
        self.on_session(APPEND, id, records).await?;
        self.on_index(ENLIST, id).await.map(drop)
    }

    async fn load(&self, id: &str) -> io::Result<Vec<String>> {
        self.on_session(LOAD, id, &[]).await
    }

    async fn list(&self) -> io::Result<Vec<String>> {
        self.on_index(LIST, "").await
    }

    async fn delete(&self, id: &str) -> io::Result<()> {
        self.on_session(DELETE, id, &[]).await?;
        self.on_index(UNLIST, id).await.map(drop)
    }
}

impl SharedSessionStore for Stored {
    async fn get(&self, id: &str, slot: &str) -> io::Result<Option<String>> {
        Ok(self
            .redis
            .script(GET, &[&self.slot_key(id, slot)], &[])
            .await?
            .pop())
    }

    async fn swap(
        &self,
        id: &str,
        slot: &str,
        old: Option<&str>,
        new: &str,
        lifetime: Duration,
    ) -> io::Result<bool> {
        let arguments = [
            old.unwrap_or_default().to_owned(),
            new.to_owned(),
            lifetime.as_millis().to_string(),
        ];
        Ok(!self
            .redis
            .script(SWAP, &[&self.slot_key(id, slot)], &arguments)
            .await?
            .is_empty())
    }

    async fn append_while(
        &self,
        id: &str,
        slot: &str,
        value: &str,
        records: &[String],
    ) -> io::Result<bool> {
        let keys = [&*self.session_key(id), &self.slot_key(id, slot)];
        if self
            .redis
            .script(
                APPEND_WHILE,
                &keys,
                &[&[value.to_owned()], records].concat(),
            )
            .await?
            .is_empty()
        {
            return Ok(false);
        }
        self.on_index(ENLIST, id).await.map(|_| true)
    }
}
