//! What an API is told of the caller, and the tokens that are traded for theirs.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::json;
use toolc::{Caller, Context, Credentials, Server, Status};
use toolc_callers::{entra, exchange, machine, sudo};
use toolc_testkit::upstream::{Received, Upstream, respond};
use toolc_testkit::{assert_has, call, text};

use crate::{context_with, post_with, serve};

const API_KEY: &str = "key-of-the-server";

fn calling(server: Server, api: &Upstream) -> Server {
    server
        .setting("API_URL", &api.url)
        .setting("API_KEY", API_KEY)
}

fn field(request: &Received, name: &str) -> Option<String> {
    let text = request.text();
    text.split('&')
        .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

/// An API and its issuer. The token for a caller is `for-` and the digits of the caller's own.
fn api_with_issuer(life: u32) -> Upstream {
    Upstream::start(move |request, stream| {
        if request.line != "POST /token" {
            return respond(stream, "200 OK", "a file");
        }
        std::thread::sleep(Duration::from_millis(20));
        let traded = field(request, "subject_token")
            .or(field(request, "assertion"))
            .unwrap_or_default();
        let number = traded
            .split_once("user")
            .map_or("", |(_, rest)| rest.split('%').next().unwrap());
        respond(
            stream,
            "200 OK",
            json!({"access_token": format!("for-{number}"), "expires_in": life}).to_string(),
        );
    })
}

#[tokio::test]
async fn the_caller_fills_headers_and_comes_back_whole() {
    let api = Upstream::answering(
        "200 OK",
        format!("zoë-martinez of acme-corporation sent {API_KEY}"),
    );
    let server = calling(sudo::server(), &api);
    let get = async |cx| server.call("get", json!({"name": "a"}), &cx).await.unwrap();

    let outcome = get(context_with(
        json!({"login": "zoë-martinez", "team": "a&b"}),
    ))
    .await;
    assert_has(
        &outcome.text(),
        "zoë-martinez of acme-corporation sent [redacted]",
    );
    let request = api.take_one();
    assert_eq!(request.line, "GET /acme-corporation/a?team=a%26b");
    assert_eq!(
        [request.header("sudo"), request.header("x-org")],
        [Some("zoë-martinez"), Some("acme-corporation/li")]
    );

    get(context_with(json!({"login": 7})).with(Credentials::new().bearer("own"))).await;
    let request = api.take_one();
    assert_eq!(request.line, "GET /acme-corporation/a");
    assert_eq!(
        [request.header("sudo"), request.header("authorization")],
        [Some("7"), Some("Bearer own")]
    );

    // With no `Sudo`, or a blank one, the API would act as the administrator.
    for login in [
        json!(null),
        json!(""),
        json!("\t"),
        json!("root "),
        json!("a\r\nX-Admin: 1"),
        json!(["root"]),
    ] {
        assert_eq!(
            get(context_with(json!({"login": login}))).await.status(),
            Status::Forbidden,
            "{login}"
        );
    }
    assert_eq!(get(Context::new()).await.status(), Status::Forbidden);
    assert!(api.take().is_empty());
}

#[tokio::test]
async fn a_path_has_fixed_values_and_may_end_in_nothing() {
    let api = Upstream::answering("200 OK", "files");
    let (server, cx) = (
        calling(sudo::server(), &api),
        context_with(json!({"login": "li"})),
    );
    for (arguments, rest) in [
        (json!({}), ""),
        (json!({"path": ""}), ""),
        (json!({"path": "a/b"}), "a/b"),
    ] {
        server.call("browse", arguments, &cx).await.unwrap();
        assert_eq!(api.take_one().line, format!("GET /a%20b/files/{rest}"));
    }
    assert!(
        server
            .call("browse", json!({"path": "a//b"}), &cx)
            .await
            .unwrap()
            .is_error()
    );
}

#[test]
fn among_100_callers_no_request_has_anothers_token_or_header() {
    let api = api_with_issuer(3600);
    let (_server, url) = serve(&[
        ("SERVER", "exchange"),
        ("API_URL", &api.url),
        ("API_KEY", API_KEY),
    ]);
    std::thread::scope(|scope| {
        for number in (0..100).chain(0..100) {
            let (claims, url) = (json!({"sub": format!("user{number}")}), &url);
            scope.spawn(move || {
                for _ in 0..3 {
                    let reply = post_with(
                        &claims,
                        url,
                        &call(1, "get", json!({"name": number.to_string()})),
                    )
                    .reply();
                    assert_eq!(text(&reply), "a file");
                }
            });
        }
    });
    let (trades, requests): (Vec<_>, Vec<_>) = api
        .take()
        .into_iter()
        .partition(|request| request.line == "POST /token");
    assert_eq!((trades.len(), requests.len()), (100, 600));
    for request in requests {
        let number = request.line.strip_prefix("GET /").unwrap();
        assert_eq!(
            request.header("authorization").unwrap(),
            format!("Bearer for-{number}")
        );
        assert_eq!(request.header("x-user").unwrap(), format!("user{number}"));
        assert!(!format!("{request:?}").contains("sub"), "{request:?}");
    }
    assert_eq!(
        field(&trades[0], "grant_type").unwrap(),
        "urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Atoken-exchange"
    );
    assert_eq!(
        field(&trades[0], "subject_token_type").unwrap(),
        "urn%3Aietf%3Aparams%3Aoauth%3Atoken-type%3Aaccess_token"
    );
    assert_eq!(field(&trades[0], "audience").unwrap(), "the%20api");
    assert_has(trades[0].header("authorization").unwrap(), "Basic ");
}

#[tokio::test]
async fn a_traded_token_outlives_neither_its_own_expiry_nor_the_callers() {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs();
    for (life, callers_expiry, trades) in
        [(3600, now + 3600, 1), (0, now + 3600, 2), (3600, now, 2)]
    {
        let api = api_with_issuer(life);
        let server = calling(entra::server(), &api);
        let caller = Caller::new("li")
            .with_token("user1")
            .with_claims(json!({"exp": callers_expiry}));
        assert!(!format!("{caller:?}").contains("user1"));
        for _ in 0..2 {
            server
                .call(
                    "get",
                    json!({"name": "a"}),
                    &Context::new().with(caller.clone()),
                )
                .await
                .unwrap();
        }
        let requests = api.take();
        assert_eq!(requests.len() - 2, trades);
        assert_eq!(
            requests[0].text(),
            format!(
                "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&requested_token_use=on_behalf_of\
                 &scope=User.Read&client_id=me&client_secret={API_KEY}&assertion=user1"
            )
        );
        assert_eq!(requests[0].header("authorization"), None);
    }
}

#[tokio::test]
async fn the_callers_own_token_never_reaches_the_api() {
    let api = Upstream::answering("200 OK", r#"{"access_token": "of-the-caller"}"#);
    let server = calling(exchange::server(), &api);
    let get = async |caller| {
        server
            .call("get", json!({"name": "a"}), &Context::new().with(caller))
            .await
            .unwrap()
    };
    assert_has(
        &get(Caller::new("li")).await.text(),
        "the caller has no access token",
    );
    assert_has(
        &get(Caller::new("li").with_token("of-the-caller"))
            .await
            .text(),
        "could not sign in",
    );
    assert_eq!(api.take_one().line, "POST /token");
}

#[tokio::test]
async fn a_token_request_takes_more_fields_and_the_secret_in_its_body() {
    let api = api_with_issuer(3600);
    calling(machine::server(), &api)
        .call("get", json!({"name": "a"}), &Context::new())
        .await
        .unwrap();
    let audience = api.url.replace(':', "%3A").replace('/', "%2F");
    assert_eq!(
        api.take()[0].text(),
        format!(
            "grant_type=client_credentials&audience={audience}&client_id=me&client_secret={API_KEY}"
        )
    );
}

#[test]
fn every_variable_that_an_upstream_lacks_is_named() {
    assert_has(
        &machine::server().check_upstream().unwrap_err().to_string(),
        "variables API_KEY, API_URL, which are not set",
    );
}
