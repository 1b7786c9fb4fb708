//! Chooses an engine by the database's address, and repeats a transaction that lost a conflict.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use toolc::__private::service::{Answer, bound, shared, variable};
use toolc::Context;

use crate::failure::Failure;
use crate::reader::Reader;
use crate::tables::{Declared, Term};
use crate::transaction::{Described, Transaction};

const MOST_ATTEMPTS: u32 = 8;

pub(crate) enum Engine {
    #[cfg(feature = "postgres")]
    Postgres(crate::postgres::Postgres),
    #[cfg(feature = "sqlite")]
    Sqlite(crate::sqlite::Sqlite),
}

impl Declared {
    /// The pool of the server that is calling. Nothing connects yet.
    pub(crate) fn engine(&'static self, cx: &Context) -> Result<Arc<Engine>, Failure> {
        shared(cx, std::ptr::from_ref(self).addr(), || {
            let part = |term: &Term| match *term {
                Term::Literal(text) => Ok(text.to_owned()),
                Term::Variable(name) => variable(cx, self.settings, name).ok_or_else(|| {
                    Failure::Misconfigured(format!("the variable {name} is not set"))
                }),
            };
            Engine::new(
                &self.url.iter().map(part).collect::<Result<String, _>>()?,
                self,
            )
        })
    }

    /// What `set` gives for this caller.
    pub(crate) fn settings_for(&self, cx: &Context) -> toolc::Result<Vec<(&'static str, String)>> {
        self.set
            .iter()
            .map(|&(name, source)| Ok((name, bound(cx, self.settings, source)?)))
            .collect()
    }

    pub(crate) async fn run(
        &'static self,
        transaction: Transaction,
        reader: Reader,
        cx: &Context,
    ) -> Result<Answer, Failure> {
        let (engine, transaction) = (self.engine(cx)?, Arc::new(transaction));
        let mut attempt = 0;
        loop {
            attempt += 1;
            match engine.run(&transaction, reader.clone(), cx).await {
                // The wait is random, so that two transactions which conflicted do not meet again.
                Err(Failure::Conflict(_)) if attempt < MOST_ATTEMPTS => {
                    tokio::time::sleep(Duration::from_millis(
                        RandomState::new().hash_one(()) % (2 << attempt),
                    ))
                    .await;
                }
                ended => return ended,
            }
        }
    }
}

impl Engine {
    fn new(url: &str, declared: &'static Declared) -> Result<Self, Failure> {
        let lacks = |feature| {
            Failure::Misconfigured(format!(
                "its address needs the feature `{feature}` of toolc-sql"
            ))
        };
        match url.split_once("://") {
            #[cfg(feature = "postgres")]
            Some(("postgres" | "postgresql", _)) => {
                crate::postgres::Postgres::new(url, declared).map(Self::Postgres)
            }
            #[cfg(feature = "sqlite")]
            None | Some(("sqlite", _)) if !url.contains("password=") => {
                let path = url
                    .strip_prefix("sqlite://")
                    .or(url.strip_prefix("sqlite:"));
                crate::sqlite::Sqlite::new(path.unwrap_or(url), declared).map(Self::Sqlite)
            }
            Some((scheme, _)) if scheme == "postgres" || scheme == "postgresql" => {
                Err(lacks("postgres"))
            }
            None if !url.contains("password=") => Err(lacks("sqlite")),
            _ => Err(Failure::Misconfigured(
                "its address is neither a postgres:// URL nor the path of a SQLite file".to_owned(),
            )),
        }
    }

    async fn run(
        &self,
        transaction: &Arc<Transaction>,
        reader: Reader,
        cx: &Context,
    ) -> Result<Answer, Failure> {
        match *self {
            #[cfg(feature = "postgres")]
            Self::Postgres(ref engine) => engine.run(transaction, reader, cx).await,
            #[cfg(feature = "sqlite")]
            Self::Sqlite(ref engine) => engine.run(Arc::clone(transaction), reader, cx).await,
        }
    }

    /// A statement that gives a row if the database has a constraint named `$1`, or a trigger that could raise one.
    pub fn constraint_query(&self) -> &'static str {
        match *self {
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => {
                "select 1 where exists (select from pg_constraint where conname::text = $1) or exists (select from pg_class where relname::text = $1)
                 or exists (select from pg_proc where strpos(prosrc, quote_literal($1)) > 0)"
            }
            #[cfg(feature = "sqlite")]
            Self::Sqlite(_) => "select 1 from sqlite_schema where instr(sql, $1) limit 1",
        }
    }

    pub async fn describe(&self, sql: &'static str) -> Result<Described, Failure> {
        match *self {
            #[cfg(feature = "postgres")]
            Self::Postgres(ref engine) => engine.describe(sql).await,
            #[cfg(feature = "sqlite")]
            Self::Sqlite(ref engine) => engine.describe(sql).await,
        }
    }
}
