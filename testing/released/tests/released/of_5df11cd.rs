//! Code that 5df11cd generated, on today's runtime.

use toolc::{Context, Status};
use toolc_released::of_5df11cd::{committed, rebuilt};
use toolc_testkit::assert_has;

#[tokio::test]
async fn committed_and_rebuilt_code_both_work() {
    let square = r#"{"kind":"square","side":2.0}"#;
    let draw = format!(r#"{{"shape":{square},"label":null,"host":"::1","tree":{{"twin":{{}}}}}}"#);
    let cases = [
        (0, "hello", r#"{"name":"a","times":"2"}"#, Status::Ok, "aa"),
        (
            0,
            "greet",
            r#"{"name":""}"#,
            Status::InvalidArguments,
            "name",
        ),
        (
            0,
            "count",
            r#"{"word":"abc"}"#,
            Status::Ok,
            r#"{"result":3}"#,
        ),
        (0, "split", r#"{"word":"a"}"#, Status::Ok, r#"{"head":"a"}"#),
        (1, "draw", &draw, Status::Ok, square),
        (
            2,
            "check",
            r#"{"point":[1,"a"]}"#,
            Status::Ok,
            r#"1.0, "a""#,
        ),
        (
            2,
            "check",
            r#"{"code":"a1"}"#,
            Status::InvalidArguments,
            "matches",
        ),
        (
            2,
            "check",
            r#"{"other":"root"}"#,
            Status::InvalidArguments,
            "other",
        ),
    ];
    for servers in [committed::servers(), rebuilt::servers()] {
        for (server, tool, arguments, status, part) in cases {
            let outcome = servers[server]
                .call(tool, arguments, &Context::new())
                .await
                .unwrap();
            assert_eq!(outcome.status(), status, "{}", outcome.text());
            assert_has(&outcome.text(), part);
        }
    }
}

#[test]
fn a_released_manifest_publishes_the_same_definitions() {
    let definitions = |servers: [toolc::Server; 3]| -> Vec<String> {
        let tools = servers.iter().flat_map(|server| server.all_tools());
        tools.map(|tool| tool.definition().to_owned()).collect()
    };
    assert_eq!(
        definitions(rebuilt::servers()),
        definitions(committed::servers())
    );
}

#[test]
fn committed_types_still_have_serde() {
    let args = committed::tools::GreetArgs::default();
    let json = serde_json::to_string(&args).unwrap();
    assert_eq!(
        serde_json::from_str::<committed::tools::GreetArgs>(&json).unwrap(),
        args
    );
}
