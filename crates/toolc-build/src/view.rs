//! The model as templates see it. Its keys are documented, and so are only ever added to.

use std::collections::{HashMap, HashSet};

use crate::kinds::Kinds;
use crate::model::{Kind, Limit, Model, Operation, Requested, Route, SchemaId, Task};
use crate::node::Node;

/// Nested fields are listed this deep, and at most this many for one schema.
const DEEPEST: usize = 8;
const MOST_FIELDS: usize = 2000;

/// `is_read` says whether a template may read a key. Keys that grow with a tool's types are made only if so.
pub fn view(model: &Model, is_read: &dyn Fn(&str) -> bool) -> Node {
    let server = &model.server;
    let server = Node::object([
        ("name", server.name.as_str().into()),
        ("version", server.version.as_str().into()),
        ("title", Node::from(server.title.as_deref())),
        ("instructions", Node::from(server.instructions.as_deref())),
        (
            "rate",
            Node::from(server.rate.map(|rate| rate.to_string()).as_deref()),
        ),
        (
            "catalog",
            if server.is_searched { "search" } else { "list" }.into(),
        ),
    ]);
    let all = |kind| {
        Node::list(
            model
                .of_kind(kind)
                .map(|each| operation(model, each, is_read)),
        )
    };
    let question = |question: &Requested| {
        Node::object([
            ("name", question.name.as_str().into()),
            ("fields", fields(model, Some(question.schema))),
        ])
    };
    Node::object([
        ("server", server),
        ("questions", Node::list(model.questions().map(question))),
        (
            "settings",
            fields(
                model,
                model.settings.as_ref().map(|settings| settings.schema),
            ),
        ),
        ("tools", all(Kind::Tool)),
        ("resources", all(Kind::Resource)),
        ("prompts", all(Kind::Prompt)),
    ])
}

fn operation(model: &Model, tool: &Operation, is_read: &dyn Fn(&str) -> bool) -> Node {
    let published = |key| tool.definition.get(key);
    let title = tool
        .definition
        .str("title")
        .or_else(|| published("annotations")?.str("title"));
    let fields = |key, root: Option<SchemaId>| (key, fields(model, root.filter(|_| is_read(key))));
    let schema = |key, name| {
        (
            key,
            Node::from(
                published(name)
                    .filter(|_| is_read(key))
                    .map(Node::pretty)
                    .as_deref(),
            ),
        )
    };
    Node::object([
        ("name", tool.name.as_str().into()),
        ("title", Node::from(title)),
        ("description", Node::from(tool.description())),
        ("group", Node::from(tool.group.as_deref())),
        (
            "aliases",
            Node::list(tool.aliases.iter().map(|(alias, _)| alias.as_str().into())),
        ),
        (
            "scopes",
            Node::list(tool.scopes.iter().map(|scope| scope.as_str().into())),
        ),
        (
            "roles",
            Node::list(tool.roles.iter().map(|role| role.as_str().into())),
        ),
        (
            "confirm",
            Node::from(tool.confirm.as_ref().map(|text| text.written.as_str())),
        ),
        (
            "uri",
            Node::from(tool.uri.as_ref().map(|uri| uri.written.as_str())),
        ),
        (
            "http",
            Node::from(tool.route.as_ref().map(Route::line).as_deref()),
        ),
        (
            "sql",
            Node::list(
                tool.sql
                    .iter()
                    .flat_map(|sql| &sql.statements)
                    .map(|statement| statement.text.as_str().into()),
            ),
        ),
        ("mime_type", Node::from(tool.definition.str("mimeType"))),
        (
            "task",
            Node::from(tool.task.map(|task| {
                if task == Task::Required {
                    "required"
                } else {
                    "optional"
                }
            })),
        ),
        ("pinned", tool.is_pinned.into()),
        ("deprecated", tool.deprecated.is_some().into()),
        (
            "examples",
            Node::list(
                tool.examples
                    .iter()
                    .map(|example| example.to_string().as_str().into()),
            ),
        ),
        ("read_only", tool.is_read_only().into()),
        ("destructive", tool.is_destructive().into()),
        (
            "idempotent",
            tool.hint("idempotentHint").unwrap_or(false).into(),
        ),
        (
            "open_world",
            tool.hint("openWorldHint").unwrap_or(true).into(),
        ),
        (
            "timeout_ms",
            tool.timeout_ms
                .map(|timeout| i128::from(timeout).into())
                .unwrap_or_default(),
        ),
        (
            "rate",
            Node::from(tool.rate.map(|rate| rate.to_string()).as_deref()),
        ),
        ("budget", Node::from(tool.budget.map(i128::from))),
        ("paged", tool.paging.is_some().into()),
        fields("parameters", Some(tool.input)),
        fields("outputs", tool.output.as_ref().map(|output| output.schema)),
        schema("input_schema", "inputSchema"),
        schema("output_schema", "outputSchema"),
    ])
}

