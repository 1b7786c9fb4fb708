//! A large set of tools, served as four: search, describe, and two ways to call.
//!
//! A call through the catalogue becomes a call of the real tool before anything else sees it. So
//! filters, hooks, scopes and confirmations need to know nothing of this. The handlers here answer
//! only searches, and the calls that name no tool that the caller may use.

mod rank;
mod words;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::lookup;
use crate::json::kinds::{INTEGER, NULL, OBJECT, STRING};
use crate::json::{Document, Node, Number, Object};
use crate::schema::Member::{Optional, Required};
use crate::schema::Rule::{Is, MaxLength, Maximum, Members, Minimum};
use crate::schema::{NOTHING, Schema};
use crate::support::lock;
use crate::tool::Operation;
use crate::tool::dispatch::{Handlers, Job, Started, content};
use crate::tool::spec::ToolSpec;
use crate::{Context, Result, Server, Tool, ToolError};
use rank::Entry;

const DEFAULT_LIMIT: usize = 10;
const CALL_READ_ONLY: &str = "call_read_only_tool";
const CALL: &str = "call_tool";

static SEARCHED: Schema = Schema(&[
    Is(OBJECT),
    Members(
        &[
            Required("query", &[Is(STRING), MaxLength(1000)]),
            Optional(
                "limit",
                &[
                    Is(INTEGER),
                    Minimum(Number::Int(1)),
                    Maximum(Number::Int(50)),
                ],
            ),
        ],
        &[],
        NOTHING,
    ),
]);
static DESCRIBED: Schema = Schema(&[
    Is(OBJECT),
    Members(&[Required("name", &[Is(STRING)])], &[], NOTHING),
]);
static CALLED: Schema = Schema(&[
    Is(OBJECT),
    Members(
        &[
            Required("name", &[Is(STRING)]),
            Optional("arguments", &[Is(OBJECT)]),
        ],
        &[],
        NOTHING,
    ),
]);

macro_rules! call_schema {
    () => {
        r#""inputSchema":{"type":"object","properties":{"name":{"type":"string","description":"A name that search_tools gave."},"arguments":{"type":"object","description":"Its arguments, as describe_tool shows them."}},"required":["name"],"additionalProperties":false}"#
    };
}

static TOOLS: [ToolSpec; 4] = [
    ToolSpec::new("search_tools", &SEARCHED, concat!(
        r#"{"name":"search_tools","description":"Find this server's tools, most of which are not listed. Say what you want to do in a few words, such as \"close an issue\". Then read one with describe_tool, and call it with call_read_only_tool or call_tool.","#,
        r#""inputSchema":{"type":"object","properties":{"query":{"type":"string","maxLength":1000},"limit":{"type":"integer","minimum":1,"maximum":50,"default":10}},"required":["query"],"additionalProperties":false},"#,
        r#""annotations":{"readOnlyHint":true,"openWorldHint":false}}"#,
    )).read_only().of_catalog(),
    ToolSpec::new("describe_tool", &DESCRIBED, concat!(
        r#"{"name":"describe_tool","description":"Get the whole definition of a tool that search_tools found, with the schema of its arguments.","#,
        r#""inputSchema":{"type":"object","properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false},"#,
        r#""annotations":{"readOnlyHint":true,"openWorldHint":false}}"#,
    )).read_only().of_catalog(),
    ToolSpec::new(CALL_READ_ONLY, &CALLED, concat!(
        r#"{"name":"call_read_only_tool","description":"Call a tool that search_tools marks as read-only. It refuses any other.","#,
        call_schema!(),
        r#","annotations":{"readOnlyHint":true}}"#,
    )).read_only().of_catalog(),
    ToolSpec::new(CALL, &CALLED, concat!(
        r#"{"name":"call_tool","description":"Call a tool that may change something. For one that is read-only, use call_read_only_tool.","#,
        call_schema!(),
        "}",
    )).of_catalog(),
];

#[derive(Default)]
pub(crate) struct Catalog {
    /// The search entries, by the address of each tool's spec. Each is made by the first search that sees its tool.
    entries: Mutex<HashMap<usize, Arc<Entry>>>,
}

impl Server {
    /// Lists four tools that search, describe and call all the others, as `--search` and
    /// `catalog: search` do. Tools with `pinned: true` stay listed.
    #[must_use]
    pub fn search(self) -> Self {
        self.change(|inner| inner.catalog = Some(Arc::default()))
    }

    /// Whether [`Server::search`] is on.
    #[inline]
    pub fn is_searched(&self) -> bool {
        self.0.catalog.is_some()
    }

    /// What `tools/list` gives this caller. Without [`Server::search`], that is [`Server::current_tools`].
    pub fn listed_tools(&self, cx: &Context) -> Vec<Tool> {
        let mut tools = self.current_tools(cx);
        if let Some(catalog) = &self.0.catalog {
            // An app's view can call only what is listed.
            let stays = |tool: &Tool| tool.operation.spec.is_pinned || tool.is_hidden_from_models();
            tools.retain(|tool| stays(tool) && place(tool.name()).is_none());
            tools.splice(..0, (0..TOOLS.len()).map(|index| own_tool(catalog, index)));
        }
        tools
    }
}

fn place(name: &str) -> Option<usize> {
    TOOLS.iter().position(|spec| spec.name == name)
}

