//! `toolc package`, `new --ci` and `setup --url`, each held to its maker's own tool where that can be installed.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use toolc_testkit::clients::succeed;
use toolc_testkit::project::{Project, scratch};
use toolc_testkit::rig::{Rig, converse, says, uses};
use toolc_testkit::{assert_has, required_path};

use crate::project::{cargo, start};
use crate::{Folder, run, toolc};

const SETTINGS: &str = "
settings:
  GREETING: {type: str, default: Hello, description: The first word.}
  TOKEN: {type: str, secret: true, default: made-up-secret}
  LIMIT: int?
";

/// A project that greets with its setting, and its binary.
fn built(name: &str) -> (Project, String) {
    let project = start(name, &toolc, &[]);
    project.write("tools.yaml", &(project.read("tools.yaml") + SETTINGS));
    let handlers = project.read("src/lib.rs").replace(
        "\"Hello, {}!\",",
        "\"{}, {}!\", tools::settings(_cx)?.greeting,",
    );
    project.write("src/lib.rs", &handlers);
    cargo(&project, &["build"]);
    (
        project,
        scratch()
            .join("target/debug")
            .join(name)
            .display()
            .to_string(),
    )
}

#[test]
#[ignore = "needs TOOLC_NPM"]
fn a_bundle_is_valid_and_its_unpacked_server_starts() {
    let (project, binary) = built("bundled");
    project.write("other.exe", "MZ");
    toolc(
        &project.0,
        &[
            "package",
            "mcpb",
            "--binary",
            &binary,
            "--binary",
            "other.exe",
        ],
    )
    .exits(0);
    project.write("src/main.rs", &project.read("src/main.rs"));
    let stale = toolc(
        &project.0,
        &["package", "mcpb", "--binary", &binary, "-o", "stale.mcpb"],
    );
    assert_has(&stale.exits(0).err, "main.rs has changed since");
    let mcpb = required_path("TOOLC_NPM").join("node_modules/.bin/mcpb");
    run(&mcpb, &project.0, &["unpack", "bundled.mcpb", "unpacked"]).exits(0);
    run(&mcpb, &project.0, &["validate", "unpacked/manifest.json"]).exits(0);
    assert!(
        !project
            .read("unpacked/manifest.json")
            .contains("made-up-secret")
    );
    let script = r#"
        const { getMcpConfigForManifest } = await import("@anthropic-ai/mcpb");
        const [extensionPath] = process.argv.slice(1);
        const manifest = JSON.parse(fs.readFileSync(`${extensionPath}/manifest.json`));
        const { command, env } = await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, userConfig: { GREETING: "Howdy" }, pathSeparator: "/" });
        child_process.execFileSync(command, ["call", "greet", "name=Ada"], { env, stdio: "inherit" });"#;
    let mut node = Command::new("node");
    node.args(["--input-type=module", "-e", script])
        .arg(project.0.join("unpacked"));
    assert_has(
        &succeed(node.current_dir(required_path("TOOLC_NPM"))),
        "Howdy, Ada!",
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn claude_code_takes_the_plugin_and_calls_its_tool() {
    let (project, binary) = built("plugged");
    toolc(&project.0, &["package", "plugin", "--binary", &binary]).exits(0);
    let rig = Rig::new(json!([
        [uses(
            "plugin_plugged_plugged__greet",
            json!({"name": "Ada"})
        )],
        [says("Done.")]
    ]));
    let folder = project.0.join("plugged-plugin");
    assert_has(
        &succeed(
            Command::new(rig.cli())
                .args(["plugin", "validate"])
                .arg(&folder),
        ),
        "passed",
    );
    let options = rig
        .options()
        .plugin(folder)
        .setting_sources([toolc_agent::SettingSource::Project]);
    converse(
        "Greet Ada.",
        options.allowed_tools(["mcp__plugin_plugged_plugged__greet"]),
    )
    .await;
    rig.assert_results(&[(false, "Hello, Ada!")]);
}

fn plain_project() -> Folder {
    let package = "[package]\nname = \"desk\"\nedition = \"2024\"\ndescription = \"A desk.\"\nrepository = \"https://github.com/acme/desk\"\n[workspace]\n";
    let manifest = format!(
        "server: {{name: Help Desk, version: 2.1.0, websiteUrl: 'https://example.com'}}{SETTINGS}"
    );
    Folder::with(&[
        ("Cargo.toml", package),
        ("src/main.rs", "fn main() { println!(\"served\") }"),
        ("tools.yaml", &manifest),
        ("desk.mcpb", "abc"),
    ])
}

/// The `server.json` of a server that is in every kind of place.
fn registry_entry(folder: &Folder) -> serde_json::Value {
    let places = [
        "--url",
        "https://example.com/mcp",
        "--image",
        "acme/desk:2.1.0",
        "--mcpb",
        "desk.mcpb",
        "--mcpb-url",
        "https://example.com/desk.mcpb",
    ];
    folder
        .toolc(&[&["package", "registry"], &places[..]].concat())
        .exits(0);
    serde_json::from_str(&folder.read("server.json")).unwrap()
}

#[test]
#[ignore = "needs TOOLC_REGISTRY_SCHEMA"]
fn a_registrys_entry_fits_the_registrys_schema() {
    let schema = std::fs::read(required_path("TOOLC_REGISTRY_SCHEMA")).unwrap();
    let schema: serde_json::Value = serde_json::from_slice(&schema).unwrap();
    let entry = registry_entry(&plain_project());
    assert_eq!(entry["$schema"], schema["$id"]);
    jsonschema::validate(&schema, &entry).unwrap();
}

#[test]
fn a_registrys_entry_says_where_the_server_is_and_holds_no_secret() {
    let folder = plain_project();
    let entry = registry_entry(&folder);
    assert_eq!(
        [&entry["name"], &entry["description"], &entry["version"]],
        ["io.github.acme/help-desk", "A desk.", "2.1.0"]
    );
    assert_eq!(
        entry["packages"][0]["environmentVariables"][1],
        json!({"name": "TOKEN", "isRequired": false, "isSecret": true})
    );
    assert_eq!(
        entry["packages"][1]["fileSha256"],
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    for (words, part) in [
        (&["registry"][..], "say where the server is"),
        (&["registry", "--name", "desk"], "no name for the registry"),
        (
            &["registry", "--url", "https://li:pw@example.com"],
            "no password",
        ),
        (&["mcpb"], "cargo build --release"),
        (&["plugin", "--binary", "tools.yaml"], "no program"),
        (
            &["mcpb", "--binary", "/bin/sh", "--binary", "/bin/sh"],
            "second binary for linux",
        ),
        (&["docker"], "no Cargo.lock"),
    ] {
        assert_has(
            &folder.toolc(&[&["package"], words].concat()).exits(2).err,
            part,
        );
    }
}

#[test]
fn a_secret_inside_a_setting_is_not_packed_and_a_variable_that_is_required_once_is_asked_for() {
    let manifest = "
server: {name: Магазин, upstream: {url: 'https://example.com', headers: {A: '${KEY?}', B: '${KEY}'}}}
settings:
  DB: {fields: {password: {type: str, secret: true}}, default: {password: hunter2}}
tools: {ping: {description: Ping., http: GET /}}";
    let folder = Folder::with(&[("tools.yaml", manifest)]);
    folder
        .toolc(&["package", "plugin", "--binary", "/bin/sh"])
        .exits(0);
    let text = folder.read("server-plugin/.claude-plugin/plugin.json");
    let asked = &serde_json::from_str::<serde_json::Value>(&text).unwrap()["userConfig"];
    assert!(!text.contains("hunter2"));
    assert_eq!(
        [&asked["DB"]["sensitive"], &asked["KEY"]["required"]],
        [true, true]
    );
    let setup = folder.toolc(&["setup", "--url", "https://example.com/mcp"]);
    assert_has(&setup.exits(0).out, "--transport http server ");
}

#[test]
fn a_file_that_a_container_would_lack_is_named() {
    let folder = plain_project();
    folder.write("ca.pem", "text");
    let resource = "resources: {ca: {uri: 'desk://ca', description: A certificate., file: ca.pem}}";
    folder.write("tools.yaml", &(folder.read("tools.yaml") + resource));
    assert_has(
        &folder.toolc(&["package", "docker"]).exits(2).err,
        "ca.pem, but a container's build",
    );
}

#[test]
fn a_path_on_this_machine_is_named_before_it_is_packaged() {
    let folder = Folder::with(&[]);
    assert_has(
        &folder.toolc(&["new", "desk", "--ci"]).exits(0).err,
        "which the workflow cannot see",
    );
    assert_has(
        &folder
            .toolc(&["package", "docker", "desk/tools.yaml"])
            .exits(2)
            .err,
        "which a container's build cannot see",
    );
}

#[test]
#[ignore = "needs TOOLC_PYTHON and TOOLC_ACTIONLINT"]
fn the_dockerfile_and_the_workflow_pass_their_linters_and_the_build_step_works() {
    let folder = plain_project();
    let here = folder.0.path();
    run(
        Path::new("cargo"),
        here,
        &["generate-lockfile", "--offline"],
    )
    .exits(0);
    folder.toolc(&["package", "docker"]).exits(0);
    run(
        &required_path("TOOLC_PYTHON").with_file_name("hadolint"),
        here,
        &["Dockerfile"],
    )
    .exits(0);
    let text = folder.read("Dockerfile");
    let after = |start: &str| {
        text.lines()
            .find_map(|line| line.strip_prefix(start))
            .unwrap()
    };
    let script = format!(
        "unset CARGO_TARGET_DIR; {} && {}",
        after("RUN "),
        after("COPY --from=build /src/").split(' ').next().unwrap()
    );
    assert_has(
        &run(Path::new("sh"), here, &["-c", &script]).exits(0).out,
        "served",
    );
    assert_has(
        &folder.toolc(&["package", "docker"]).exits(2).err,
        "nothing is overwritten",
    );
    folder.toolc(&["new", "other", "--ci"]).exits(0);
    run(
        &required_path("TOOLC_ACTIONLINT"),
        here,
        &["other/.github/workflows/ci.yml"],
    )
    .exits(0);
}

#[test]
fn setup_takes_a_url_and_keeps_a_windows_path_as_it_is() {
    let folder = plain_project();
    let (url, path) = ("https://tools.example.com/mcp", r"C:\Tools\billing.exe");
    assert_eq!(
        folder
            .toolc(&["setup", "vscode", "--url", url])
            .exits(0)
            .json(),
        json!({"servers": {"Help-Desk": {"type": "http", "url": url}}})
    );
    assert_has(
        &folder.toolc(&["setup", "--url", url]).exits(0).out,
        "claude mcp add --transport http Help-Desk 'https://",
    );
    assert_eq!(
        folder
            .toolc(&["setup", "claude-desktop", "--binary", path])
            .exits(0)
            .json()["mcpServers"]["billing"]["command"],
        path
    );
}
