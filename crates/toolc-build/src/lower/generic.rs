//! Generic types. Each use with new arguments becomes a named type, since each has a schema of its own to enforce.

use std::collections::HashSet;

use super::type_expression::is_name_character;
use super::{Lowerer, TYPES, schema};
use crate::limits;
use crate::node::{Entry, Node};
use crate::source::Span;

#[derive(Clone)]
pub(super) struct Generic<'a> {
    entry: &'a Entry,
    parameters: Vec<&'a str>,
    is_used: bool,
}

#[derive(Clone)]
pub(super) struct Argument {
    pub schema: Node,
    /// As written, with no spaces and no parameters.
    pub text: String,
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_generic(&mut self, entry: &'a Entry) {
        let span = entry.key_span;
        let Some((name, parameters)) = entry
            .key
            .strip_suffix(']')
            .and_then(|key| key.split_once('['))
        else {
            return self.check_name(&entry.key, span);
        };
        let name = name.trim();
        let parameters: Vec<_> = parameters.split(',').map(str::trim).collect();
        for name in parameters.iter().chain([&name]) {
            self.check_name(name, span);
        }
        if parameters.iter().collect::<HashSet<_>>().len() < parameters.len() {
            self.report
                .error(span, "two of its parameters have one name");
        }
        let generic = Generic {
            entry,
            parameters,
            is_used: false,
        };
        if self.generics.insert(name, generic).is_some() || self.names.contains_key(name) {
            self.report
                .error(span, format!("a second type is named `{name}`"));
        }
    }

    pub(super) fn bound(&self, name: &str) -> Option<&Argument> {
        let binding = self
            .bindings
            .iter()
            .find(|(parameter, _)| *parameter == name);
        binding.map(|(_, argument)| argument)
    }

    /// The text of an argument, with the parameters in it replaced.
    pub(super) fn spell(&self, written: &str) -> String {
        let mut text = String::new();
        for piece in written.split_inclusive(|c| !is_name_character(c)) {
            let name = piece.trim_end_matches(|c| !is_name_character(c));
            text.extend([
                self.bound(name).map_or(name, |argument| &argument.text),
                piece[name.len()..].trim(),
            ]);
        }
        text
    }

    /// A reference to the generic type `name` with these arguments.
    pub(super) fn instance(&mut self, name: &str, arguments: Vec<Argument>, span: Span) -> Node {
        let Some(generic) = self.generics.get_mut(name) else {
            return schema(span, []);
        };
        generic.is_used = true;
        let Generic {
            entry, parameters, ..
        } = generic.clone();
        let texts: Vec<_> = arguments.iter().map(|argument| &*argument.text).collect();
        let full = format!("{name}[{}]", texts.join(","));
        if arguments.len() != parameters.len() {
            self.report
                .error(span, format!("`{full}` does not fit `{}`", entry.key))
                .help("give one type for each parameter");
            return schema(span, []);
        }
        if !self.names.contains_key(&*full) {
            self.instances += 1;
            if self.instances > limits::INSTANCES
                || full.len() > limits::INSTANCE_NAME
                || self.open.len() > limits::NESTING
            {
                let message = format!(
                    "this is past the limit of {} instances of generic types, of {} characters each",
                    limits::INSTANCES,
                    limits::INSTANCE_NAME
                );
                self.report
                    .error(entry.key_span, message)
                    .help("a generic type can use itself only with the same arguments");
                return schema(span, []);
            }
            let id = self.declare(&full, entry);
            let bindings = parameters.into_iter().zip(arguments).collect();
            if self.open.is_empty() || entry.node.get("extends").is_none() {
                self.bound_type(id, bindings);
            } else {
                self.deferred.push((id, bindings));
            }
        }
        schema(span, [("$ref", format!("{TYPES}{full}").as_str().into())])
    }

    /// Reports the faults of generic types that nothing uses, and keeps no instance of them.
    pub(super) fn check_unused_generics(&mut self) {
        let count = self.documents.len();
        for (name, generic) in self
            .generics
            .clone()
            .into_iter()
            .filter(|(_, generic)| !generic.is_used)
        {
            let span = generic.entry.key_span;
            let any = Argument {
                schema: schema(span, []),
                text: "any".to_owned(),
            };
            self.instance(name, vec![any; generic.parameters.len()], span);
        }
        self.documents.truncate(count);
        self.names.retain(|_, id| id.0 < count);
    }
}