fn own_tool(catalog: &Arc<Catalog>, index: usize) -> Tool {
    let handlers = Arc::clone(catalog);
    Tool {
        operation: Operation {
            spec: &TOOLS[index],
            handlers,
            index,
        },
    }
}

/// Resolves a call of one of the catalogue's four tools to the tool that is really called, and its arguments.
#[cold]
pub(crate) fn resolve(
    server: &Server,
    name: &str,
    arguments: &str,
    cx: &Context,
) -> Option<(Tool, String)> {
    let own = own_tool(server.0.catalog.as_ref()?, place(name)?);
    let limits = server.get_limits();
    let inner = |call: Node<'_>| {
        let arguments = call
            .get("arguments")
            .filter(|arguments| !arguments.is(NULL));
        let tool = callable(server, name, &text_of(call, "name"), cx).ok();
        Ok(tool.map(|tool| (tool, arguments.map_or("{}", Node::raw).to_owned())))
    };
    let spec = own.operation.spec;
    let real = matches!(name, CALL | CALL_READ_ONLY).then(|| {
        let document = spec.parse(arguments, limits).ok()?;
        spec.admit(document.root(), limits, inner).ok()?
    });
    Some(
        real.flatten()
            .unwrap_or_else(|| (own, arguments.to_owned())),
    )
}

fn text_of(arguments: Node<'_>, key: &str) -> String {
    arguments
        .get(key)
        .and_then(Node::as_str)
        .unwrap_or_default()
        .into_owned()
}

fn visible(server: &Server, name: &str, cx: &Context) -> Result<Tool> {
    let found = lookup::tool(server, name).filter(|tool| {
        server.policy().allows(&tool.operation, cx) && !tool.is_hidden_from_models()
    });
    let unknown = || {
        ToolError::new(format!(
            "{}. Find one with search_tools.",
            crate::UnknownTool::new(name)
        ))
    };
    found.map(Cow::into_owned).ok_or_else(unknown)
}

fn callable(server: &Server, through: &str, name: &str, cx: &Context) -> Result<Tool> {
    let tool = visible(server, name, cx)?;
    if through == CALL_READ_ONLY && !tool.is_read_only() {
        return Err(ToolError::new(format!(
            "{name} is not read-only, and was not run. Use {CALL}."
        )));
    }
    Ok(tool)
}

impl Handlers for Catalog {
    fn start(&self, index: usize, arguments: Node<'_>, cx: Context) -> Started {
        let server = cx.server().ok_or_else(|| arguments.unfit())?;
        let name = text_of(arguments, "name");
        let answer = match TOOLS[index].name {
            "search_tools" => {
                let limit = match arguments.get("limit").and_then(Node::as_number) {
                    Some(Number::Int(limit)) => limit as usize,
                    _ => DEFAULT_LIMIT,
                };
                let mut tools = server.current_tools(&cx);
                tools.retain(|tool| !tool.is_hidden_from_models());
                Ok(self.search(&tools, &text_of(arguments, "query"), limit))
            }
            "describe_tool" => visible(server, &name, &cx).map(|tool| tool.definition().to_owned()),
            // Reached only if `resolve` found no callable tool. If there is one now, it appeared in between.
            through => callable(server, through, &name, &cx).and(Err(ToolError::new(
                "The tools have just changed. Try again.",
            ))),
        };
        Ok(Job::Async(Box::pin(std::future::ready(content(
            answer.map(Into::into),
        )))))
    }
}

impl Catalog {
    fn search(&self, tools: &[Tool], query: &str, limit: usize) -> String {
        let entries: Vec<_> = {
            let mut known = lock(&self.entries);
            let mut entry = |tool: &Tool| {
                let key = std::ptr::from_ref(tool.operation.spec).addr();
                Arc::clone(known.entry(key).or_insert_with(|| Arc::new(entry_of(tool))))
            };
            tools.iter().map(&mut entry).collect()
        };
        let best = rank::rank(&entries, query);
        Object::text(|result| {
            result.array("tools", best.iter().take(limit), |out, &place| {
                Object::write(out, |found| {
                    found.string("name", tools[place].name());
                    found.string("description", &entries[place].summary);
                    found.optional("group", tools[place].group());
                    found.flag("read_only", tools[place].is_read_only());
                });
            });
            result.integer("matches", best.len());
            if best.is_empty() {
                let mut groups = Vec::new();
                for group in tools.iter().filter_map(Tool::group) {
                    if !groups.contains(&group) {
                        groups.push(group);
                    }
                }
                result.string("hint", "Try other words, or the name of a group.");
                result.strings("groups", groups);
            }
        })
    }
}

fn entry_of(tool: &Tool) -> Entry {
    let document = Document::parse_own(tool.definition()).ok();
    let definition = document.as_ref().map(Document::root);
    let text = |key| {
        definition
            .map(|root| text_of(root, key))
            .unwrap_or_default()
    };
    let annotated = definition
        .and_then(|root| root.get("annotations"))
        .map(|hints| text_of(hints, "title"));
    let properties = definition.and_then(|root| root.get("inputSchema")?.get("properties"));
    let parameters = properties
        .into_iter()
        .flat_map(Node::members)
        .map(|(name, _)| name.text() + " ");
    Entry::new(&rank::Texts {
        name: tool.name(),
        title: &format!("{} {}", text("title"), annotated.unwrap_or_default()),
        description: &text("description"),
        group: tool.group().unwrap_or_default(),
        parameters: &parameters.collect::<String>(),
    })
}
