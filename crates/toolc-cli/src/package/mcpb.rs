//! An MCP Bundle: a zip file of `manifest.json` and the binaries.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use toolc_build::__private::{Entry, Node, save};
use zip::write::SimpleFileOptions;

use super::binaries::{Arguments, entry};
use super::project::{Project, present};

pub fn write(arguments: &Arguments) -> anyhow::Result<PathBuf> {
    let project = Project::of(&arguments.manifest)?;
    let (name, binaries) = (project.name(), arguments.binaries(&project)?);
    let manifest = manifest(&project, &Vec::from_iter(binaries.keys().copied())).pretty() + "\n";
    // The entries get a fixed time, so that the same input gives the same bytes, and the same hash in a registry.
    let file = SimpleFileOptions::default()
        .system(zip::System::Unix)
        .last_modified_time(zip::DateTime::default());
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("manifest.json", file.unix_permissions(0o644))?;
    zip.write_all(manifest.as_bytes())?;
    for (system, bytes) in &binaries {
        zip.start_file(entry(&name, system), file.unix_permissions(0o755))?;
        zip.write_all(bytes)?;
    }
    let path = arguments
        .output
        .clone()
        .unwrap_or_else(|| format!("{name}.mcpb").into());
    save([(&*path, &zip.finish()?.into_inner()[..])])?;
    Ok(path)
}

fn manifest(project: &Project, systems: &[&str]) -> Node {
    let (name, (questions, env)) = (project.name(), project.user_config());
    let command = |system| {
        Node::object([(
            "command",
            format!("${{__dirname}}/{}", entry(&name, system))
                .as_str()
                .into(),
        )])
    };
    let first = systems.first().copied().unwrap_or_default();
    let overrides = systems
        .iter()
        .skip(1)
        .map(|system| Entry::new(system, command(system)));
    let server = Node::object([
        ("type", "binary".into()),
        ("entry_point", entry(&name, first).as_str().into()),
        (
            "mcp_config",
            command(first)
                .with("env", env)
                .with("platform_overrides", Node::map(overrides)),
        ),
    ]);
    let tools = project.model.tools().iter().map(|tool| {
        present([
            ("name", tool.name.as_str().into()),
            ("description", tool.description().into()),
        ])
    });
    let own = &project.model.server;
    project
        .about()
        .with("manifest_version", "0.3")
        .with("display_name", own.title.as_deref().unwrap_or(&own.name))
        .with("server", server)
        .with("tools", Node::list(tools))
        .with("user_config", questions)
        .with(
            "compatibility",
            Node::object([(
                "platforms",
                Node::list(systems.iter().map(|system| Node::from(*system))),
            )]),
        )
}
