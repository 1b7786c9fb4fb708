//! A field with `from` has the caller's value, whatever a client or a hook sends.

use fastrand::Rng;
use serde_json::{Value, json};
use toolc::{Call, Context, FromCall, Outcome, Provider, Status};
use toolc_callers::desk;
use toolc_testkit::http::{mirrored, post_bytes};
use toolc_testkit::project::printed;
use toolc_testkit::{askable, assert_has, call, request, text, with_yes};

use crate::{claims_of, command, context_with, post_with, serve, server};

/// Arguments as text, since some have a key twice. Says whether they try to set a bound field.
fn attempt(rng: &mut Rng) -> (String, bool) {
    let keys = [
        r#""tenant""#,
        r#""org""#,
        r#""t\u0065nant""#,
        r#""\u006frg""#,
    ];
    let values = [
        r#""evil""#,
        r#""acme""#,
        "null",
        r#""""#,
        r#""null""#,
        "7",
        r#"["evil"]"#,
        r#""{\"tenant\":\"evil\"}""#,
    ];
    let harmless = [
        r#""note":"a""#,
        r#""note":null"#,
        r#""note":5"#,
        r#""note":"\",\"tenant\":\"evil""#,
    ];
    let mut members = Vec::from_iter(
        rng.choice(harmless)
            .filter(|_| rng.bool())
            .map(str::to_owned),
    );
    let tries = rng.usize(..3);
    for _ in 0..tries {
        members.push(format!(
            "{} : {}",
            rng.choice(keys).unwrap(),
            rng.choice(values).unwrap()
        ));
    }
    rng.shuffle(&mut members);
    (format!("{{ {} }}", members.join(",")), tries > 0)
}

#[track_caller]
fn assert_callers_or_refused(is_error: bool, said: &str, (sent, is_attack): &(String, bool)) {
    assert_eq!(is_error, *is_attack, "{sent} gave {said}");
    if !is_error {
        let seen: Value = serde_json::from_str(said).unwrap();
        assert_eq!(
            (&seen["tenant"], &seen["org"]),
            (&json!("acme"), &Value::Null),
            "{sent}"
        );
    }
}

#[tokio::test]
async fn no_way_of_sending_one_reaches_the_handler() {
    struct Rewrite(String);

    let server = server().search().hook(|call: Call| async move {
        let call = match call.context().get::<Rewrite>() {
            Some(Rewrite(arguments)) => call.clone().with_arguments(arguments),
            None => call,
        };
        if let Some(Ok(desk::ToolCall::Open(args))) = call.parse() {
            assert_eq!(args.tenant, "acme");
        }
        call.run().await
    });
    let cx = context_with(claims_of("acme"));
    let mut rng = Rng::with_seed(23);
    for _ in 0..1500 {
        let attempt = attempt(&mut rng);
        let (tool, sent) = (rng.choice(["closed", "open"]).unwrap(), &attempt.0);
        let through_search = |arguments| {
            server.call(
                "call_tool",
                format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#),
                &cx,
            )
        };
        let outcome = match rng.u8(..4) {
            0 => server.call(tool, sent, &cx).await,
            1 => through_search(sent.clone()).await,
            2 => through_search(json!(sent).to_string()).await,
            _ => {
                server
                    .call(tool, "{}", &cx.clone().with(Rewrite(sent.clone())))
                    .await
            }
        };
        let outcome = outcome.unwrap();
        assert_ne!(outcome.status(), Status::Panicked);
        assert_callers_or_refused(outcome.is_error(), &outcome.text(), &attempt);
    }
}

