//! The flags for logs, metrics and rates, and the variables that stand in for flags.

use clap::Parser;
use serde_json::json;
use toolc_testkit::http::{free_address, listen, post};
use toolc_testkit::project::printed;
use toolc_testkit::{assert_has, call};

use crate::ops;

#[test]
fn a_wrong_value_stops_the_start_with_its_cause() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    for (variables, cause) in [
        (
            vec![("TOOLC_RATE", "60")],
            "--rate takes a number of calls and /s",
        ),
        (vec![("TOOLC_RATE", "0/m")], "not \"0/m\""),
        (vec![("TOOLC_LOG", "yaml")], "--log takes json or text"),
        (
            vec![("TOOLC_LOG_ARGUMENTS", "1")],
            "--log-arguments needs --log",
        ),
        (vec![("TOOLC_METRICS", &*taken)], "cannot serve metrics at"),
        (
            vec![("OTEL_EXPORTER_OTLP_ENDPOINT", "localhost:4318")],
            "must be a URL",
        ),
        (
            vec![
                ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1"),
                ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
            ],
            "sends only http/protobuf",
        ),
    ] {
        let output = ops(&variables).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{variables:?}");
        assert_has(&printed(&output).1, cause);
    }
}

#[test]
fn variables_alone_serve_http_and_leave_other_commands_alone() {
    let metrics = free_address();
    let variables = [
        ("TOOLC_HTTP", "127.0.0.1:0"),
        ("TOOLC_METRICS", &*metrics),
        ("TOOLC_ALLOW_ORIGIN", "https://a.example, https://b.example"),
    ];
    let (_server, url) = listen(&mut ops(&variables));
    let headers = [
        ("authorization", "Bearer sesame-ada"),
        ("origin", "https://b.example"),
    ];
    assert_eq!(
        post(&url, &headers, &call(1, "once", json!({}))).status,
        200
    );
    assert!(
        ops(&variables)
            .args(["call", "once"])
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn the_help_names_a_variable_for_each_flag_of_serve() {
    let help = printed(&ops(&[]).arg("--help").output().unwrap()).1;
    let flags: Vec<_> = help
        .lines()
        .filter_map(|line| line.strip_prefix("  --"))
        .collect();
    assert!(flags.len() > 15, "{help}");
    for line in flags
        .into_iter()
        .filter(|line| !line.starts_with("yes") && !line.starts_with("progress"))
    {
        let name = line
            .split(' ')
            .next()
            .unwrap()
            .to_uppercase()
            .replace('-', "_");
        assert_has(line, &format!("[TOOLC_{name}]"));
    }
}

#[test]
fn a_programs_own_flag_keeps_a_name_that_toolc_took_later() {
    #[derive(Parser)]
    struct Cli {
        #[arg(long)]
        log: Option<std::path::PathBuf>,
        #[command(flatten)]
        server: toolc::ServerArgs,
        #[arg(long = "sample-rate")]
        rate: Option<f32>,
    }

    let words = [
        "ops",
        "--log",
        "ops.log",
        "--sample-rate",
        "0.5",
        "--rate",
        "5/s",
    ];
    let cli = Cli::try_parse_from(words).unwrap();
    assert_eq!((cli.log, cli.rate), (Some("ops.log".into()), Some(0.5)));
    assert!(!cli.server.is_informational());
}
