//! Holds a call's arguments, and the formats in its result, to the tool's schemas.

use std::fmt;

use super::binding::Bindings;
use super::spec::ToolSpec;
use crate::codec::Decoded;
use crate::json::{Document, Node, Object};
use crate::schema::Repair;
use crate::support::log;
use crate::{Limits, Outcome};

impl ToolSpec {
    /// Checks and decodes arguments, or gives the refusal.
    pub(crate) fn admit<T>(
        &self,
        arguments: Node<'_>,
        limits: &Limits,
        decode: impl FnOnce(Node<'_>) -> Decoded<T>,
    ) -> Result<T, Outcome> {
        let repair = Repair {
            max_depth: limits.nesting,
            level: self.repair,
        };
        let (text, document);
        let mut arguments = arguments;
        if self.ignored.iter().any(|key| arguments.get(key).is_some()) {
            text = self.without_ignored(arguments);
            document = self.parse(&text, limits)?.in_place_of(arguments);
            arguments = document.root();
        }
        self.input
            .admit(arguments, Some(repair), decode)
            .map_err(|faults| Outcome::invalid_arguments(self.name, &faults))
    }

    /// Arguments as JSON text after their checks and any repair, or the refusal.
    pub(crate) fn repaired(&self, arguments: &str, limits: &Limits) -> Result<String, Outcome> {
        self.admit(self.parse(arguments, limits)?.root(), limits, |value| {
            Ok(value.raw().to_owned())
        })
    }

    /// As [`Self::admit`], and `decode` also gets the `values` of the bound fields.
    pub(crate) fn admit_with<T>(
        &self,
        arguments: Node<'_>,
        bindings: &Bindings,
        values: &str,
        limits: &Limits,
        decode: &dyn Fn(Node<'_>) -> Decoded<T>,
    ) -> Result<T, Outcome> {
        let refusal = |faults: String| Outcome::invalid_arguments(self.name, &faults);
        let joined = self
            .admit(arguments, limits, |sent| Ok(bindings.join(sent, values)))?
            .map_err(refusal)?;
        let document = Document::parse(&joined, crate::json::DEEPEST)
            .map_err(|error| refusal(format!("\n- {error}")))?;
        let document = document.in_place_of(arguments);
        bindings
            .0
            .admit(document.root(), None, decode)
            .map_err(refusal)
    }

    #[cold]
    fn without_ignored(&self, arguments: Node<'_>) -> String {
        let kept = arguments
            .members()
            .filter(|(key, _)| !self.ignored.iter().any(|ignored| key.says(ignored)));
        Object::text(|object| kept.for_each(|(key, value)| object.named(&key.text(), value.raw())))
    }

    pub(super) fn warn_of_false_format(&self, output: Node<'_>) {
        if let Some((path, format)) = self.output.and_then(|schema| schema.false_claim(output)) {
            // Array indexes are left out of the path, or each item would give a warning of its own.
            let is_position = |step: &&str| step.bytes().all(|byte| byte.is_ascii_digit());
            let steps = path
                .split_inclusive('[')
                .map(|part| match part.split_once(']') {
                    Some((index, _)) if is_position(&index) => &part[index.len()..],
                    _ => part,
                });
            let path: String = steps.collect();
            log::warning_once(format_args!(
                "in a result of {}, {path} is not a {format}, as its `format` says; some clients refuse that",
                self.name
            ));
        }
    }

    /// Parses arguments that did not come inside a message. Blank text and null mean none.
    pub(crate) fn parse<'a>(
        &self,
        arguments: &'a str,
        limits: &Limits,
    ) -> Result<Document<'a>, Outcome> {
        let refusal = |fault: &dyn fmt::Display| {
            Outcome::invalid_arguments(self.name, &format!("\n- {fault}"))
        };
        if arguments.len() > limits.message_size {
            return Err(refusal(&limits.too_large()));
        }
        let arguments = if matches!(arguments.trim_ascii(), "" | "null") {
            "{}"
        } else {
            arguments
        };
        let document =
            Document::parse(arguments, limits.nesting).map_err(|error| refusal(&error))?;
        Ok(document.within(limits.message_size))
    }
}
