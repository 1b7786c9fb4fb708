//! Tools with `sql`, on a real SQLite and a real PostgreSQL.
#![cfg(target_os = "linux")]

/// Runs each `async fn(Database)` on both engines.
macro_rules! on_both {
    ($($test:ident),*) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread")]
            async fn sqlite() {
                super::$test(crate::Database::sqlite()).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs TOOLC_POSTGRES"]
            async fn postgres() {
                super::$test(crate::Database::postgres()).await;
            }
        }
    )*};
}

mod checks;
mod faults;
mod pages;
mod tenants;
mod values;

use std::process::Command;

use toolc::{Caller, Context, Outcome, Server, Value};
use toolc_testkit::postgres::Postgres;

const SHARED: &str = "
    create table entries (id bigint primary key, label text not null);
    create index by_label on entries (label, id);
    create table notes (tenant text not null, text text not null);";
const SQLITE: &str = "
    create table things (id integer primary key, big integer, ratio real, price text, code text, day date, at datetime,
        flag boolean, mood text, extra json, numbers text, words text, data blob, note text);";
const POSTGRES: &str = "
    create type mood as enum ('glad', 'sad');
    create table things (id int primary key, big bigint, ratio float8, price numeric, code uuid, day date, at timestamptz,
        flag boolean, mood mood, extra jsonb, numbers bigint[], words text[], data bytea, note text);
    create domain cents as numeric(5, 1);
    create table charges (amount numeric(10, 2) constraint positive check (amount > 0), at timestamp(0), fees numeric(4, 3)[], cents cents);
    create function wipe() returns int language sql as 'delete from entries; select 1';
    alter table notes enable row level security;
    create policy own on notes using (tenant = current_setting('app.tenant'));";

enum Database {
    Sqlite(tempfile::TempDir),
    Postgres(Postgres),
}

impl Database {
    fn sqlite() -> Self {
        let database = Self::Sqlite(tempfile::tempdir().unwrap());
        rusqlite::Connection::open(database.url())
            .unwrap()
            .execute_batch(&[SHARED, SQLITE].concat())
            .unwrap();
        database
    }

    fn postgres() -> Self {
        Self::Postgres(start_postgres())
    }

    fn url(&self) -> String {
        match self {
            Self::Sqlite(folder) => folder.path().join("db").display().to_string(),
            Self::Postgres(postgres) => postgres.url(),
        }
    }

    /// The first column of each row, as lines.
    fn ask(&self, sql: &str) -> String {
        if let Self::Postgres(postgres) = self {
            return postgres.ask(sql);
        }
        let connection = rusqlite::Connection::open(self.url()).unwrap();
        let mut statement = connection.prepare(sql).unwrap();
        let text = |row: &rusqlite::Row<'_>| {
            row.get(0)
                .or_else(|_| row.get(0).map(|number: i64| number.to_string()))
        };
        Vec::from_iter(statement.query_map([], text).unwrap().map(Result::unwrap)).join("\n")
    }

    fn add_entries(&self, count: usize) {
        self.ask(&format!(
            "with recursive r(n) as (select 1 union all select n + 1 from r where n < {count}) insert into entries select n, 'l' || (n % 1000) from r"
        ));
    }

    fn server(&self) -> Server {
        toolc_sql_tests::server(&self.url())
    }
}

fn start_postgres() -> Postgres {
    Postgres::start(&[SHARED, POSTGRES].concat())
}

fn command(url: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-sql-tests"));
    command.env_clear().env("DATABASE_URL", url);
    command
}

fn signed_in(tenant: &str) -> Context {
    Context::new().with(Caller::new(tenant))
}

async fn call(server: &Server, tool: &str, arguments: impl std::fmt::Display) -> Outcome {
    server
        .call(tool, arguments.to_string(), &signed_in("acme"))
        .await
        .unwrap()
}

#[track_caller]
fn result(outcome: Outcome) -> Value {
    let whole = outcome
        .structured()
        .unwrap_or_else(|| panic!("{}", outcome.text()));
    whole.get("result").cloned().unwrap_or(whole)
}
