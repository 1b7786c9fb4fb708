//! No import is silently wrong: one check over every operation of the public descriptions.

use std::path::{Path, PathBuf};

use toolc_build::__private::model::{Piece, Route};
use toolc_build::__private::{Compilation, Node, Report, read_bytes, with_stack, yaml};
use toolc_testkit::{assert_has, workspace};

use super::{APIS, unpacked};
use crate::Folder;

const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];

fn load(path: &Path) -> Node {
    yaml::parse(
        0,
        &std::fs::read_to_string(path).unwrap(),
        &mut Report::default(),
    )
    .unwrap()
}

/// A node, with the file that holds it and that file's root.
#[derive(Clone)]
struct Found(Node, PathBuf, Node);

impl Found {
    fn follow(&self, node: &Node) -> Self {
        let Some(reference) = node.str("$ref") else {
            return Self(node.clone(), self.1.clone(), self.2.clone());
        };
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let path = if file.is_empty() {
            self.1.clone()
        } else {
            self.1.with_file_name(file)
        };
        let root = if file.is_empty() {
            self.2.clone()
        } else {
            load(&path)
        };
        let target = root.target(&format!("#{pointer}")).unwrap().clone();
        Self(Node::default(), path, root).follow(&target)
    }

    fn parameters(&self) -> impl Iterator<Item = Node> {
        self.0
            .items_of("parameters")
            .iter()
            .map(|parameter| self.follow(parameter).0)
    }
}

fn is_placed(route: &Route, place: &str, name: &str) -> bool {
    match place {
        "path" => route.path_fields().any(|field| field == name),
        "body" => route.body.is_some(),
        _ => route.parameters.iter().any(|each| {
            each.name == name && each.place.noun() == place.replace("formData", "body")
        }),
    }
}

#[test]
#[ignore = "needs TOOLC_DATA"]
fn each_declared_parameter_is_placed_or_reported_and_no_path_keeps_a_placeholder() {
    let check = |name: &str| {
        let (description, folder) = (unpacked(name), Folder::with(&[]));
        let imported = folder
            .toolc(&["import", description.to_str().unwrap()])
            .exits(0);
        folder.write("tools.yaml", &imported.out);
        let model = Compilation::new(&folder.0.path().join("tools.yaml"), &read_bytes, &[])
            .model
            .unwrap();
        let top = Found(Node::default(), description.clone(), load(&description));
        let mut tools = model.tools().iter();
        for path in top
            .2
            .entries_of("paths")
            .iter()
            .filter(|path| path.key.starts_with('/'))
        {
            let item = top.follow(&path.node);
            for method in item
                .0
                .entries()
                .iter()
                .filter(|entry| METHODS.contains(&&*entry.key))
            {
                let tool = tools.next().unwrap();
                let route = tool.route.as_ref().unwrap();
                assert_eq!(route.method, method.key.to_uppercase());
                let is_left = |piece: &Piece| matches!(piece, Piece::Literal(text) if ["%7B", "%7D", "{", "/:", "<", "*"].iter().any(|mark| text.contains(mark)));
                assert!(!route.path.pieces.iter().any(is_left), "{}", route.line());
                for parameter in item
                    .parameters()
                    .chain(item.follow(&method.node).parameters())
                {
                    let (place, name) =
                        (parameter.str("in").unwrap(), parameter.str("name").unwrap());
                    let says = |line: &str| {
                        let (_, instead) = line.split_once("in place of").unwrap_or_default();
                        line.starts_with(&format!("left out `{name}`"))
                            || tool.paging.is_some() && instead.contains(&format!("`{name}`"))
                            || place == "body"
                                && line.starts_with(&format!("loosened {}:", tool.name))
                    };
                    assert!(
                        is_placed(route, place, name) || imported.err.lines().any(says),
                        "{name} of {}",
                        tool.name
                    );
                }
            }
        }
        assert!(tools.next().is_none());
        [
            model.tools().len(),
            model
                .tools()
                .iter()
                .filter(|tool| tool.paging.is_some())
                .count(),
        ]
    };
    let counts = with_stack(|| APIS.map(|api| check(api.0))).unwrap();
    let [all, paged] = [0, 1].map(|column| counts.iter().map(|count| count[column]).sum::<usize>());
    assert_eq!(all, 2798);
    assert_has(
        &std::fs::read_to_string(workspace().join("docs/testing.md")).unwrap(),
        &format!("{paged} get `page`"),
    );
}

#[test]
#[ignore = "needs TOOLC_GITEA"]
fn the_forge_example_fits_the_description_of_a_real_gitea() {
    let gitea = toolc_testkit::gitea::Gitea::start();
    let compared = crate::toolc(
        workspace(),
        &[
            "diff",
            "examples/forge/tools.yaml",
            &format!("{}/swagger.v1.json", gitea.url),
        ],
    );
    assert!(!compared.exits(0).err.contains("skipped"));
}
