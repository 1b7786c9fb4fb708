//! Real tools and the JSON Schema test suite, through generated and compiled code.

use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use toolc::{Context, Server, Status};
use toolc_corpus::{COUNTS, Output, REFUSED, SERVERS};
use toolc_testkit::generate::Generator;
use toolc_testkit::{assert_has, data, request, required_path, workspace};

fn server(name: &str) -> Server {
    SERVERS
        .iter()
        .find(|(known, _)| *known == name)
        .expect("build with TOOLC_DATA set")
        .1()
}

fn real_servers() -> impl Iterator<Item = (Server, Vec<Value>)> {
    let names = SERVERS
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| !name.starts_with("draft"));
    names.map(|name| {
        (
            server(name),
            data(&format!("servers/{name}.json"))["tools"]
                .as_array()
                .unwrap()
                .clone(),
        )
    })
}

/// The docs give these figures, and must give the current ones.
fn assert_documented(figure: &str) {
    assert_has(
        &std::fs::read_to_string(workspace().join("docs/testing.md")).unwrap(),
        figure,
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_DATA"]
async fn every_real_tool_is_listed_as_declared() {
    let mut count = 0;
    for (server, mut declared) in real_servers() {
        let (output, mut client) = tokio::io::duplex(1 << 20);
        server
            .serve(
                request(1, "tools/list", json!({})).to_string().as_bytes(),
                output,
                &Context::new(),
            )
            .await
            .unwrap();
        let mut reply = String::new();
        client.read_to_string(&mut reply).await.unwrap();
        for tool in &mut declared {
            tool.as_object_mut()
                .unwrap()
                .retain(|_, value| !value.is_null());
            if let Some(Value::Object(annotations)) = tool.get_mut("annotations") {
                annotations.retain(|_, value| !value.is_null());
            }
        }
        assert_eq!(
            serde_json::from_str::<Value>(&reply).unwrap()["result"]["tools"],
            json!(declared),
            "{}",
            server.name()
        );
        count += declared.len();
    }
    assert_eq!(count, 1043);
    println!("{COUNTS:?}");
    assert_documented(&format!(
        "| Tools that need `full-schema` | {} |",
        COUNTS.needing_full_schema
    ));
    assert_documented(&format!(
        "| Fields typed as `Value` | {} of {} ",
        COUNTS.value_fields, COUNTS.fields
    ));
    assert_documented(&format!(
        "| Lint warnings for `claude-code` | {} |",
        COUNTS.warnings
    ));
}

#[tokio::test]
#[ignore = "needs TOOLC_DATA"]
async fn github_refuses_out_of_range_arguments() {
    let github = server("github");
    let cx = Context::new();
    assert_eq!(github.tools(&cx).count(), 117);
    let list = |per_page| {
        github.call(
            "list_commits",
            json!({"owner": "o", "repo": "r", "perPage": per_page}),
            &cx,
        )
    };
    assert_eq!(
        list(100).await.unwrap().status(),
        Status::ToolError,
        "the echoing handler ran"
    );
    assert_eq!(
        list(101).await.unwrap().text(),
        "Invalid arguments for list_commits:\n- perPage: expected at most 100, got 101"
    );
    assert_has(
        &list(0).await.unwrap().text(),
        "perPage: expected at least 1",
    );
}

/// Whether `kept` has all of `sent`. It may add defaults, and may lack the keys that `may_drop` allows.
fn survives(sent: &Value, kept: &Value, may_drop: &dyn Fn(&str, &Value) -> bool) -> bool {
    match (sent, kept) {
        (Value::Object(sent), Value::Object(kept)) => sent.iter().all(|(key, value)| {
            kept.get(key).map_or_else(
                || may_drop(key, value),
                |kept| survives(value, kept, may_drop),
            )
        }),
        (Value::Array(sent), Value::Array(kept)) => {
            sent.len() == kept.len()
                && sent
                    .iter()
                    .zip(kept)
                    .all(|(sent, kept)| survives(sent, kept, may_drop))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => sent == kept,
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_DATA"]
async fn no_verdict_on_the_json_schema_suite_is_wrong() {
    let mut wrong = Vec::new();
    for dialect in ["draft2020-12", "draft7"] {
        let server = server(dialect);
        let mut right = 0;
        let mut elsewhere = 0;
        let mut unfit = 0;
        for file in std::fs::read_dir(
            required_path("TOOLC_DATA")
                .join("json-schema-suite")
                .join(dialect),
        )
        .unwrap()
        {
            let stem = file
                .unwrap()
                .path()
                .file_stem()
                .unwrap()
                .to_string_lossy()
                .into_owned();
            for (number, group) in data(&format!("json-schema-suite/{dialect}/{stem}.json"))
                .as_array()
                .unwrap()
                .iter()
                .enumerate()
            {
                let name = format!("{stem}_{number}");
                let cases = group["tests"].as_array().unwrap();
                if let Some((_, message)) = REFUSED
                    .iter()
                    .find(|(refused, _)| *refused == format!("{dialect}/{name}"))
                {
                    if !message.contains("another document") && !message.starts_with("cannot read")
                    {
                        wrong.push(format!("{dialect}/{name} does not compile: {message}"));
                    }
                    elsewhere += cases.len();
                    continue;
                }
                let definition: Value =
                    serde_json::from_str(server.tool(&name).unwrap().definition()).unwrap();
                let published = jsonschema::options()
                    .should_validate_formats(false)
                    .build(&definition["inputSchema"])
                    .unwrap();
                for case in cases {
                    let arguments = json!({"value": case["data"]});
                    let is_valid = case["valid"] == true;
                    let outcome = server
                        .call(&name, &arguments, &Context::new())
                        .await
                        .unwrap();
                    let is_right = match outcome.status() {
                        Status::InvalidArguments
                            if is_valid && outcome.text().contains("does not fit") =>
                        {
                            unfit += 1;
                            continue;
                        }
                        Status::InvalidArguments => !is_valid,
                        _ => {
                            let kept: Value = serde_json::from_str(&outcome.text()).unwrap();
                            let is_unknown = |key: &str, _: &Value| {
                                !group["schema"]
                                    .to_string()
                                    .contains(&json!(key).to_string())
                            };
                            is_valid
                                && published.is_valid(&kept)
                                && survives(&arguments, &kept, &is_unknown)
                        }
                    };
                    right += 1;
                    if !is_right || published.is_valid(&arguments) != is_valid {
                        wrong.push(format!(
                            "{dialect}/{name} {}: {arguments} gave {}",
                            case["description"],
                            outcome.text()
                        ));
                    }
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
        let row = format!(
            "| {dialect} | {} | {right} | 0 | {elsewhere} | {unfit} |",
            right + elsewhere + unfit
        );
        println!("{row}");
        assert_documented(&row);
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_DATA"]
async fn verdicts_agree_with_the_jsonschema_crate() {
    const CASES_A_SCHEMA: usize = 100;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut inputs = 0;
    let mut outputs = 0;
    let mut valid = 0;
    for (server, tools) in real_servers() {
        for tool in &tools {
            let name = tool["name"].as_str().unwrap();
            let mut good_arguments = None;
            for (side, root) in ["inputSchema", "outputSchema"]
                .into_iter()
                .filter_map(|side| Some((side, tool.get(side)?)))
            {
                let oracle = jsonschema::options()
                    .should_validate_formats(false)
                    .build(root)
                    .unwrap();
                let mut generator = Generator {
                    rng: &mut rng,
                    root,
                };
                for case in 0..CASES_A_SCHEMA {
                    let mut value = generator.value();
                    for _ in 0..case % 3 {
                        generator.mutate(&mut value);
                    }
                    let kept = if side == "inputSchema" {
                        inputs += 1;
                        let outcome = server.call(name, &value, &Context::new()).await.unwrap();
                        (outcome.status() != Status::InvalidArguments)
                            .then(|| serde_json::from_str(&outcome.text()).unwrap())
                    } else {
                        let Some(arguments) = &good_arguments else {
                            break;
                        };
                        outputs += 1;
                        server
                            .call(name, arguments, &Context::new().with(Output(value.clone())))
                            .await
                            .unwrap()
                            .structured()
                    };
                    assert_eq!(
                        kept.is_some(),
                        oracle.is_valid(&value),
                        "{}/{name} {side}: {value}",
                        server.name()
                    );
                    let Some(kept) = kept else { continue };
                    let is_unknown = |key: &str, _: &Value| {
                        matches!(key, "surprise" | "key" | "more")
                            && root.to_string().matches("\"properties\"").count() > 0
                    };
                    assert!(
                        oracle.is_valid(&kept) && survives(&value, &kept, &is_unknown),
                        "{}/{name} {side}: {value} became {kept}",
                        server.name()
                    );
                    valid += 1;
                    good_arguments.get_or_insert(value);
                }
            }
        }
    }
    println!("{inputs} inputs, {outputs} outputs, {valid} valid");
    assert!(
        inputs >= 100_000 && valid * 3 > inputs + outputs,
        "the cases must be many, and often valid"
    );
    assert_documented(&format!("| Arguments compared | {inputs} |"));
}

#[test]
#[ignore = "needs TOOLC_DATA"]
fn exercise_makes_valid_arguments() {
    let mut served = 0;
    for (server, tools) in real_servers() {
        for tool in &tools {
            let oracle = jsonschema::options()
                .should_validate_formats(false)
                .build(&tool["inputSchema"])
                .unwrap();
            let cases = toolc::testing::arguments(
                server.tool(tool["name"].as_str().unwrap()).unwrap(),
                0,
                20,
            );
            served += usize::from(!cases.is_empty());
            for case in cases {
                assert!(
                    oracle.is_valid(&case),
                    "{}/{}: {case}",
                    server.name(),
                    tool["name"]
                );
            }
        }
    }
    assert_documented(&format!(
        "| Tools that `exercise` makes arguments for, all valid | {served} of 1043 |"
    ));
}
