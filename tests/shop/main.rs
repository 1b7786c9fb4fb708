//! The shop, through real clients, on a real database.

#[cfg(target_os = "linux")]
mod agent;
mod clients;
#[cfg(target_os = "linux")]
mod examples;
mod orders;
#[cfg(target_os = "linux")]
mod replicas;

use std::path::PathBuf;
use std::process::Command;

use shop::{Shop, tools};

const SHOP: &str = env!("CARGO_BIN_EXE_shop");

/// A database file with the sample orders.
struct Database(tempfile::TempDir);

impl Database {
    fn new() -> Self {
        let database = Self(tempfile::tempdir().unwrap());
        database.server();
        database
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("shop.db")
    }

    fn server(&self) -> toolc::Server {
        tools::server(Shop::open(Some(&self.path())).unwrap())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(SHOP);
        command
            .env("SHOP_DB", self.path())
            .env_remove("TOOLC_TOKEN");
        command
    }

    fn execute(&self, sql: &str) {
        rusqlite::Connection::open(self.path())
            .unwrap()
            .execute_batch(sql)
            .unwrap();
    }

    /// Makes every refund fail with an error that names a host.
    fn sabotage(&self) {
        self.execute("CREATE TRIGGER sabotage BEFORE INSERT ON refunds BEGIN SELECT RAISE(FAIL, 'no route to db.internal'); END");
    }

    /// Each refund beyond the sample's, as `order reason`.
    fn refunds(&self) -> Vec<String> {
        let query = "SELECT id || ' ' || ifnull(reason, 'unrecorded') FROM orders LEFT JOIN refunds ON id = order_id WHERE status = 'refunded' AND id != 'A1004' ORDER BY id";
        let connection = rusqlite::Connection::open(self.path()).unwrap();
        connection
            .prepare(query)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }
}
