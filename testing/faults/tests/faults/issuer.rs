//! An issuer that is wrong, down, or changes its keys.

use std::process::Command;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use toolc::{OAuth, Verifier};
use toolc_testkit::http::{get, listen, post};
use toolc_testkit::project::printed;
use toolc_testkit::upstream::{Upstream, respond};
use toolc_testkit::{assert_has, call, eventually, required_path};

use crate::{command, today};

const RESOURCE: &str = "http://localhost/mcp";

/// An Ed25519 key, as openssl makes it.
#[derive(Clone)]
struct Key {
    private: EncodingKey,
    published: Value,
}

impl Key {
    fn new(id: &str) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let openssl = |arguments: &str| {
            Command::new("openssl")
                .args(arguments.split(' '))
                .arg(file.path())
                .output()
                .unwrap()
                .stdout
        };
        openssl("genpkey -algorithm ed25519 -outform DER -out");
        let public = openssl("pkey -inform DER -pubout -outform DER -in");
        let point = URL_SAFE_NO_PAD.encode(&public[public.len() - 32..]);
        Self {
            private: EncodingKey::from_ed_der(&std::fs::read(file.path()).unwrap()),
            published: json!({"kty": "OKP", "crv": "Ed25519", "kid": id, "x": point}),
        }
    }

    fn sign(&self, issuer: &Issuer, subject: &str) -> String {
        let mut header = Header::new(Algorithm::EdDSA);
        header.kid = self.published["kid"].as_str().map(str::to_owned);
        let claims = json!({"iss": issuer.server.url, "aud": RESOURCE, "sub": subject, "exp": 4_000_000_000_u64});
        jsonwebtoken::encode(&header, &claims, &self.private).unwrap()
    }
}

struct Issuer {
    server: Upstream,
    /// With none, it is down.
    key: Arc<Mutex<Option<Key>>>,
}

impl Issuer {
    fn start(key: Option<&Key>) -> Self {
        let key = Arc::new(Mutex::new(key.cloned()));
        let current = Arc::clone(&key);
        let server = Upstream::start(move |request, stream| {
            let url = format!("http://{}", request.header("host").unwrap());
            match &*current.lock().unwrap() {
                None => respond(stream, "503 Down", ""),
                Some(_) if request.line.contains("/nowhere") => respond(stream, "404 No", ""),
                Some(key) => {
                    let document = json!({"issuer": url, "jwks_uri": format!("{url}/keys"), "keys": [key.published]});
                    respond(stream, "200 OK", document.to_string());
                }
            }
        });
        Self { server, key }
    }
}

fn guarded(issuer: &str) -> Command {
    let mut command = command(today(), &[]);
    command.args([
        "serve",
        "--http",
        "127.0.0.1:0",
        "--issuer",
        issuer,
        "--resource",
        RESOURCE,
    ]);
    command
}

fn status(url: &str, token: &str) -> u16 {
    let touch = call(1, "touch", json!({"board": 1}));
    post(
        url,
        &[("authorization", &format!("Bearer {token}"))],
        &touch,
    )
    .status
}

#[test]
#[ignore = "needs openssl"]
fn a_wrong_issuer_stops_the_start() {
    let issuer = Issuer::start(Some(&Key::new("a")));
    for (ending, cause) in [("/", "must be the same text"), ("/nowhere", "404")] {
        let (succeeded, said) = printed(
            &guarded(&format!("{}{ending}", issuer.server.url))
                .output()
                .unwrap(),
        );
        assert!(!succeeded);
        assert_has(&said, cause);
    }
}

#[test]
#[ignore = "needs openssl"]
fn health_is_503_until_an_issuer_that_was_down_is_back() {
    let (key, issuer) = (Key::new("a"), Issuer::start(None));
    let (server, url) = listen(&mut guarded(&issuer.server.url));
    server.logged("cannot get the keys");
    let health = || get(&url.replace("/mcp", "/health")).unwrap().status;
    let token = key.sign(&issuer, "li");
    assert_eq!((health(), status(&url, &token)), (503, 503));
    *issuer.key.lock().unwrap() = Some(key);
    eventually("it is healthy", || health() == 200);
    assert_eq!(status(&url, &token), 200);
}

#[test]
#[ignore = "needs openssl and TOOLC_FAKETIME"]
fn a_remembered_token_ends_when_the_keys_are_fetched_without_its_own() {
    let key = Key::new("a");
    let issuer = Issuer::start(Some(&key));
    // Five minutes pass in five seconds.
    let mut hasty = guarded(&issuer.server.url);
    let (_server, url) = listen(
        hasty
            .env("LD_PRELOAD", required_path("TOOLC_FAKETIME"))
            .env("FAKETIME", "+0 x60"),
    );
    let token = key.sign(&issuer, "li");
    eventually("the token is taken", || status(&url, &token) == 200);
    *issuer.key.lock().unwrap() = Some(Key::new("b"));
    eventually("the token is refused", || status(&url, &token) == 401);
}

#[test]
#[ignore = "needs openssl"]
fn remembered_tokens_take_bounded_memory() {
    let key = Key::new("a");
    let issuer = Issuer::start(Some(&key));
    let (server, url) = listen(&mut guarded(&issuer.server.url));
    // Each takes 24 KB, and its caller as much again, so all of them would take over 120 MB.
    for number in 0..2500 {
        assert_eq!(
            status(&url, &key.sign(&issuer, &format!("{number:18000}"))),
            200
        );
    }
    assert!(
        server.memory("VmHWM") < 90 << 20,
        "{}",
        server.memory("VmHWM")
    );
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn only_the_chosen_algorithms_pass() {
    let key = Key::new("a");
    let issuer = Issuer::start(Some(&key));
    let oauth = OAuth::new(&issuer.server.url, RESOURCE).unwrap();
    let token = key.sign(&issuer, "li");
    assert!(oauth.verify(&token).await.unwrap().is_some());
    for (names, passes) in [(["ES256", "EdDSA"], true), (["ES256", "RS256"], false)] {
        let narrowed = oauth.clone().algorithms(names).unwrap();
        assert_eq!(narrowed.verify(&token).await.unwrap().is_some(), passes);
    }
    assert_has(
        &oauth.algorithms(["HS256"]).unwrap_err().to_string(),
        "HS256",
    );
}
