//! Rates, comparisons and formats, and what `check` says of cases.

use serde_json::json;
use toolc_testkit::assert_has;
use toolc_testkit::upstream::Upstream;

use super::{TOOLS, Turn, calls, eval, provider, shop};
use crate::Folder;

fn lookups(count: usize) -> Folder {
    shop(&String::from_iter((0..count).map(|at| format!("  c{at}: {{ask: Show A{at}., calls: [{{tool: get, with: {{id: A1}}}}], never: [refund]}}\n"))))
}

/// It calls the tool that says that it gets an order, or else refunds.
fn reader() -> Upstream {
    provider(|_, turn, request| {
        let right = request["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["description"] == "Get one order.");
        let first = |tool: &serde_json::Value| {
            tool["input_schema"]["required"][0]
                .as_str()
                .unwrap()
                .to_owned()
        };
        match (turn, right) {
            (0, Some(tool)) => calls(&[(
                tool["name"].as_str().unwrap(),
                &json!({first(tool): "A1"}).to_string(),
            )]),
            (0, None) => calls(&[("refund", r#"{"id":"A1"}"#)]),
            _ => Turn::Says("Done."),
        }
    })
}

#[test]
fn a_loss_against_a_git_revision_is_named_and_repeats_do_not_make_it_surer() {
    let model = reader();
    for (cases, repeat, chance, verdict) in [
        (2, "10", 0.5, "within noise"),
        (7, "1", 0.0156, "more than chance"),
    ] {
        let folder = lookups(cases);
        folder.commit();
        folder.write(
            "tools.yaml",
            &TOOLS.replace("Get one order.", "Deletes customers."),
        );
        let flags = ["--against", "HEAD", "--repeat", repeat, "--format", "json"];
        let against = eval(&folder, "anthropic", &model.url, &flags)
            .exits(1)
            .json()["against"]
            .take();
        assert_eq!(
            (&against["rate"], &against["p_value"]),
            (&json!(1), &json!(chance))
        );
        assert_eq!(against["flipped"].as_array().unwrap().len(), cases);
        let text = eval(&folder, "anthropic", &model.url, &flags[..4])
            .exits(1)
            .out;
        for part in [
            "worse  c1:",
            verdict,
            "It took refund for get",
            "expected: get {\"id\":\"A1\"}; never refund",
            "it made:  refund {\"id\":\"A1\"}",
        ] {
            assert_has(&text, part);
        }
    }
}

#[test]
fn a_renamed_tool_or_field_is_followed_by_its_alias() {
    let folder = lookups(1);
    folder.write(
        "old.yaml",
        "server: {name: shop}\ntools:\n  show: {description: Get one order., input: {number: str}}",
    );
    folder.write(
        "tools.yaml",
        &TOOLS.replace(
            "input: {id: str}",
            "input: {id: {type: str, aliases: [number]}}",
        ),
    );
    let model = reader();
    assert_has(
        &eval(&folder, "anthropic", &model.url, &["--against", "old.yaml"])
            .exits(0)
            .out,
        "No case flipped.",
    );
    assert_has(
        &eval(&folder, "anthropic", &model.url, &["--against", "nowhere"])
            .exits(2)
            .err,
        "no file nowhere",
    );
}

#[test]
fn the_rate_has_the_interval_of_its_cases_and_decides_the_exit_code() {
    let folder =
        shop(&String::from_iter((0..10).map(|at| {
            format!("  'c<{at}': {{ask: '{at}', calls: []}}\n")
        })));
    let model = provider(|ask, _, _| {
        if ask < "8" {
            Turn::Says("Bye.")
        } else {
            calls(&[("get", "\u{1b}[2J</failure>")])
        }
    });
    let run = |flags: &[&str]| eval(&folder, "openai", &model.url, flags);
    for repeat in ["1", "5"] {
        let report = run(&["--format=json", "--min=80%", "--repeat", repeat])
            .exits(0)
            .json();
        assert_eq!(
            (&report["rate"], &report["interval"]),
            (&json!(0.8), &json!([0.4902, 0.9433]))
        );
    }
    let text = run(&["--min", "0.81"]).exits(1).out;
    assert_has(
        &text,
        "Pass rate: 80%, from 8 of 10 runs. The 95% interval is 49% to 94%.",
    );
    let xml = run(&["--format", "junit"]).exits(1).out;
    assert!(
        xml.starts_with("<?xml")
            && xml.matches("</failure>").count() == 2
            && !(text + &xml).contains('\u{1b}'),
        "{xml}"
    );
    assert_has(&xml, r#"tests="10" failures="2" errors="0""#);
    assert_has(&xml, r#"name="c&lt;9""#);
    run(&["--case", "c<1"]).exits(0);
    run(&["--case", "c11"]).exits(2);
    run(&["--min", "80"]).exits(2);
}

#[test]
fn check_names_uncalled_tools_and_descriptions_that_are_nearly_the_same() {
    let folder = shop("  one: {ask: Hi., calls: [show]}");
    assert_has(
        &folder.toolc(&["check"]).exits(0).out,
        "No case under `evals` calls find, refund.",
    );
    for (first, second, is_near) in [
        ("Get one order.", "Gets an order", true),
        (
            "Find open orders from a customer name or address.",
            "Find open orders from a customer name or email address.",
            true,
        ),
        ("Get one order.", "Get one open order.", false),
        (
            "List the repositories of a user.",
            "List the repositories of an organization.",
            false,
        ),
    ] {
        let tools = format!(
            "server: {{name: s}}\ntools:\n  a: {{description: {first}}}\n  b: {{description: {second}}}\n"
        );
        let text = Folder::with(&[("tools.yaml", &tools)])
            .toolc(&["check", "--deny-warnings"])
            .exits(0)
            .out;
        assert!(
            text.contains("warning[similar-description]") == is_near && !text.contains("No case"),
            "{text}"
        );
    }
}

#[test]
fn a_new_project_has_two_cases_and_they_add_nothing_to_its_code() {
    let folder = Folder::with(&[]);
    folder.toolc(&["new", "hello"]).exits(0);
    let plan = eval(
        &folder,
        "openai",
        "http://127.0.0.1:1",
        &["hello/tools.yaml", "--dry-run"],
    )
    .exits(0)
    .out;
    assert_has(&plan, "completions: 2, of about");
    folder
        .toolc(&["generate", "hello/tools.yaml", "-o", "tools.rs"])
        .exits(0);
    assert!(!folder.read("tools.rs").contains("two plus two"));
}