fn fields(model: &Model, root: Option<SchemaId>) -> Node {
    let mut lister = Lister {
        model,
        fields: Vec::new(),
        secrets: root.map(|root| model.secrets(root)).unwrap_or_default(),
        branches: HashMap::new(),
        open: HashSet::new(),
        steps: 0,
    };
    if let Some(root) = root {
        lister.list(root, "", None, 0);
    }
    Node::list(lister.fields)
}

struct Lister<'a> {
    model: &'a Model,
    fields: Vec<Node>,
    secrets: HashSet<SchemaId>,
    /// By the schemas that hold the unions. Many fields can refer to one large union, which is read only once.
    branches: HashMap<Vec<SchemaId>, Branches>,
    /// The schemas that are being listed, so that a recursive one is listed once.
    open: HashSet<SchemaId>,
    steps: usize,
}

impl Lister<'_> {
    fn list(&mut self, id: SchemaId, path: &str, when: Option<&str>, depth: usize) {
        self.steps += 1;
        if depth > DEEPEST
            || self.fields.len() > MOST_FIELDS
            || self.steps > MOST_FIELDS * 10
            || !self.open.insert(id)
        {
            return;
        }
        let model = self.model;
        let schema = &self.model[id];
        for property in &schema.properties {
            let path = if path.is_empty() {
                property.name.to_string()
            } else {
                format!("{path}.{}", property.name)
            };
            let is_required = schema.requires(&property.name);
            let field = self.field(property.schema, &path, is_required, when, depth);
            self.fields.push(field);
            self.list(property.schema, &path, when, depth + 1);
        }
        for items in schema.items.into_iter() {
            self.list(items, &format!("{path}[]"), when, depth);
        }
        for values in schema.additional.into_iter() {
            self.list(values, &format!("{path}.*"), when, depth);
        }
        for inner in schema.conjuncts() {
            self.list(inner, path, when, depth);
        }
        for union in &schema.unions {
            let is_choice = union
                .branches
                .iter()
                .filter(|&&branch| model[branch].kinds.overlaps(Kinds::OBJECT))
                .count()
                > 1;
            for (at, &branch) in union.branches.iter().enumerate() {
                let tag = union
                    .tag
                    .as_ref()
                    .and_then(|(key, values)| Some(format!("{key} is {}", values[at].as_ref()?)));
                let own = tag.or(is_choice.then(|| format!("in form {}", at + 1)));
                self.list(branch, path, own.as_deref().or(when), depth);
            }
        }
        self.open.remove(&id);
    }

    fn field(
        &mut self,
        id: SchemaId,
        path: &str,
        is_required: bool,
        when: Option<&str>,
        depth: usize,
    ) -> Node {
        let model = self.model;
        let mut holders = model.conjuncts(&[id]);
        holders.retain(|&part| !model[part].unions.is_empty());
        let branches = self
            .branches
            .entry(holders)
            .or_insert_with_key(|holders| Branches::of(model, holders));
        // A nullable field keeps its constraints in a branch.
        let own: Vec<_> = std::iter::once(id).chain(branches.only).collect();
        let parts = model.conjuncts(&own);
        let limits = Limit::strictest(model.limits(&parts))
            .into_iter()
            .filter(|limit| !matches!(limit, Limit::Form(_)))
            .map(Limit::keyword);
        let format = model
            .annotation(&own, "format")
            .map(|format| ("format", format.clone()));
        let constraint = |(keyword, value): (&str, Node)| {
            Node::from(
                format!(
                    "{keyword}: {}",
                    value.as_str().map_or(value.to_string(), str::to_owned)
                )
                .as_str(),
            )
        };
        // The values of a list's items are what its reader wants to know.
        let listed = parts
            .iter()
            .find_map(|&part| model[part].items)
            .unwrap_or(id);
        let choices = if listed == id {
            [&parts[..], &branches.with_values].concat()
        } else {
            model.conjuncts(&[listed])
        };
        let mut seen = HashSet::new();
        let values = choices
            .iter()
            .filter_map(|&part| model[part].values.as_ref())
            .flatten();
        let values =
            values.filter(|value| model.accepts(listed, value) && seen.insert(value.to_string()));
        Node::object([
            ("name", path.into()),
            ("depth", Node::count(depth)),
            ("type", type_name(model, id, 0).as_str().into()),
            ("required", is_required.into()),
            ("when", Node::from(when)),
            ("secret", self.secrets.contains(&id).into()),
            (
                "aliases",
                Node::list(model[id].aliases.iter().map(|alias| Node::from(&**alias))),
            ),
            (
                "deprecated",
                (model.annotation(&own, "deprecated").and_then(Node::as_bool) == Some(true)).into(),
            ),
            (
                "description",
                Node::from(model.annotation(&own, "description").and_then(Node::as_str)),
            ),
            (
                "default",
                Node::from(
                    model
                        .annotation(&[id], "default")
                        .map(Node::to_string)
                        .as_deref(),
                ),
            ),
            (
                "values",
                Node::list(values.map(|value| value.to_string().as_str().into())),
            ),
            (
                "constraints",
                Node::list(limits.chain(format).map(constraint)),
            ),
        ])
    }
}

