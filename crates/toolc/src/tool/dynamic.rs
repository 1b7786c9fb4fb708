//! Tools that are defined while the program runs.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::Operation;
use super::dispatch::{Handlers, Job, Reply, Returned, Started};
use super::spec::ToolSpec;
use crate::json::Node;
use crate::json::kinds::{ARRAY, BOOLEAN, INTEGER, NULL, NUMBER, OBJECT, STRING};
use crate::schema::{FullSchema, Member, Rule, Rules, Schema};
use crate::support::future::BoxFuture;
use crate::support::lock;
use crate::{Context, InvalidValue, Result, Tool, ToolSet};

struct Closure(Arc<dyn Fn(Value, Context) -> BoxFuture<Reply> + Send + Sync>);

impl Handlers for Closure {
    fn start(&self, _: usize, arguments: Node<'_>, cx: Context) -> Started {
        let arguments = arguments.to_tree()?;
        let handler = Arc::clone(&self.0);
        // The closure must not run before a confirmation, so it is called inside the future.
        Ok(Job::Async(Box::pin(
            async move { handler(arguments, cx).await },
        )))
    }
}

impl ToolSet {
    /// One tool, from its entry in `tools/list` and a closure. Arguments are checked and repaired,
    /// and errors masked, as for any tool.
    ///
    /// With an `outputSchema`, the closure's value is checked by it and sent as structured content.
    /// Without one, a string is sent as text and any other value as JSON. Each distinct definition
    /// stays in memory for good, so make them from your own data and not from a client's.
    ///
    /// # Errors
    ///
    /// If it has no `name`, or a schema is invalid or is not an object's.
    pub fn from_definition<F>(
        definition: &Value,
        handler: impl Fn(Value, Context) -> F + Send + Sync + 'static,
    ) -> Result<Self, InvalidValue>
    where
        F: Future<Output = Result<Value>> + Send + 'static,
    {
        let spec = spec_of(definition).map_err(InvalidValue)?;
        let returned = move |value| match value {
            _ if spec.output.is_some() => Returned::Json(Ok(Value::to_string(&value))),
            Value::String(text) => Returned::Content(text.into()),
            other => Returned::Content(other.to_string().into()),
        };
        let handlers = Arc::new(Closure(Arc::new(move |arguments, cx| {
            let result = handler(arguments, cx);
            Box::pin(async move { result.await.map(returned) })
        })));
        Ok(Self(vec![Tool {
            operation: Operation {
                spec,
                handlers,
                index: 0,
            },
        }]))
    }
}

/// The checks run on static tables, so a definition is made static, once.
fn spec_of(definition: &Value) -> Result<&'static ToolSpec, String> {
    static KNOWN: Mutex<BTreeMap<&str, &ToolSpec>> = Mutex::new(BTreeMap::new());
    let text = definition.to_string();
    if let Some(spec) = lock(&KNOWN).get(&*text) {
        return Ok(spec);
    }
    let name = definition["name"].as_str().filter(|name| !name.is_empty());
    let name = name.ok_or("a tool's definition needs a `name`")?;
    let output = definition.get("outputSchema");
    for schema in [&definition["inputSchema"]].into_iter().chain(output) {
        if schema["type"] != "object" {
            return Err(format!(
                "the schemas of {name} need `type: object` at their roots"
            ));
        }
        jsonschema::options()
            .offline()
            .build(schema)
            .map_err(|error| format!("a schema of {name} is invalid: {error}"))?;
    }
    let mut spec = ToolSpec::new(
        name.to_owned().leak(),
        checks(&definition["inputSchema"]),
        text.leak(),
    );
    spec.output = output.map(checks);
    spec.read_only = definition["annotations"]["readOnlyHint"] == true;
    let spec = &*Box::leak(Box::new(spec));
    lock(&KNOWN).insert(spec.definition, spec);
    Ok(spec)
}

fn checks(schema: &Value) -> &'static Schema {
    let whole = Box::leak(Box::new(FullSchema::new(schema.to_string().leak())));
    let mut rules = outline(schema);
    rules.push(Rule::Full(whole, "#"));
    Box::leak(Box::new(Schema(rules.leak())))
}

/// The types and required keys of a schema, which is what repair and the fault messages work from.
fn outline(schema: &Value) -> Vec<Rule> {
    let leaked = |schema| -> Rules { outline(schema).leak() };
    // Under draft-07, a reference voids its siblings.
    if schema.get("$ref").is_some() {
        return Vec::new();
    }
    let kinds = [
        ("null", NULL),
        ("boolean", BOOLEAN),
        ("integer", INTEGER),
        ("number", NUMBER),
        ("string", STRING),
        ("array", ARRAY),
        ("object", OBJECT),
    ];
    let declared = kinds.iter().find(|kind| schema["type"] == kind.0);
    let mut rules: Vec<_> = declared.map(|kind| Rule::Is(kind.1)).into_iter().collect();
    if let Some(properties) = schema["properties"].as_object() {
        let is_required = |name: &str| {
            schema["required"]
                .as_array()
                .is_some_and(|names| names.iter().any(|known| known == name))
        };
        let members = properties.iter().map(|(name, property)| {
            let member = if is_required(name) {
                Member::Required
            } else {
                Member::Optional
            };
            member(name.clone().leak(), leaked(property))
        });
        rules.push(Rule::Members(members.collect::<Vec<_>>().leak(), &[], &[]));
    }
    if schema["items"].is_object() && schema.get("prefixItems").is_none() {
        rules.push(Rule::Items(&[], leaked(&schema["items"])));
    }
    rules
}