#[test]
fn nor_does_a_retry_and_a_yes_holds_for_one_tenant() {
    let (_server, url) = serve(&[]);
    let (acme, other) = (claims_of("acme"), claims_of("other"));
    let first = askable(call(1, "confirmed", json!({})));
    let ask = || post_with(&acme, &url, &first).reply();
    assert_has(&ask().to_string(), r#"Go on for \"acme\"?"#);

    let mut rng = Rng::with_seed(5);
    let token = format!("Bearer {acme}");
    for _ in 0..40 {
        let (sent, is_attack) = attempt(&mut rng);
        let yes = with_yes(first.clone(), &ask());
        let body = yes
            .to_string()
            .replace(r#""arguments":{}"#, &format!(r#""arguments":{sent}"#));
        let headers = [mirrored(&yes, ""), vec![("authorization", &token)]].concat();
        let reply = post_bytes(&url, &headers, body.as_bytes()).unwrap().reply();
        assert_eq!(
            reply["result"]["content"][0]["text"] == r#"{"tenant":"acme"}"#,
            !is_attack && !sent.contains("note"),
            "{sent} {reply}"
        );
        assert!(!reply.to_string().contains("evil"), "{reply}");
    }

    let yes = with_yes(first.clone(), &ask());
    assert_has(
        &post_with(&other, &url, &yes).body,
        "not one that this server gave",
    );
    assert_eq!(
        text(&post_with(&acme, &url, &yes).reply()),
        r#"{"tenant":"acme"}"#
    );
}

#[tokio::test]
async fn its_value_passes_the_fields_checks() {
    let server = server();
    let closed = async |claims| {
        server
            .call("closed", json!({"memo": "a"}), &context_with(claims))
            .await
            .unwrap()
    };
    let seen = |outcome: Outcome| serde_json::from_str::<Value>(&outcome.text()).unwrap();
    assert_eq!(
        seen(closed(json!({"org": {"tenant": 42}, "https://desk.example/level": "3"})).await),
        json!({"tenant": "42", "note": "a", "who": "li", "region": "north", "level": 3})
    );
    assert_eq!(seen(closed(claims_of("acme")).await)["level"], Value::Null);
    for (claims, why) in [
        (json!({}), "is missing"),
        (claims_of(" "), "is missing"),
        (json!({"org": {"tenant": null}}), "is missing"),
        (claims_of("much-too-long"), "does not fit"),
        (json!({"org": {"tenant": ["a", "b"]}}), "does not fit"),
    ] {
        let outcome = closed(claims).await;
        assert_eq!(outcome.status(), Status::Forbidden);
        assert_has(&outcome.text(), "the caller's claim `org.tenant`");
        assert_has(&outcome.text(), why);
    }
    assert_has(
        &desk::ToolCall::from_call("open", r#"{"tenant":"evil"}"#)
            .unwrap_err()
            .to_string(),
        "has bound fields",
    );
}

#[tokio::test]
async fn nothing_that_is_published_shows_one() {
    let (server, cx) = (server(), context_with(claims_of("acme")));
    let mut published = vec![printed(&command(&[]).arg("list").output().unwrap()).1];
    for provider in [Provider::Anthropic, Provider::OpenAiStrict] {
        published.push(json!(server.definitions(provider, &cx).unwrap()).to_string());
    }
    let server = server.search();
    for (tool, arguments) in [
        ("search_tools", json!({"query": "show arguments"})),
        ("describe_tool", json!({"name": "open"})),
    ] {
        published.push(server.call(tool, arguments, &cx).await.unwrap().text());
    }
    for text in published {
        assert_has(&text, "Show the arguments");
        assert!(
            ["tenant", "\"org\"", "region", "\"who\""]
                .iter()
                .all(|name| !text.contains(name)),
            "{text}"
        );
    }
}

#[test]
fn resources_and_prompts_have_them_too() {
    let (_server, url) = serve(&[]);
    let ask =
        |method, params| post_with(&claims_of("acme"), &url, &request(1, method, params)).body;
    assert_has(
        &ask("resources/read", json!({"uri": "desk://tickets/7"})),
        "Ticket 7 of acme",
    );
    assert_has(
        &ask(
            "prompts/get",
            json!({"name": "triage", "arguments": {"topic": "bugs"}}),
        ),
        "Triage the bugs of acme.",
    );
    assert_has(
        &ask(
            "prompts/get",
            json!({"name": "triage", "arguments": {"topic": "bugs", "tenant": "x"}}),
        ),
        "-32602",
    );
    let completion = json!({"ref": {"type": "ref/prompt", "name": "triage"}, "argument": {"name": "tenant", "value": ""}});
    assert_has(&ask("completion/complete", completion), r#""values":[]"#);
    let unclaimed = post_with(
        &json!({"sub": "li"}),
        &url,
        &request(1, "resources/read", json!({"uri": "desk://tickets/7"})),
    );
    assert_has(&unclaimed.body, "claim `org.tenant`, which is missing");
}

#[test]
fn the_operator_gives_claims_on_the_command_line() {
    let run = |variables, flags: &[&str]| {
        printed(
            &command(variables)
                .args(["call", "closed"])
                .args(flags)
                .output()
                .unwrap(),
        )
        .1
    };
    assert_has(&run(&[], &[]), "which is missing");
    assert_has(&run(&[], &[]), "`--claim NAME=VALUE` gives");
    let said = run(&[], &["--claim", "org.tenant=a,b", "--claim", "sub=ada"]);
    assert_has(&said, r#"\"who\":\"ada\""#);
    assert_has(&said, r#"\"tenant\":\"a,b\""#);
    assert_has(
        &run(&[("TOOLC_CLAIM", "sub=bo, org.tenant=acme")], &[]),
        r#"\"tenant\":\"acme\""#,
    );
    assert_has(&run(&[], &["--claim", "acme"]), "--claim takes NAME=VALUE");
    let over_http = command(&[])
        .args(["serve", "--http", "127.0.0.1:0", "--claim", "a=b"])
        .output()
        .unwrap();
    assert_has(&printed(&over_http).1, "--claim is for the local caller");
    for (server, need) in [
        ("desk", "closed has a field from the caller"),
        ("sudo", "has an upstream that acts as the caller"),
        ("exchange", "has an upstream that acts as the caller"),
    ] {
        let anonymous = command(&[("SERVER", server), ("ANONYMOUS", "1")])
            .envs([
                ("API_URL", "http://127.0.0.1:1"),
                ("API_KEY", "k"),
                ("API_ORG", "o"),
            ])
            .args(["serve", "--http", "127.0.0.1:0"])
            .output()
            .unwrap();
        assert_has(
            &printed(&anonymous).1,
            &format!("{need}, and nothing says who is calling"),
        );
    }
}

#[tokio::test]
async fn a_test_supplies_what_its_caller_lacks() {
    let server = server();
    let open = async |cx| {
        let args = serde_json::from_value(json!({"tenant": "typed"})).unwrap();
        desk::calls::OPEN
            .call(&server, args, &cx)
            .await
            .unwrap()
            .text()
    };
    assert_eq!(open(Context::new()).await, r#"{"tenant":"typed"}"#);
    assert_eq!(
        open(context_with(claims_of("acme"))).await,
        r#"{"tenant":"acme"}"#
    );

    let (sender, statuses) = std::sync::mpsc::channel();
    let server = server.observe(move |record| sender.send(record.status()).unwrap());
    toolc::testing::exercise(&server)
        .only(["closed", "open"])
        .cases(10)
        .await
        .assert_ok();
    let statuses: Vec<_> = statuses.try_iter().collect();
    assert!(
        statuses.len() > 10 && statuses.iter().all(|status| *status == Status::Ok),
        "{statuses:?}"
    );
}
