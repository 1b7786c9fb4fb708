//! Every tool, and 300 issues by their cursors, across two replicas.

use serde_json::json;
use toolc_testkit::clients::{script, succeed};

use crate::{company, issuer, serve};

#[test]
#[ignore = "needs TOOLC_GITEA and TOOLC_NPM"]
fn the_typescript_client_pages_through_every_issue_and_changes_files() {
    let (gitea, issuer) = (company(), issuer());
    for number in 1..=300 {
        gitea.send(
            "POST",
            "/repos/acme-corp/site/issues",
            &json!({"title": format!("{number} {}", "é".repeat(240))}),
        );
    }
    let [(_one, url), (_other, other_url)] = [serve(&gitea, &issuer), serve(&gitea, &issuer)];
    succeed(
        script(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/forge/work.cjs")).args([url, other_url]),
    );
    assert_eq!(
        gitea.shows("/repos/acme-corp/site/pulls/301")["merged_by"]["login"],
        "martinez"
    );
}
