//! Sessions in Redis or Valkey: a list for each, and a sorted set of their ids.

use std::io;

use toolc::__private::Redis;

use crate::{SessionStore, Sessions};

// Each script has one key, since a cluster may keep a session and the index on different nodes.
const APPEND: &str = "for at = 1, #ARGV do redis.call('RPUSH', KEYS[1], ARGV[at]) end return {}";
const LOAD: &str = "return redis.call('LRANGE', KEYS[1], 0, -1)";
const DELETE: &str = "redis.call('DEL', KEYS[1]) return {}";
const ENLIST: &str = "
    local now = redis.call('TIME')
    redis.call('ZADD', KEYS[1], now[1] * 1000000 + now[2], ARGV[1])
    return {}";
const LIST: &str = "return redis.call('ZREVRANGE', KEYS[1], 0, -1)";
const UNLIST: &str = "redis.call('ZREM', KEYS[1], ARGV[1]) return {}";

impl Sessions {
    /// In Redis or Valkey, until they are deleted. Each `namespace`, such as a customer, sees only its own.
    ///
    /// # Errors
    ///
    /// If the URL is not like `redis://host:6379` or `rediss://…`. It connects on first use.
    pub fn redis(url: &str, namespace: &str) -> io::Result<Self> {
        Ok(Self::new(Stored {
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
    async fn on_session(
        &self,
        script: &str,
        id: &str,
        records: &[String],
    ) -> io::Result<Vec<String>> {
        let session = format!("toolc-agent:1:session:{id}:{}", self.namespace);
        self.redis.script(script, &[&session], records).await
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
