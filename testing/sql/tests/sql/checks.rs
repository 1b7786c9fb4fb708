//! What is found before any call.

use toolc::{Status, json};
use toolc_testkit::clients::{shell, succeed};
use toolc_testkit::project::printed;
use toolc_testkit::stdio::Client;
use toolc_testkit::{assert_has, eventually, text};

use crate::{Database, call, command, result, start_postgres};

on_both!(
    each_wrong_statement_stops_the_start_with_its_tools_name,
    check_prints_outputs_to_paste
);

async fn each_wrong_statement_stops_the_start_with_its_tools_name(database: Database) {
    let (is_started, said) = printed(&command(&database.url()).env("WRONG", "1").output().unwrap());
    assert!(!is_started, "{said}");
    assert!(
        said.lines()
            .any(|line| line.contains("misspelt: ") && line.contains("lable")),
        "{said}"
    );
    assert_has(&said, "misworded: `chek` under `errors` is no constraint");
    assert_has(&said, "unfilled: no column is named `label`");
    assert_has(&said, "mistyped: the column `data` is b");
    assert_has(&said, "writing: it writes, and the tool has `readOnlyHint`");
    if let Database::Postgres(_) = database {
        assert_has(
            &said,
            "mistyped: `:day` is declared as bool, and the database wants date",
        );
    }
}

async fn check_prints_outputs_to_paste(database: Database) {
    let report = succeed(command(&database.url()).arg("check"));
    let wanted = match database {
        Database::Sqlite(_) => "entries:\n  output: {id: \"int?\", label: \"str?\"}",
        Database::Postgres(_) => "entries:\n  output: {id: int, label: str}",
    };
    assert_has(&report, wanted);
}

#[test]
fn a_missing_file_is_not_made() {
    let path = tempfile::tempdir().unwrap().keep().join("none.db");
    assert_has(
        &printed(&command(path.to_str().unwrap()).output().unwrap()).1,
        "there is no file",
    );
    std::fs::remove_dir(path.parent().unwrap()).unwrap();
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn a_write_through_a_function_is_refused_by_the_engine() {
    let database = Database::postgres();
    database.add_entries(3);
    let outcome = call(&database.server(), "sneak", "{}").await;
    assert!(outcome.status() == Status::InternalError && !outcome.text().contains("DELETE"));
    assert_eq!(database.ask("select count(*) from entries"), "3");
}

#[test]
#[ignore = "needs TOOLC_POSTGRES"]
fn a_wrong_password_stops_the_start_and_an_outage_does_not() {
    let postgres = start_postgres();
    let (is_started, said) = printed(
        &command(&postgres.url().replace(":app@", ":hunter2@"))
            .output()
            .unwrap(),
    );
    assert!(
        !is_started && said.contains("password authentication failed") && !said.contains("hunter2"),
        "{said}"
    );
    postgres.kill();
    assert!(!printed(&command(&postgres.url()).arg("check").output().unwrap()).0);
    let mut server = Client::spawn(&mut command(&postgres.url()));
    let mut add = || text(&server.call("add", json!({"id": 1, "label": "a"}))).to_owned();
    assert_has(&add(), "could not be reached. Nothing was changed.");
    postgres.restart();
    assert_eq!(add(), r#"{"id":1,"label":"a"}"#);
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES and openssl"]
async fn sslmode_says_whether_to_encrypt_and_whom_to_trust() {
    let postgres = start_postgres();
    let check = async |query: &str| {
        toolc_sql_tests::server(&format!("{}?{query}", postgres.url()))
            .check()
            .await
            .map_err(|error| error.to_string())
    };
    assert_has(
        &check("sslmode=require").await.unwrap_err(),
        "does not support TLS",
    );
    let folder = postgres.folder().display();
    shell(&format!(
        "cd {folder}; for name in other server; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$name \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false -keyout data/$name.key -out data/$name.crt; done; \
         echo 'ssl = on' >>data/postgresql.conf; echo 'hostssl all all 127.0.0.1/32 md5' >data/pg_hba.conf"
    ));
    postgres.kill();
    postgres.restart();
    for query in [
        "",
        "sslmode=require",
        &format!("sslmode=verify-full&sslrootcert={folder}/data/server.crt"),
    ] {
        check(query).await.unwrap();
    }
    assert_has(
        &check(&format!(
            "sslmode=verify-full&sslrootcert={folder}/data/other.crt"
        ))
        .await
        .unwrap_err(),
        "cannot be used: ",
    );
    assert_has(
        &check("sslmode=disable").await.unwrap_err(),
        "no encryption",
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs TOOLC_POSTGRES"]
async fn a_kept_statement_outlives_a_migration_and_a_lost_connection() {
    let database = Database::postgres();
    database.add_entries(1);
    let server = toolc_sql_tests::prepared::server().setting("DATABASE_URL", database.url());
    for change in [
        "select 1",
        "alter table entries add more int",
        "select pg_terminate_backend(pid) from pg_stat_activity where usename = 'app'",
    ] {
        database.ask(change);
        if change.contains("terminate") {
            eventually("the connection has ended", || {
                database.ask("select count(*) from pg_stat_activity where usename = 'app'") == "0"
            });
        }
        assert_eq!(
            result(call(&server, "get", json!({"id": 1})).await),
            json!({"label": "l1"})
        );
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_POSTGRES"]
async fn a_read_with_no_transaction_cannot_write_and_a_read_only_user_stays_so() {
    let database = Database::postgres();
    database.add_entries(3);
    let server = || toolc_sql_tests::prepared::server().setting("DATABASE_URL", database.url());
    let one_connection = server();
    for (tool, status) in [
        ("sneak", Status::InternalError),
        ("touch", Status::Ok),
        ("sneak", Status::InternalError),
    ] {
        assert_eq!(call(&one_connection, tool, "{}").await.status(), status);
    }
    database.ask("alter role app set default_transaction_read_only = on");
    assert_eq!(
        call(&server(), "touch", "{}").await.status(),
        Status::InternalError
    );
    assert_eq!(
        database.ask("select label from entries order by id"),
        "l1!\nl2!\nl3!"
    );
}
