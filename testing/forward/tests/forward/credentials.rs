//! Credentials reach the API, and nothing else.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use toolc::{Call, Credentials, json};
use toolc_testkit::http::{free_address, listen, post};
use toolc_testkit::project::printed;
use toolc_testkit::stdio::Process;
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, eventually, request, text};

use crate::{JSON, call, command, process, written};

#[test]
fn they_are_sent_and_appear_in_no_schema_result_or_log() {
    let api = Upstream::start(|request, stream| {
        let status = request.line[5..]
            .split('?')
            .next()
            .unwrap()
            .replace("public", "200");
        respond(stream, &format!("{status} Echo"), format!("{request:?}"));
    });
    let mut server = process(&[
        ("API_URL", &api.url),
        ("API_KEY", "secret-one\n"),
        ("API_QUERY_KEY", "secret/two"),
        ("API_USER", "ada"),
        ("API_PASSWORD", "secret-three"),
    ]);
    let mut shown = server.ask(&request(1, "tools/list", json!({}))).to_string();
    for status in ["200", "400", "500"] {
        shown += &server.call("get", json!({"name": status})).to_string();
        let request = api.take_one();
        assert_eq!(request.line, format!("GET /{status}?key=secret%2Ftwo"));
        assert_eq!(request.header("x-key"), Some("token secret-one"));
        assert_eq!(
            request.header("authorization"),
            Some("Basic YWRhOnNlY3JldC10aHJlZQ==")
        );
    }
    shown += &server.process.logged("the upstream failed GET /500");
    assert!(
        shown.contains("[redacted]") && !shown.contains("secret") && !shown.contains("YWRh"),
        "{shown}"
    );
    assert!(!text(&server.call("public", json!({}))).contains("redacted"));
    assert!(!format!("{:?}", api.take_one()).contains("secret"));
}

#[test]
fn a_server_that_could_not_work_does_not_start() {
    for (variables, part) in [
        (
            &[("API_URL", "http://127.0.0.1:1")][..],
            "the environment variable API_KEY",
        ),
        (
            &[("API_URL", "127.0.0.1:1"), ("API_KEY", "k")],
            "http:// or https://",
        ),
        (
            &[("API_URL", "http://127.0.0.1:1"), ("API_KEY", "a\nb")],
            "line break",
        ),
    ] {
        let (succeeded, said) = printed(&command(variables).output().unwrap());
        assert!(!succeeded);
        assert_has(&said, part);
    }
    assert!(command(&[]).arg("list").output().unwrap().status.success());
}

#[test]
#[cfg(target_os = "linux")]
fn only_https_needs_root_certificates() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    let no_roots = ("SSL_CERT_FILE", empty.path().to_str().unwrap());
    let api = Upstream::answering(JSON, "42");
    for (url, proxy) in [(&*api.url, ""), ("http://api.invalid", &api.url)] {
        let mut server = process(&[
            ("API_URL", url),
            ("API_KEY", "k"),
            ("HTTP_PROXY", proxy),
            no_roots,
        ]);
        assert_eq!(text(&server.call("get", json!({"name": "a"}))), "42");
    }
    let mut secure = command(&[
        ("API_URL", "https://127.0.0.1:1"),
        ("API_KEY", "k"),
        no_roots,
    ]);
    let (succeeded, said) = printed(&secure.output().unwrap());
    assert!(!succeeded);
    assert_has(&said, "https needs root certificates");
}

