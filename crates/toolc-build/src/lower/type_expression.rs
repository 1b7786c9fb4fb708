//! Type expressions, such as `list[Order | str]?`.

use super::generic::Argument;
use super::{Lowerer, TYPES, schema};
use crate::limits;
use crate::model::{BuiltIn, format_pattern};
use crate::node::Node;
use crate::source::Span;

const BUILT_IN: &[&str] = &[
    "str", "int", "float", "bool", "list", "dict", "any", "string", "integer", "number", "boolean",
    "array", "object",
];

pub fn is_reserved(name: &str) -> bool {
    BUILT_IN.contains(&name) || matches!(name, "Optional" | "None" | "null")
}

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A schema, and whether the field may be left out.
pub struct Parsed {
    pub schema: Node,
    pub is_optional: bool,
}

/// What is wrong, and how to mend it.
type Problem = (String, &'static str);

impl Lowerer<'_> {
    pub(super) fn type_expression(&mut self, text: &str, span: Span) -> Parsed {
        let mut parser = Parser {
            rest: text,
            span,
            lowerer: self,
        };
        let parsed = parser.union(0).and_then(|mut parsed| {
            parsed.is_optional |= parser.eat('?');
            match parser.rest.trim() {
                "" => Ok(parsed),
                "[]" => Err(("unexpected `[]` in this type".to_owned(), "write `list[T]`")),
                rest if rest.starts_with('|') => Err((
                    "`?` covers the whole type".to_owned(),
                    "move it to the end, as in `A | B?`",
                )),
                rest => Err((
                    format!("unexpected `{rest}` in this type"),
                    "a description goes under `description`, beside `type`",
                )),
            }
        });
        parsed.unwrap_or_else(|(problem, help)| {
            self.report.error(span, problem).help(help);
            Parsed {
                schema: schema(span, []),
                is_optional: false,
            }
        })
    }
}

struct Parser<'a, 'b> {
    rest: &'a str,
    span: Span,
    lowerer: &'a mut Lowerer<'b>,
}

impl Parser<'_, '_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(symbol)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn close(&mut self) -> Result<(), Problem> {
        if self.eat(']') {
            Ok(())
        } else {
            Err((
                "expected `]` in this type".to_owned(),
                "write `list[T]` or `dict[str, T]`",
            ))
        }
    }

    fn union(&mut self, depth: usize) -> Result<Parsed, Problem> {
        if depth > limits::NESTING {
            return Err((
                format!(
                    "this type is past the nesting limit of {} levels",
                    limits::NESTING
                ),
                "simplify it",
            ));
        }
        let mut branches = Vec::new();
        let mut is_optional = false;
        loop {
            let text = self.rest.trim_start();
            let (name, rest) =
                text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()));
            self.rest = rest;
            match name {
                "" => {
                    return Err((
                        "expected a type's name".to_owned(),
                        "write one such as `str`, `list[int]` or `A | B`; values go under `enum`",
                    ));
                }
                "None" => is_optional = true,
                "Optional" if self.eat('[') => {
                    branches.push(self.union(depth + 1)?.schema);
                    is_optional = true;
                    self.close()?;
                }
                _ => branches.push(self.named(name, depth)?),
            }
            if !self.eat('|') {
                break;
            }
        }
        let schema = match branches.len() {
            0 => {
                return Err((
                    "`None` is not a type by itself".to_owned(),
                    "write `T | None`, or `null` for the JSON value",
                ));
            }
            1 => branches.remove(0),
            _ => schema(self.span, [("anyOf", Node::list(branches))]),
        };
        Ok(Parsed {
            schema,
            is_optional,
        })
    }

    fn argument(&mut self, depth: usize) -> Result<Node, Problem> {
        let parsed = self.union(depth + 1)?;
        if parsed.is_optional || self.eat('?') {
            return Err((
                "only a field can be optional".to_owned(),
                "to allow null here, write `T | null`",
            ));
        }
        Ok(parsed.schema)
    }

    fn instance(&mut self, name: &str, depth: usize) -> Result<Node, Problem> {
        let mut arguments = Vec::new();
        loop {
            let start = self.rest;
            let schema = self.argument(depth)?;
            let text = self.lowerer.spell(&start[..start.len() - self.rest.len()]);
            arguments.push(Argument { schema, text });
            if !self.eat(',') {
                break;
            }
        }
        self.close()?;
        Ok(self.lowerer.instance(name, arguments, self.span))
    }

    fn named(&mut self, name: &str, depth: usize) -> Result<Node, Problem> {
        let span = self.span;
        let simple = |kind: &str| schema(span, [("type", kind.into())]);
        Ok(match name {
            "str" | "string" => simple("string"),
            "int" | "integer" => simple("integer"),
            "float" | "number" => simple("number"),
            "bool" | "boolean" => simple("boolean"),
            "null" => simple("null"),
            "any" => schema(span, []),
            "list" | "array" if self.eat('[') => {
                let items = self.argument(depth)?;
                self.close()?;
                simple("array").with("items", items)
            }
            "list" | "array" => simple("array").with("items", schema(span, [])),
            "dict" | "object" if self.eat('[') => {
                if self.argument(depth)? != simple("string") || !self.eat(',') {
                    return Err((
                        "the keys of a dict are always `str`".to_owned(),
                        "write `dict[str, T]`",
                    ));
                }
                let values = self.argument(depth)?;
                self.close()?;
                simple("object").with("additionalProperties", values)
            }
            "dict" | "object" => simple("object"),
            "Union" | "Literal" if self.eat('[') => {
                return Err((
                    format!("there is no `{name}[…]`"),
                    "write `A | B` for a union, and `enum: [a, b]` for values",
                ));
            }
            _ if self.rest.starts_with(':') && !self.rest.starts_with("::") => {
                return Err((
                    format!("`{name}:` is read as a type, and not as a key"),
                    "put a space after the `:`",
                ));
            }
            _ if let Some(argument) = self.lowerer.bound(name) => argument.schema.clone(),
            _ if self.lowerer.generics.contains_key(name) && self.eat('[') => {
                self.instance(name, depth)?
            }
            // A user's own type named `email` wins over the built-in type.
            "email" if !self.lowerer.names.contains_key(name) => {
                let pattern = format_pattern(name).unwrap_or_default();
                schema(
                    span,
                    [
                        ("type", "string".into()),
                        ("format", name.into()),
                        ("pattern", pattern.as_str().into()),
                    ],
                )
            }
            _ if let Some(form) = BuiltIn::named(name)
                && !self.lowerer.names.contains_key(name) =>
            {
                schema(
                    span,
                    [
                        ("type", "string".into()),
                        ("format", form.format().into()),
                        (super::BUILT_IN, name.into()),
                    ],
                )
            }
            _ if self
                .lowerer
                .lookup(
                    name,
                    span,
                    &[BUILT_IN, &BuiltIn::ALL.map(BuiltIn::name), &["email"]].concat(),
                )
                .is_none() =>
            {
                // The unknown name is the one error worth reporting.
                self.rest = if depth == 0 { "" } else { self.rest };
                schema(span, [])
            }
            _ => schema(span, [("$ref", format!("{TYPES}{name}").as_str().into())]),
        })
    }
}
