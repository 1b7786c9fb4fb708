//! The files of a description, and the references among them.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::bail;
use percent_encoding::percent_decode_str;
use toolc_build::__private::{Node, normalize};

use crate::manifest::{ReadFile, parse};

const MOST_FILES: usize = 10_000;
const LONGEST_CHAIN: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Swagger2,
    /// Its schemas are not JSON Schema.
    OpenApi30,
    Later,
}

/// A node, and the file that its references start from.
#[derive(Clone, Default)]
pub struct Located {
    pub file: usize,
    pub node: Node,
}

impl Located {
    pub fn with(&self, node: &Node) -> Self {
        Self {
            file: self.file,
            node: node.clone(),
        }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.node.get(key).map(|node| self.with(node))
    }
}

/// A file, and a pointer into it.
pub type Address = (usize, String);

pub struct Description<'a> {
    pub version: Version,
    /// The URL that it came from, if it did.
    pub url: Option<&'a str>,
    read: ReadFile<'a>,
    files: RefCell<Vec<(PathBuf, Result<Node, String>)>>,
}

pub fn is_description(root: &Node) -> bool {
    ["openapi", "swagger"]
        .iter()
        .any(|key| root.get(key).and_then(Node::as_text).is_some())
}

impl<'a> Description<'a> {
    pub fn new(label: &'a str, root: Node, read: ReadFile<'a>) -> anyhow::Result<Self> {
        let written = root
            .get("openapi")
            .or(root.get("swagger"))
            .and_then(Node::as_text)
            .unwrap_or_default();
        let version = match written.split('.').collect::<Vec<_>>()[..] {
            ["2", ..] => Version::Swagger2,
            ["3"] | ["3", "0", ..] => Version::OpenApi30,
            ["3", ..] => Version::Later,
            _ => bail!(
                "this is OpenAPI {written:?}; toolc reads Swagger 2.0, and OpenAPI 3.0, 3.1 and 3.2"
            ),
        };
        Ok(Self {
            version,
            url: crate::import::is_url(label).then_some(label),
            read,
            files: RefCell::new(vec![(normalize(Path::new(label)), Ok(root))]),
        })
    }

    pub fn root(&self) -> Node {
        self.files.borrow()[0].1.clone().unwrap_or_default()
    }

    pub fn top(&self) -> Located {
        Located {
            file: 0,
            node: self.root(),
        }
    }

    pub fn file_stem(&self, file: usize) -> String {
        self.files.borrow()[file]
            .0
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// What one reference points at.
    pub fn target(&self, from: usize, reference: &str) -> Result<(Address, Located), String> {
        let (path, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let is_own = path.is_empty() || self.root().str("$self") == Some(path);
        let file = match is_own {
            true if path.is_empty() => from,
            true => 0,
            false => self.open(from, &percent_decode_str(path).decode_utf8_lossy())?,
        };
        let root = self.files.borrow()[file].1.clone()?;
        let is_pointer = fragment.is_empty() || fragment.starts_with('/');
        let node = if is_pointer {
            root.target(&format!("#{fragment}"))
        } else {
            anchored(&root, fragment)
        };
        let node = node
            .ok_or_else(|| format!("nothing is at {reference:?}"))?
            .clone();
        Ok((
            (
                file,
                percent_decode_str(fragment)
                    .decode_utf8_lossy()
                    .into_owned(),
            ),
            Located { file, node },
        ))
    }

    /// The end of a chain of references. A description beside one replaces the target's.
    pub fn follow(&self, mut at: Located) -> Result<Located, String> {
        let own = at.node.get("description").cloned();
        for _ in 0..LONGEST_CHAIN {
            let Some(reference) = at.node.str("$ref") else {
                at.node = own.map_or(at.node.clone(), |text| at.node.with("description", text));
                return Ok(at);
            };
            at = self.target(at.file, reference)?.1;
        }
        Err("its references form a cycle".to_owned())
    }

    fn open(&self, from: usize, relative: &str) -> Result<usize, String> {
        if relative.contains(':') || relative.starts_with(['/', '\\']) {
            return Err(format!(
                "{relative:?} is not a relative path to a local file, and is not read"
            ));
        }
        let mut files = self.files.borrow_mut();
        let path = normalize(&files[from].0.with_file_name("").join(relative));
        let folder = normalize(&files[0].0.with_file_name(""));
        let is_inside = |rest: &Path| !rest.starts_with("..");
        if !path.strip_prefix(folder).is_ok_and(is_inside) {
            return Err(format!(
                "{relative:?} is outside the description's folder, and is not read"
            ));
        }
        if let Some(known) = files.iter().position(|(known, _)| *known == path) {
            return Ok(known);
        }
        if files.len() >= MOST_FILES {
            return Err(format!("it is past the limit of {MOST_FILES} files"));
        }
        let text = (self.read)(&path)
            .and_then(|bytes| String::from_utf8(bytes).map_err(std::io::Error::other));
        let root = text
            .map_err(|error| format!("cannot read {relative:?}: {error}"))
            .and_then(|text| {
                parse(&path.to_string_lossy(), &text)
                    .map_err(|_| format!("{relative:?} is neither JSON nor YAML"))
            });
        files.push((path, root));
        Ok(files.len() - 1)
    }
}

fn anchored<'n>(node: &'n Node, anchor: &str) -> Option<&'n Node> {
    if node.str("$anchor") == Some(anchor) {
        return Some(node);
    }
    let mut inside = node
        .entries()
        .iter()
        .map(|entry| &entry.node)
        .chain(node.items());
    inside.find_map(|inner| anchored(inner, anchor))
}
