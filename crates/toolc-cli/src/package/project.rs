//! What a package says of a server: from its manifest, or else from its Cargo.toml.

use std::path::{Path, PathBuf};

use toolc_build::__private::model::{Model, Variable};
use toolc_build::__private::{Entry, Node, files_in};

use crate::cargo::Metadata;
use crate::manifest::{self, Manifest};

pub struct Project {
    pub model: Model,
    /// The manifest's files, and those that it embeds.
    pub sources: Vec<PathBuf>,
    pub folder: PathBuf,
    pub cargo: anyhow::Result<Metadata>,
}

/// A map of those entries that have a value.
pub fn present<const N: usize>(entries: [(&str, Node); N]) -> Node {
    let given = entries.into_iter().filter(|(_, value)| !value.is_null());
    Node::map(given.map(|(key, value)| Entry::new(key, value)))
}

/// A secret's default stays in the binary, and is not shown in a package.
pub fn shown_default(variable: &Variable<'_>) -> Option<String> {
    let default = variable
        .default
        .filter(|default| !variable.is_secret && !default.is_null())?;
    Some(
        default
            .as_text()
            .map_or_else(|| default.to_string(), str::to_owned),
    )
}

impl Project {
    pub fn of(manifest: &Manifest) -> anyhow::Result<Self> {
        let (model, sources) = manifest::model(manifest.compile(&[])?)?;
        let folder = std::path::absolute(&manifest.path)?.with_file_name("");
        Ok(Self {
            model,
            sources: Vec::from_iter(
                sources
                    .files
                    .iter()
                    .map(|file| file.path.clone())
                    .chain(sources.embedded.iter().cloned()),
            ),
            cargo: Metadata::of(&folder),
            folder,
        })
    }

    /// A file of the manifest or of `src` that has changed since `binary` was built.
    pub fn newer_than(&self, binary: &Path) -> Option<PathBuf> {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let built = modified(binary)?;
        let code = files_in(&self.folder.join("src")).unwrap_or_default();
        let mut files = self.sources.iter().cloned().chain(code);
        files.find(|path| modified(path) > Some(built))
    }

    pub fn of_cargo(&self, pointer: &str) -> Option<&str> {
        self.cargo
            .as_ref()
            .ok()?
            .package()?
            .pointer(pointer)?
            .as_str()
    }

    /// The server's name in lower case, with hyphens, which every place takes.
    pub fn name(&self) -> String {
        let lowercase = self.model.server.name.to_ascii_lowercase();
        let words = Vec::from_iter(
            lowercase
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty()),
        );
        if words.is_empty() {
            "server".to_owned()
        } else {
            words.join("-")
        }
    }

    pub fn description(&self) -> String {
        let own = self
            .model
            .server
            .listing
            .description
            .as_deref()
            .or(self.of_cargo("/description"));
        own.map_or_else(
            || format!("The MCP server {}.", self.model.server.name),
            |text| text.trim().to_owned(),
        )
    }

    pub fn website(&self) -> Option<&str> {
        self.model
            .server
            .listing
            .website
            .as_deref()
            .or(self.of_cargo("/homepage"))
    }

    /// The keys that a bundle and a plugin share.
    pub fn about(&self) -> Node {
        let server = &self.model.server;
        let author = server
            .listing
            .author
            .as_deref()
            .or(self.of_cargo("/authors/0"))
            .unwrap_or(&server.name);
        let (author, email) = author
            .split_once('<')
            .map_or((author, None), |(name, rest)| {
                (name.trim(), rest.strip_suffix('>'))
            });
        present([
            ("name", self.name().as_str().into()),
            ("version", server.version.as_str().into()),
            ("description", self.description().as_str().into()),
            (
                "author",
                present([("name", author.into()), ("email", email.into())]),
            ),
            ("homepage", self.website().into()),
            (
                "license",
                server
                    .listing
                    .license
                    .as_deref()
                    .or(self.of_cargo("/license"))
                    .into(),
            ),
        ])
    }

    /// What the user is asked for, and the `env` that passes each answer on. A server takes a blank as not set.
    pub fn user_config(&self) -> (Node, Node) {
        let variables = self.model.variables();
        let question = |variable: &Variable<'_>| {
            let is_required = variable.is_required && variable.default.is_none();
            // With no default, a client would pass the placeholder itself.
            let default = (!is_required).then(|| shown_default(variable).unwrap_or_default());
            present([
                ("type", "string".into()),
                ("title", variable.name.into()),
                (
                    "description",
                    Some(variable.description)
                        .filter(|text| !text.is_empty())
                        .unwrap_or(variable.name)
                        .into(),
                ),
                ("required", is_required.into()),
                ("sensitive", variable.is_secret.into()),
                ("default", default.as_deref().into()),
            ])
        };
        let passed = |variable: &Variable<'_>| {
            Entry::new(
                variable.name,
                format!("${{user_config.{}}}", variable.name).as_str(),
            )
        };
        let questions = variables
            .iter()
            .map(|variable| Entry::new(variable.name, question(variable)));
        (
            Node::map(questions),
            Node::map(variables.iter().map(passed)),
        )
    }
}
