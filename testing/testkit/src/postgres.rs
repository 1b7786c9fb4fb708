//! A real PostgreSQL on loopback, and a PgBouncer before it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::clients::succeed;
use crate::http::free_address;
use crate::project::printed;
use crate::stdio::Process;
use crate::{eventually, required_path, workspace};

pub struct Postgres {
    folder: tempfile::TempDir,
    pub port: String,
}

fn free_port() -> String {
    free_address().split_once(':').unwrap().1.to_owned()
}

impl Postgres {
    /// It has the user `app`, who is no superuser, and whose password is its name.
    pub fn start(schema: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o755)).unwrap();
        let postgres = Self {
            folder,
            port: free_port(),
        };
        postgres.restart();
        if !schema.contains("create role app") {
            postgres.ask("create role app login password 'app'; alter default privileges grant all on tables to app");
        }
        postgres.ask(schema);
        postgres
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn url(&self) -> String {
        format!("postgres://app:app@127.0.0.1:{}/postgres", self.port)
    }

    /// Runs SQL as the superuser, and gives the rows as lines.
    #[track_caller]
    pub fn ask(&self, sql: &str) -> String {
        let mut psql = Command::new(required_path("TOOLC_POSTGRES").join("psql"));
        psql.arg(self.url().replace("app:app", "postgres:postgres"));
        succeed(psql.args(["-XqAt", "-v", "ON_ERROR_STOP=1", "-c", sql]))
            .trim()
            .to_owned()
    }

    /// As a crash does: with no checkpoint, and no word to its clients.
    pub fn kill(&self) {
        let file = self.folder().join("data/postmaster.pid");
        if let Some(process) = std::fs::read_to_string(&file)
            .unwrap_or_default()
            .lines()
            .next()
        {
            let _ = Command::new("kill").args(["-QUIT", process]).status();
            eventually("PostgreSQL has stopped", || !file.exists());
        }
    }

    pub fn restart(&self) {
        let mut start = Command::new(workspace().join("testing/rig/start-postgres"));
        succeed(
            start
                .env("TOOLC_POSTGRES", required_path("TOOLC_POSTGRES"))
                .arg(self.folder())
                .arg(&self.port),
        );
    }

    /// In transaction mode, with three connections to the server. It gives the URL for `app`.
    pub fn pgbouncer(&self) -> (Process, String) {
        let (port, folder) = (free_port(), self.folder());
        let is_root = printed(&Command::new("id").arg("-u").output().unwrap())
            .1
            .trim()
            == "0";
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = md5\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 3\nlog_connections = 0\nlog_disconnections = 0\n{}",
            self.port,
            if is_root { "user = nobody\n" } else { "" }
        );
        std::fs::write(folder.join("users"), "\"app\" \"app\"\n").unwrap();
        std::fs::write(folder.join("pgbouncer.ini"), settings).unwrap();
        let process = Process::spawn(
            Command::new(required_path("TOOLC_PGBOUNCER"))
                .arg("pgbouncer.ini")
                .current_dir(folder),
        );
        process.logged("process up");
        (process, self.url().replace(&self.port, &port))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.kill();
    }
}
