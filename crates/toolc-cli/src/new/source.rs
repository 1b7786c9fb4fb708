//! Where a new project gets the toolc crates, which are on no registry.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use toolc_build::__private::Node;

const CRATES: [&str; 2] = ["toolc", "toolc-build"];

/// The inside of each crate's dependency table, such as `path = "…"`, once it is known to resolve.
pub fn dependencies(source: Option<&str>) -> anyhow::Result<[String; 2]> {
    match source {
        Some(url) if url.contains("://") => from_git(url, None),
        Some(address) if !Path::new(address).exists() && address.contains('@') => {
            bail!(
                "cargo needs a URL: write ssh://{}",
                address.replacen(':', "/", 1)
            )
        }
        Some(folder) => from_folder(Path::new(folder)),
        None => own_source()
            .context("cannot tell where the toolc crates are; pass --source PATH_OR_GIT_URL"),
    }
}

/// A checkout, or a folder of unpacked packages.
fn from_folder(folder: &Path) -> anyhow::Result<[String; 2]> {
    let folder = std::path::absolute(folder)?;
    let find = |name: &str| {
        let places = [
            format!("crates/{name}"),
            format!("{name}-{}", env!("CARGO_PKG_VERSION")),
            name.to_owned(),
        ];
        let path = places
            .iter()
            .map(|place| folder.join(place))
            .find(|path| path.join("Cargo.toml").is_file());
        let path = path
            .with_context(|| format!("{} does not hold the crate {name}", folder.display()))?
            .canonicalize()?;
        // A JSON string is a TOML string too.
        anyhow::Ok(format!(
            "path = {}",
            Node::from(path.to_str().context("the path is not UTF-8")?)
        ))
    };
    Ok([find(CRATES[0])?, find(CRATES[1])?])
}

fn from_git(url: &str, revision: Option<&str>) -> anyhow::Result<[String; 2]> {
    if revision.is_none() {
        let clone = tempfile::tempdir()?;
        let git = |arguments: &[&str]| {
            Command::new("git")
                .arg("-C")
                .arg(clone.path())
                .args(arguments)
                .output()
                .context("cannot run git")
        };
        let cloned = git(&["clone", "--quiet", "--bare", "--depth=1", "--", url, "."])?;
        ensure!(
            cloned.status.success(),
            "cannot clone {url}: {}",
            String::from_utf8_lossy(&cloned.stderr).trim()
        );
        for name in CRATES {
            ensure!(
                git(&["cat-file", "-e", &format!("HEAD:crates/{name}/Cargo.toml")])?
                    .status
                    .success(),
                "{url} does not hold the crate {name}"
            );
        }
    }
    let pin = revision.map_or_else(String::new, |revision| {
        format!(", rev = {}", Node::from(revision))
    });
    Ok(CRATES.map(|_| format!("git = {}{pin}", Node::from(url))))
}

/// The repository that `cargo install --git` recorded, or else the folder that this was built in.
fn own_source() -> anyhow::Result<[String; 2]> {
    let record = std::env::current_exe().ok().and_then(|binary| {
        std::fs::read_to_string(binary.parent()?.with_file_name(".crates.toml")).ok()
    });
    let installed = record.as_deref().and_then(|record| {
        let origin = record
            .lines()
            .find(|line| line.starts_with("\"toolc-cli "))?
            .split_once("(git+")?
            .1
            .split_once(")\"")?
            .0;
        let (url, revision) = origin.split_once('#')?;
        Some((url.split('?').next()?, revision))
    });
    if let Some((url, revision)) = installed {
        return from_git(url, Some(revision));
    }
    from_folder(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .context("it was built at the root")?,
    )
}

/// The same for toolc-sql, which is beside the runtime.
pub fn beside_runtime(runtime: &str) -> String {
    match runtime
        .rsplit_once("toolc")
        .filter(|_| runtime.starts_with("path"))
    {
        Some((folder, end)) => format!("{folder}toolc-sql{end}"),
        None => runtime.to_owned(),
    }
}

/// The shell line that installs the command from where a project's `toolc` comes.
pub fn install_command(runtime: &str) -> String {
    let flag = |pair: &str| {
        let (key, value) = pair.split_once(" = ")?;
        let value: String = serde_json::from_str(value).ok()?;
        let (key, value) = match key {
            "path" => ("git", "TOOLC_GIT_URL".to_owned()),
            _ => (key, value.replace('\'', r"'\''")),
        };
        Some(format!(" --{key} '{value}'"))
    };
    let flags = String::from_iter(runtime.split(", ").filter_map(flag));
    // A workflow installs the command far more often than it needs it to be fast.
    format!("cargo install --debug --locked{flags} toolc-cli")
}
