//! Today's cases and one set of definitions, as data that threads can share.

use std::collections::HashMap;

use serde_json::{Map, Value};
use toolc::__private::rules::ToolSpec;
use toolc_build::__private::model::{Api, BuiltIn, Eval, ExpectedCall, Model, Operation};
use toolc_build::__private::{Node, export};

use super::tables;

pub struct Suite {
    pub instructions: Option<String>,
    /// The exported definitions as JSON text, which keeps the order of their keys.
    pub definitions: String,
    /// By name and by alias.
    pub tools: HashMap<String, Tool>,
    pub cases: Vec<Case>,
}

pub struct Tool {
    pub name: String,
    pub spec: &'static ToolSpec,
    pub defaults: Map<String, Value>,
}

pub struct Case {
    pub name: String,
    pub ask: String,
    pub calls: Vec<Expected>,
    pub never: Vec<String>,
}

pub struct Expected {
    pub tool: String,
    pub arguments: Value,
    /// What the model is told.
    pub result: String,
    pub is_optional: bool,
}

impl Suite {
    /// `offered` is `today` itself, or what it is compared with.
    pub fn new(today: &Model, offered: &Model, api: Api) -> anyhow::Result<Self> {
        let (mut tools, mut definitions) = (HashMap::new(), Vec::new());
        for (tool, spec) in offered.tools().iter().zip(tables::specs(offered)?) {
            if tool.is_hidden_from_models() {
                continue;
            }
            definitions.push(export::definition(offered, tool, api).0);
            let default = |name: &str| {
                Some((
                    name.to_owned(),
                    to_value(offered.default_of(tool.input, name)?),
                ))
            };
            for (name, _) in tool.names() {
                let defaults = offered
                    .fields(tool.input)
                    .iter()
                    .filter_map(|field| default(&field.name))
                    .collect();
                tools.insert(
                    name.to_owned(),
                    Tool {
                        name: tool.name.clone(),
                        spec,
                        defaults,
                    },
                );
            }
        }
        let sides = Sides { today, offered };
        Ok(Self {
            instructions: offered.server.instructions.clone(),
            definitions: Node::list(definitions).to_string(),
            tools,
            cases: today.evals.iter().map(|case| sides.case(case)).collect(),
        })
    }
}

fn to_value(node: &Node) -> Value {
    serde_json::from_str(&node.to_string()).unwrap_or_default()
}

/// A tool or a field that was renamed is found on the other side by its aliases.
struct Sides<'a> {
    today: &'a Model,
    offered: &'a Model,
}

impl Sides<'_> {
    fn tool(&self, name: &str) -> Option<&Operation> {
        self.today
            .tool(name)?
            .names()
            .find_map(|(name, _)| self.offered.tool(name))
    }

    fn tool_name(&self, name: &str) -> String {
        self.tool(name).map_or(name, |tool| &tool.name).to_owned()
    }

    fn field_name(&self, tool: &str, key: &str) -> Option<String> {
        let names = |model: &Model, tool: &Operation| {
            let fields = model.fields(tool.input).into_iter();
            Vec::from_iter(fields.map(|field| {
                [
                    std::slice::from_ref(&field.name),
                    &model[field.schema].aliases,
                ]
                .concat()
            }))
        };
        let own = names(self.today, self.today.tool(tool)?)
            .into_iter()
            .find(|names| *names[0] == *key)?;
        let others = names(self.offered, self.tool(tool)?);
        let other = own
            .iter()
            .find_map(|name| others.iter().find(|names| names.contains(name)))?;
        Some(other[0].to_string())
    }

    fn case(&self, case: &Eval) -> Case {
        Case {
            name: case.name.clone(),
            ask: case.ask.clone(),
            calls: case.calls.iter().map(|call| self.call(call)).collect(),
            never: case
                .never
                .iter()
                .map(|(name, _)| self.tool_name(name))
                .collect(),
        }
    }

    fn call(&self, call: &ExpectedCall) -> Expected {
        let tool = self.today.tool(&call.tool);
        // A decimal is compared as a number, also if it is written as text.
        let is_decimal = |key: &str| {
            let fields = tool
                .iter()
                .flat_map(|tool| self.today.fields(tool.input))
                .filter(|field| *field.name == *key);
            let parts = self
                .today
                .conjuncts(&Vec::from_iter(fields.map(|field| field.schema)));
            parts
                .iter()
                .any(|&part| self.today[part].built_in() == Some(BuiltIn::Decimal))
        };
        let arguments = call.arguments.iter().flat_map(Node::entries).map(|entry| {
            let name = self.field_name(&call.tool, &entry.key);
            let number = entry
                .node
                .as_str()
                .filter(|_| is_decimal(&entry.key))
                .and_then(|digits| digits.parse().ok());
            (
                name.unwrap_or_else(|| entry.key.to_string()),
                number.unwrap_or_else(|| to_value(&entry.node)),
            )
        });
        let output = tool.and_then(|tool| tool.output.as_ref());
        let result = match (&call.returns, output) {
            (None, _) => "Done.".to_owned(),
            (Some(value), None) => value
                .as_text()
                .map_or_else(|| value.to_string(), str::to_owned),
            (Some(items), _) if tool.is_some_and(|tool| tool.paging.is_some()) => {
                Node::object([("items", items.clone())]).to_string()
            }
            (Some(value), Some(output)) if output.is_wrapped => {
                Node::object([("result", value.clone())]).to_string()
            }
            (Some(value), _) => value.to_string(),
        };
        Expected {
            tool: self.tool_name(&call.tool),
            arguments: Value::Object(arguments.collect()),
            result,
            is_optional: call.is_optional,
        }
    }
}
