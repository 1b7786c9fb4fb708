//! What tools, resources and prompts share: a name, an input, guards and a handler.

use super::{Binding, Model, Paging, Rate, Route, SchemaId, Sql, Text, Ty};
use crate::diagnostic::Lint;
use crate::node::Node;
use crate::source::Span;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    #[default]
    Tool,
    Resource,
    Prompt,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        self.section().trim_end_matches('s')
    }

    /// Its key in a manifest.
    pub fn section(self) -> &'static str {
        ["tools", "resources", "prompts"][self as usize]
    }
}

/// Where the answer comes from.
#[derive(Default, PartialEq)]
pub enum Served {
    #[default]
    Handler,
    Text(String),
    Bytes(Vec<u8>),
    Prompt(Text),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Optional,
    Required,
}

#[derive(PartialEq)]
pub enum Role {
    Main,
    /// It lists a template's resources.
    List,
    /// It suggests values for this field.
    Complete(String),
}

/// A method beside an operation's own.
pub struct Helper {
    pub role: Role,
    pub method: String,
}

/// One way into an operation.
#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub operation: &'a Operation,
    pub role: &'a Role,
    pub name: &'a str,
}

#[derive(Default)]
pub struct Operation {
    pub kind: Kind,
    pub served: Served,
    pub uri: Option<Text>,
    pub route: Option<Route>,
    pub sql: Option<Sql>,
    pub task: Option<Task>,
    pub helpers: Vec<Helper>,
    pub name: String,
    pub span: Span,
    /// Its entry in its list.
    pub definition: Node,
    pub group: Option<String>,
    pub blocking: bool,
    pub is_pinned: bool,
    pub timeout_ms: Option<u64>,
    pub rate: Option<Rate>,
    pub budget: Option<u64>,
    pub paging: Option<Paging>,
    /// The words for expected failures, each with its cause and where that is written.
    pub errors: Vec<(String, Span, Text)>,
    /// The variables of a resource's URI that may hold anything.
    pub verbatim: Vec<(String, Span)>,
    pub aliases: Vec<(String, Span)>,
    pub allow: Vec<Lint>,
    pub scopes: Vec<String>,
    pub roles: Vec<String>,
    pub confirm: Option<Text>,
    /// If the operation is deprecated, the advice on what to use instead, which may be blank.
    pub deprecated: Option<String>,
    pub examples: Vec<Node>,
    pub rust_name: Option<String>,
    /// What a caller sends. It lacks the bound fields, so nothing that is made from it can show one.
    pub input: SchemaId,
    /// What the handler gets: `input`, and the bound fields.
    pub full_input: SchemaId,
    pub bindings: Vec<Binding>,
    pub output: Option<Output>,
    pub method: String,
    /// The stem of its types' names, and its variant of `ToolCall`.
    pub type_stem: String,
    pub arguments: Ty,
}

pub struct Output {
    /// The object on the wire.
    pub schema: SchemaId,
    /// Whether the handler's value is sent as `{"result": …}`.
    pub is_wrapped: bool,
    /// Whether what is published has `truncated`, for the note on a cut.
    pub has_cut_note: bool,
    pub ty: Ty,
}

impl Operation {
    /// Its name, and its aliases.
    pub fn names(&self) -> impl Iterator<Item = (&str, Span)> {
        std::iter::once((&*self.name, self.span))
            .chain(self.aliases.iter().map(|(alias, span)| (&**alias, *span)))
    }

    /// Whether `http` or `sql` serves it.
    pub fn is_declarative(&self) -> bool {
        self.route.is_some() || self.sql.is_some()
    }

    pub fn has_handler(&self) -> bool {
        self.served == Served::Handler && !self.is_declarative()
    }

    /// A tool with `http` or `sql` gets Rust types only by asking for them, so that a thousand build quickly.
    pub fn has_types(&self) -> bool {
        self.has_handler() || self.is_declarative() && self.rust_name.is_some()
    }

    /// Whether its `_meta.ui.visibility` keeps it for an app's view.
    pub fn is_hidden_from_models(&self) -> bool {
        let seers = self
            .definition
            .get("_meta")
            .and_then(|meta| meta.get("ui")?.get("visibility")?.as_list());
        seers.is_some_and(|seers| !seers.contains(&"model".into()))
    }

    pub fn description(&self) -> Option<&str> {
        self.definition.str("description")
    }

    pub fn hint(&self, name: &str) -> Option<bool> {
        self.definition.get("annotations")?.get(name)?.as_bool()
    }

    pub fn is_read_only(&self) -> bool {
        self.kind != Kind::Tool || self.hint("readOnlyHint").unwrap_or(false)
    }

    /// By MCP's defaults, a tool that is not read-only is destructive unless it says otherwise.
    pub fn is_destructive(&self) -> bool {
        !self.is_read_only() && self.hint("destructiveHint").unwrap_or(true)
    }
}

/// The handler trait of one group, or of the tools with no group, or of the resources or prompts.
#[derive(Default)]
pub struct Trait {
    pub kind: Kind,
    pub name: String,
    /// The function that makes its tool set.
    pub function: String,
    pub group: Option<String>,
    pub operations: Vec<usize>,
}

impl Model {
    /// The tools, which come first among the operations.
    pub fn tools(&self) -> &[Operation] {
        &self.operations[..self
            .operations
            .partition_point(|operation| operation.kind == Kind::Tool)]
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Operation> {
        self.operations
            .iter()
            .filter(move |operation| operation.kind == kind)
    }

    /// Every way into a trait's operations, whether or not the user writes it. A route or a statement needs none.
    pub fn entry_points<'a>(&'a self, item: &'a Trait) -> impl Iterator<Item = Method<'a>> {
        let operations = item.operations.iter().map(|&index| &self.operations[index]);
        operations
            .filter(|operation| !operation.is_declarative())
            .flat_map(|operation| {
                let helpers = operation
                    .helpers
                    .iter()
                    .map(|helper| (&helper.role, &helper.method));
                let all = [(&Role::Main, &operation.method)]
                    .into_iter()
                    .chain(helpers);
                all.map(move |(role, name)| Method {
                    operation,
                    role,
                    name,
                })
            })
    }

    /// The methods of a trait that the user writes.
    pub fn methods<'a>(&'a self, item: &'a Trait) -> impl Iterator<Item = Method<'a>> {
        self.entry_points(item)
            .filter(|method| *method.role != Role::Main || method.operation.has_handler())
    }

    /// A manifest that declares nothing yet still has its trait, to be filled in.
    pub fn has_handlers(&self, item: &Trait) -> bool {
        item.operations.is_empty() || self.methods(item).next().is_some()
    }

    /// The traits that are generated.
    pub fn handler_traits(&self) -> impl Iterator<Item = &Trait> {
        self.traits.iter().filter(|item| self.has_handlers(item))
    }

    /// The schema of what the manifest declares as the output: of a page, its list.
    pub fn declared_output(&self, tool: &Operation) -> Option<SchemaId> {
        let output = tool.output.as_ref()?;
        let items = self[output.schema]
            .property("items")
            .filter(|_| tool.paging.is_some());
        items.or(Some(self.bare(output)))
    }

    /// The schema of the value that a handler returns.
    pub fn bare(&self, output: &Output) -> SchemaId {
        self[output.schema]
            .property("result")
            .filter(|_| output.is_wrapped)
            .unwrap_or(output.schema)
    }
}
