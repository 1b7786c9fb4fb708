//! A wrong setting of the store stops the start. A store that is only unreachable does not.

use std::process::Command;

use serde_json::json;
use toolc_testkit::clients::succeed;
use toolc_testkit::http::{free_address, get};
use toolc_testkit::project::printed;
use toolc_testkit::servers::Valkey;
use toolc_testkit::{askable, assert_has, call, text};

use crate::fleet::{Fleet, settled};
use crate::{command, send, serve, today};

/// What a server said as it refused to start, on either transport.
fn refusal(variables: &[(&str, &str)]) -> String {
    let [over_http, over_stdio] = [&["serve", "--http", "127.0.0.1:0"][..], &[]].map(|arguments| {
        printed(
            &command(today(), variables)
                .args(arguments)
                .output()
                .unwrap(),
        )
    });
    assert!(
        !over_http.0 && over_http == over_stdio,
        "{over_http:?} {over_stdio:?}"
    );
    over_http.1
}

fn assert_runs_a_task(url: &str) {
    let begun = send(url, &askable(call(1, "work", json!({"label": "a"}))));
    assert_eq!(text(&settled(url, &begun)), "Done a");
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_wrong_password_or_database_stops_it() {
    let valkey = Valkey::start_with("127.0.0.1", 1, &["--requirepass", "sesame"]);
    let with = |password: &str| valkey.url.replace("//", &format!("//:{password}@"));
    for (url, cause) in [
        (with("swordfish"), "WRONGPASS"),
        (valkey.url.clone(), "NOAUTH"),
        (with("sesame") + "/99", "out of range"),
    ] {
        let said = refusal(&[("TOOLC_STORE", &url)]);
        assert_has(&said, "the store refuses this server");
        assert_has(&said, cause);
        assert!(!said.contains("swordfish") && !said.contains("sesame"));
    }
    let (server, url) = serve(&[("TOOLC_STORE", &with("sesame"))]);
    server.logged("TOOLC_STATE_KEY is not set");
    assert_runs_a_task(&url);
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_store_that_is_down_is_logged_and_used_once_it_is_back() {
    for nodes in [1, 3] {
        let mut fleet = Fleet::with_nodes(nodes);
        fleet.store.kill();
        let (replica, url) = fleet.replica();
        replica.logged("the store cannot be reached");
        assert_eq!(get(&url.replace("/mcp", "/health")).unwrap().status, 200);
        fleet.store.restart();
        (0..6).for_each(|_| assert_runs_a_task(&url));
    }
}

#[test]
#[ignore = "needs TOOLC_VALKEY"]
fn a_store_that_evicts_is_warned_of() {
    let valkey = Valkey::start_with(
        "127.0.0.1",
        1,
        &["--maxmemory", "64mb", "--maxmemory-policy", "volatile-lru"],
    );
    serve(&[("TOOLC_STORE", &valkey.url)])
        .0
        .logged("set it to noeviction");
}

#[test]
#[ignore = "needs TOOLC_VALKEY and openssl"]
fn tls_1_2_works_with_a_certificate_that_is_trusted() {
    let folder = tempfile::tempdir().unwrap();
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    succeed(
        Command::new("openssl")
            .args(request.split(' '))
            .current_dir(&folder),
    );
    let [key, certificate] =
        ["key", "cert"].map(|name| folder.path().join(name).display().to_string());
    let address = free_address();
    let settings = format!(
        "--tls-port {} --tls-protocols TLSv1.2 --tls-auth-clients no --tls-key-file {key} --tls-cert-file {certificate}",
        address.rsplit(':').next().unwrap()
    );
    let _valkey = Valkey::start_with("127.0.0.1", 1, &settings.split(' ').collect::<Vec<_>>());
    let url = format!("rediss://{address}");
    assert_has(&refusal(&[("TOOLC_STORE", &url)]), "certificate");
    assert_runs_a_task(&serve(&[("TOOLC_STORE", &url), ("SSL_CERT_FILE", &certificate)]).1);
}
