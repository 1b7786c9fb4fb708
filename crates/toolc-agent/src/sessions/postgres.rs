//! Sessions in PostgreSQL: a table of records, and one of slots. Their names hold the version of their format.

use std::io;
use std::time::Duration;

use tokio::sync::OnceCell;
use toolc_sql::__private::PlainPool;

use crate::{SessionStore, Sessions, SharedSessionStore};

const CONNECTIONS: usize = 8;

/// A user who may not create tables can use ones that are there. The lock keeps replicas that start together apart.
const CREATE: &str = "do $$ begin
    if to_regclass('toolc_agent_1_slots') is null then
        perform pg_advisory_xact_lock(hashtext('toolc_agent_1'));
        create table if not exists toolc_agent_1_records (
            namespace text, session text, position bigint generated always as identity, record text not null,
            primary key (namespace, session, position));
        create table if not exists toolc_agent_1_slots (
            namespace text, session text, slot text, value text not null, expires timestamptz not null,
            primary key (namespace, session, slot));
    end if;
end $$";

const APPEND: &str = "insert into toolc_agent_1_records (namespace, session, record)
    select $1, $2, record from unnest($3) with ordinality as added (record, place) order by place";
/// `for share` keeps the next holder from taking the slot until these records are there for it to read.
const APPEND_WHILE: &str = "with held as (
        select value from toolc_agent_1_slots
        where (namespace, session, slot, value) = ($1, $2, $3, $4) and expires > clock_timestamp() for share
    ), appended as (
        insert into toolc_agent_1_records (namespace, session, record)
        select $1, $2, record from held, unnest($5) with ordinality as added (record, place) order by place
    ) select value from held";
const LOAD: &str = "select record from toolc_agent_1_records where (namespace, session) = ($1, $2) order by position";
const LIST: &str = "select session from toolc_agent_1_records where namespace = $1 group by session order by max(position) desc";
const DELETE: &str =
    "with slots as (delete from toolc_agent_1_slots where (namespace, session) = ($1, $2))
    delete from toolc_agent_1_records where (namespace, session) = ($1, $2)";
const GET: &str = "select value from toolc_agent_1_slots where (namespace, session, slot) = ($1, $2, $3) and expires > clock_timestamp()";
const FILL: &str = "insert into toolc_agent_1_slots as slots values ($1, $2, $3, $4, clock_timestamp() + $5::interval)
    on conflict (namespace, session, slot) do update set value = excluded.value, expires = excluded.expires
    where slots.expires <= clock_timestamp() returning value";
const REPLACE: &str = "update toolc_agent_1_slots set value = $4, expires = clock_timestamp() + $5::interval
    where (namespace, session, slot, value) = ($1, $2, $3, $6) and expires > clock_timestamp() returning value";

impl Sessions {
    /// Sessions in PostgreSQL, kept until they are deleted. Each `namespace` sees only its own.
    ///
    /// It connects on first use, and makes the tables `toolc_agent_1_records` and `toolc_agent_1_slots` if they are missing.
    ///
    /// # Errors
    ///
    /// If the URL is not like `postgres://user:password@host/database`.
    pub fn postgres(url: &str, namespace: &str) -> io::Result<Self> {
        Ok(Self::shared(Tables {
            pool: PlainPool::new(url, CONNECTIONS)?,
            namespace: namespace.to_owned(),
            created: OnceCell::new(),
        }))
    }
}

struct Tables {
    pool: PlainPool,
    namespace: String,
    created: OnceCell<Vec<String>>,
}

impl Tables {
    async fn run(&self, sql: &str, texts: &[&str], records: &[String]) -> io::Result<Vec<String>> {
        self.created
            .get_or_try_init(|| self.pool.column(CREATE, &[], &[]))
            .await?;
        self.pool
            .column(sql, &[&[&*self.namespace], texts].concat(), records)
            .await
    }
}

impl SessionStore for Tables {
    async fn append(&self, id: &str, records: &[String]) -> io::Result<()> {
        self.run(APPEND, &[id], records).await.map(drop)
    }

    async fn load(&self, id: &str) -> io::Result<Vec<String>> {
        self.run(LOAD, &[id], &[]).await
    }

    async fn list(&self) -> io::Result<Vec<String>> {
        self.run(LIST, &[], &[]).await
    }

    async fn delete(&self, id: &str) -> io::Result<()> {
        self.run(DELETE, &[id], &[]).await.map(drop)
    }
}

impl SharedSessionStore for Tables {
    async fn get(&self, id: &str, slot: &str) -> io::Result<Option<String>> {
        Ok(self.run(GET, &[id, slot], &[]).await?.pop())
    }

    async fn swap(
        &self,
        id: &str,
        slot: &str,
        old: Option<&str>,
        new: &str,
        lifetime: Duration,
    ) -> io::Result<bool> {
        let lifetime = format!("{} milliseconds", lifetime.as_millis());
        let texts = Vec::from_iter([id, slot, new, &lifetime].into_iter().chain(old));
        Ok(!self
            .run(if old.is_some() { REPLACE } else { FILL }, &texts, &[])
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
        Ok(!self
            .run(APPEND_WHILE, &[id, slot, value], records)
            .await?
            .is_empty())
    }
}
