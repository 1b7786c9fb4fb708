//! The server for `DATABASE_URL`, or with `WRONG` the one whose statements are wrong.

fn main() -> std::process::ExitCode {
    match std::env::var_os("WRONG") {
        Some(_) => toolc_sql_tests::wrong::server().run(),
        None => toolc_sql_tests::server(&std::env::var("DATABASE_URL").unwrap_or_default()).run(),
    }
}
