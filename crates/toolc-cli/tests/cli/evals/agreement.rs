//! An eval and a compiled server give the same verdict on the same arguments.

use serde_json::Value;
use toolc::FromCall;
use toolc_testkit::generate::Generator;
use toolc_testkit::workspace;

use super::{Turn, eval, provider};
use crate::Folder;

/// What the lab's Rust types say of values that their schemas take.
const BY_RUST_TYPE: [&str; 3] = [
    "does not fit the type that the server uses",
    "UUID parsing failed",
    "nonzero",
];

/// Quotes numbers and containers, as models do, so that repair has work.
fn misquote(value: &mut Value, rng: &mut fastrand::Rng) {
    for inner in value
        .as_object_mut()
        .into_iter()
        .flat_map(|members| members.values_mut())
    {
        match rng.u8(..4) {
            0 if !inner.is_string() => *inner = inner.to_string().into(),
            1 if rng.bool() => *inner = "".into(),
            _ => misquote(inner, rng),
        }
    }
}

fn compare<T: FromCall>(name: &str) {
    let read = |file: &str| {
        std::fs::read_to_string(workspace().join("testing/lab/manifests").join(file)).unwrap()
    };
    let manifest = read(&format!("{name}.yaml")) + "\nevals: {all: {ask: Go., calls: []}}\n";
    let folder = Folder::with(&[("tools.yaml", &manifest)]);
    for file in ["common/money.json", "common/paging.yaml", "note.txt"] {
        folder.write(file, &read(file));
    }
    let (mut rng, mut calls) = (fastrand::Rng::with_seed(26), Vec::new());
    for tool in folder.toolc(&["export", "--target", "mcp"]).exits(0).json()["tools"]
        .as_array()
        .unwrap()
    {
        for turn in 0..150 {
            let mut generator = Generator {
                rng: &mut rng,
                root: &tool["inputSchema"],
            };
            let mut arguments = generator.value();
            match turn % 3 {
                0 => generator.mutate(&mut arguments),
                1 => misquote(&mut arguments, &mut rng),
                _ => {}
            }
            calls.push((
                tool["name"].as_str().unwrap().to_owned(),
                arguments.to_string(),
            ));
        }
    }
    let script = calls.clone();
    let model = provider(move |_, _, _| Turn::Calls(script.clone()));
    let report = eval(&folder, "openai", &model.url, &["--format", "json"])
        .exits(1)
        .json();
    let judged = report["cases"]["all"]["attempts"][0]["calls"]
        .as_array()
        .unwrap();
    assert_eq!(judged.len(), calls.len());
    for ((tool, arguments), judged) in calls.iter().zip(judged) {
        let served = T::from_call(tool, arguments)
            .err()
            .map(|refusal| refusal.to_string());
        // The command knows nothing of Rust types, and names the form of a built-in type without an example.
        match (judged["refusal"].as_str(), served.as_deref()) {
            (None, Some(served)) if BY_RUST_TYPE.iter().any(|part| served.contains(part)) => {}
            (Some(_), Some(served)) if served.contains(" such as ") => {}
            (judged, served) => assert_eq!(judged, served, "{tool} {arguments}"),
        }
    }
    let refused = report["invalid_calls"].as_u64().unwrap() as usize;
    assert!(
        (calls.len() / 20..calls.len() * 9 / 10).contains(&refused),
        "{name}: {refused}"
    );
}

#[test]
fn on_seeded_arguments() {
    compare::<toolc_lab::shapes::ToolCall>("shapes");
    compare::<toolc_lab::everyday::tools::ToolCall>("everyday");
    compare::<toolc_lab::tangles::ToolCall>("tangles");
    compare::<toolc_lab::hazards::ToolCall>("hazards");
}