#[test]
fn a_granted_token_is_shared_until_the_api_refuses_it() {
    let issued = AtomicUsize::new(0);
    let api = Upstream::start(move |request, stream| match &*request.line {
        "POST /token" => {
            let token = format!("token-{}", issued.fetch_add(1, Ordering::Relaxed));
            respond(
                stream,
                JSON,
                json!({"access_token": token, "expires_in": 3600}).to_string(),
            );
        }
        "GET /revoked" => respond(stream, "401 No", ""),
        _ => respond(stream, JSON, "{}"),
    });
    let mut server = process(&[
        ("SERVER", "granted"),
        ("API_ISSUER", "."),
        ("API_URL", &api.url),
        ("API_KEY", "s"),
    ]);
    for name in ["a", "revoked", "b"] {
        server.call("get", json!({"name": name}));
    }
    let requests = api.take();
    assert_eq!(
        requests[0].text(),
        "grant_type=client_credentials&scope=read%20write"
    );
    let shown: Vec<_> = requests
        .iter()
        .map(|request| request.header("authorization").unwrap())
        .collect();
    assert_eq!(
        shown,
        [
            "Basic bWU6cw==",
            "Bearer token-0",
            "Bearer token-0",
            "Basic bWU6cw==",
            "Bearer token-1"
        ]
    );
}

#[test]
fn a_callers_own_bad_token_leaves_the_shared_one_alone() {
    let api = Upstream::start(|request, stream| match &*request.line {
        "POST /token" => respond(stream, JSON, r#"{"access_token": "shared"}"#),
        "GET /own" => respond(stream, "401 No", ""),
        _ => respond(stream, JSON, "{}"),
    });
    let mut server = process(&[
        ("SERVER", "granted"),
        ("API_ISSUER", "."),
        ("API_URL", &api.url),
        ("API_KEY", "s"),
    ]);
    for name in ["a", "own", "b"] {
        server.call("get", json!({"name": name}));
    }
    let requests = api.take();
    let lines: Vec<_> = requests.iter().map(|request| &*request.line).collect();
    assert_eq!(lines, ["POST /token", "GET /a", "GET /own", "GET /b"]);
    assert_eq!(requests[2].header("authorization"), Some("Bearer of-ada"));
}

#[tokio::test]
async fn the_host_gives_each_caller_their_own() {
    let api = Upstream::answering(JSON, "{}");
    let server = written(&api).hook(|call: Call| async move {
        call.with(Credentials::new().bearer("of-ada")).run().await
    });
    call(&server, "get_thing", json!({"id": "a"})).await;
    assert_eq!(
        api.take_one().header("authorization"),
        Some("Bearer of-ada")
    );
}

#[test]
#[ignore = "needs openssl"]
fn tls_takes_only_a_trusted_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        command
            .args(arguments.split(' '))
            .current_dir(folder.path());
        command
    };
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert!(openssl(request).output().unwrap().status.success());
    std::fs::write(folder.path().join("file"), "over TLS").unwrap();
    let address = free_address();
    let _api = Process::spawn(&mut openssl(&format!(
        "s_server -quiet -WWW -key key -cert cert -accept {address}"
    )));
    eventually("openssl listens", || {
        std::net::TcpStream::connect(&address).is_ok()
    });
    let url = format!("https://{address}");
    let certificate = folder.path().join("cert");
    let variables = [
        ("API_URL", &*url),
        ("API_KEY", "k"),
        ("SSL_CERT_FILE", certificate.to_str().unwrap()),
    ];
    assert_eq!(
        text(&process(&variables).call("get", json!({"name": "file"}))),
        "over TLS"
    );
    let mut wary = process(&variables[..2]);
    assert_has(
        text(&wary.call("get", json!({"name": "file"}))),
        "could not be reached",
    );
    wary.process.logged("certificate");
}

#[test]
fn the_callers_own_token_is_not_passed_on() {
    let api = Upstream::answering(JSON, "{}");
    let mut command = command(&[
        ("API_URL", &api.url),
        ("API_KEY", "k"),
        ("TOOLC_TOKEN", "sesame"),
    ]);
    let (_server, url) = listen(command.args(["serve", "--http", "127.0.0.1:0"]));
    let headers = [("authorization", "Bearer sesame"), ("cookie", "key=sesame")];
    post(
        &url,
        &headers,
        &toolc_testkit::call(1, "get", json!({"name": "a"})),
    );
    assert!(!format!("{:?}", api.take_one()).contains("sesame"));
}