/// What a field takes from the branches of its unions, leaving out those that are only null.
struct Branches {
    /// The branch, if there is exactly one.
    only: Option<SchemaId>,
    /// The branches, and the parts of them, that have an `enum` or a `const`.
    with_values: Vec<SchemaId>,
}

impl Branches {
    fn of(model: &Model, holders: &[SchemaId]) -> Self {
        let unions = holders.iter().flat_map(|&holder| &model[holder].unions);
        let all: Vec<_> = unions
            .flat_map(|union| &union.branches)
            .copied()
            .filter(|&branch| model[branch].kinds != Kinds::NULL)
            .collect();
        let mut with_values = model.conjuncts(&all);
        with_values.retain(|&part| model[part].values.is_some());
        Self {
            only: all.first().copied().filter(|_| all.len() == 1),
            with_values,
        }
    }
}

fn type_name(model: &Model, id: SchemaId, depth: usize) -> String {
    let kinds = model[id].kinds;
    let items = model
        .conjuncts(&[id])
        .into_iter()
        .find_map(|part| model[part].items)
        .filter(|_| depth < DEEPEST);
    let name = |(kind, name): (Kinds, &str)| match items {
        Some(items) if kind == Kinds::ARRAY && model[items].kinds != Kinds::ALL => {
            format!("array of {}", type_name(model, items, depth + 1))
        }
        _ => name.to_owned(),
    };
    match kinds {
        Kinds::ALL => "any".to_owned(),
        Kinds::NONE => "never".to_owned(),
        _ => kinds.split().map(name).collect::<Vec<_>>().join(" or "),
    }
}
