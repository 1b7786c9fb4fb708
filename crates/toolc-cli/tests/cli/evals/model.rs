//! The exports and a whole exchange, against llama.cpp with a real model. It is too small for its score to mean anything.

use toolc_testkit::model::Model;
use toolc_testkit::workspace;

use super::{APIS, eval};
use crate::Folder;

#[test]
#[ignore = "needs TOOLC_PYTHON and TOOLC_LLAMA, and downloads a model"]
fn a_real_server_takes_the_shop_and_the_tracker_on_both_apis() {
    let (model, folder) = (Model::start(), Folder::with(&[]));
    for (manifest, case) in [
        ("tools.yaml", "track"),
        ("examples/tracker/tools.yaml", "show_issue"),
    ] {
        let manifest = workspace().join(manifest);
        for api in APIS {
            let flags = [
                manifest.to_str().unwrap(),
                "--case",
                case,
                "--no-cache",
                "--max-tokens=40",
                "--max-turns=2",
                "--min=0",
                "--format=json",
            ];
            let report = eval(&folder, api, &model.url, &flags).exits(0).json();
            let count = |key| report["usage"][key].as_u64().unwrap();
            assert_eq!(report["cases"][case]["runs"], 1);
            // So many tokens are there only if the definitions reached the model.
            assert!(
                count("input_tokens") > 300 && (1..=80).contains(&count("output_tokens")),
                "{report}"
            );
        }
    }
}
