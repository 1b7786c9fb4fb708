//! What the manifest says of a tool, as generated code writes it.

use std::time::Duration;

use super::binding::Bindings;
use super::service::Service;
use super::settings::Settings;
use super::text::{self, Part};
use crate::Provider;
use crate::json::Node;
use crate::schema::{Level, Schema};
use crate::support::rate::Rate;

/// An optional part of the runtime. Only the layers above know its type.
pub type Linked = &'static (dyn std::any::Any + Send + Sync);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Tool,
    Resource,
    Prompt,
    /// Lists the resources of the template that has the same name.
    Lister,
    /// Suggests values for this argument of the resource or prompt that has the same name.
    Completer(&'static str),
    /// One of the catalogue's own tools. Filters and hooks see only the real tools behind it.
    Catalog,
}

/// Whether a tool runs as a task.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskSupport {
    Never,
    /// The tool runs as a task if the client has the tasks extension.
    Optional,
    /// The tool runs only as a task, so a client without the extension is refused.
    Required,
}

/// What only a resource or a prompt has.
#[derive(Clone, Copy)]
pub struct About {
    pub(crate) uri: &'static str,
    pub(crate) description: Option<&'static str>,
    pub(crate) mime_type: Option<&'static str>,
    pub(crate) meta: Option<&'static str>,
    pub(crate) is_embedded: bool,
    /// The variables of its URI that are no part of a path, and so may hold `/` or be `..`.
    pub(crate) verbatim: &'static [&'static str],
    /// The arguments that complete by themselves, with their values.
    pub(crate) choices: &'static [(&'static str, &'static [&'static str])],
}

impl About {
    pub const NOTHING: Self = Self {
        uri: "",
        description: None,
        mime_type: None,
        meta: None,
        is_embedded: false,
        verbatim: &[],
        choices: &[],
    };

    pub const fn uri(self, uri: &'static str) -> Self {
        Self { uri, ..self }
    }

    pub const fn description(self, description: &'static str) -> Self {
        Self {
            description: Some(description),
            ..self
        }
    }

    pub const fn mime_type(self, mime_type: &'static str) -> Self {
        Self {
            mime_type: Some(mime_type),
            ..self
        }
    }

    pub const fn meta(self, json: &'static str) -> Self {
        Self {
            meta: Some(json),
            ..self
        }
    }

    pub const fn verbatim(self, verbatim: &'static [&'static str]) -> Self {
        Self { verbatim, ..self }
    }

    pub const fn embedded(self) -> Self {
        Self {
            is_embedded: true,
            ..self
        }
    }

    pub const fn choices(
        self,
        choices: &'static [(&'static str, &'static [&'static str])],
    ) -> Self {
        Self { choices, ..self }
    }
}

static ANYTHING: Schema = Schema(&[]);

/// What the manifest says of a tool, a resource or a prompt.
pub struct ToolSpec {
    pub(crate) kind: Kind,
    pub(crate) uri: &'static [Part],
    pub(crate) about: &'static About,
    pub(crate) task: TaskSupport,
    /// The part of the runtime that its server has to link.
    pub(crate) needs: Option<Linked>,
    pub(super) ignored: &'static [&'static str],
    #[cfg_attr(not(feature = "testing"), allow(dead_code))]
    pub(crate) examples: &'static [&'static str],
    /// Through a pointer, so that only a server with a `format` in an output links it.
    pub(crate) review_formats: Option<fn(&ToolSpec, Node<'_>)>,
    pub(crate) name: &'static str,
    pub(crate) definition: &'static str,
    pub(crate) input: &'static Schema,
    pub(crate) output: Option<&'static Schema>,
    aliases: &'static [&'static str],
    pub(crate) group: Option<&'static str>,
    /// The place in the manifest, so that groups do not reorder the list.
    pub(crate) position: usize,
    pub(crate) timeout: Option<Duration>,
    pub(crate) rate: Option<Rate>,
    /// The part of the runtime that applies `budget`, `is_paged` and `has_cut_note` to a result.
    pub(crate) fit: Option<Linked>,
    pub(crate) budget: Option<usize>,
    pub(crate) is_paged: bool,
    /// Whether its published output has `truncated`, for the note on a cut.
    pub(crate) has_cut_note: bool,
    /// The words for expected failures, by status or by constraint.
    pub(crate) errors: &'static [(&'static str, &'static [Part])],
    pub(crate) read_only: bool,
    pub(crate) is_pinned: bool,
    pub(super) repair: Level,
    pub(crate) scopes: &'static [&'static str],
    /// A caller needs one of these, if there are any.
    pub(crate) roles: &'static [&'static str],
    /// The fields that `input` lacks, and that the handler gets.
    pub(crate) bindings: Option<&'static Bindings>,
    /// The `settings` of its manifest.
    pub(crate) settings: Option<&'static Settings>,
    /// The keys, at any depth of its arguments, whose values no log may show.
    pub(crate) secrets: &'static [&'static str],
    pub(crate) confirmation: Option<&'static [Part]>,
    /// Whether it has a confirmation, or its manifest has `questions`.
    pub(crate) may_ask: bool,
    /// Its manifest's `database`.
    pub(crate) service: Option<&'static dyn Service>,
    /// Its manifest's `upstream`.
    pub(crate) upstream: Option<Linked>,
    pub(crate) exports: &'static [(Provider, &'static str)],
}

impl ToolSpec {
    pub const fn new(name: &'static str, input: &'static Schema, definition: &'static str) -> Self {
        Self {
            name,
            definition,
            input,
            output: None,
            aliases: &[],
            group: None,
            position: 0,
            timeout: None,
            rate: None,
            fit: None,
            budget: None,
            is_paged: false,
            has_cut_note: false,
            errors: &[],
            read_only: false,
            is_pinned: false,
            repair: Level::Lossless,
            kind: Kind::Tool,
            uri: &[],
            about: &About::NOTHING,
            task: TaskSupport::Never,
            needs: None,
            ignored: &[],
            examples: &[],
            review_formats: None,
            scopes: &[],
            secrets: &[],
            roles: &[],
            bindings: None,
            settings: None,
            confirmation: None,
            may_ask: false,
            service: None,
            upstream: None,
            exports: &[],
        }
    }

    pub const fn output(self, schema: &'static Schema) -> Self {
        Self {
            output: Some(schema),
            ..self
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn group(self, group: &'static str) -> Self {
        Self {
            group: Some(group),
            ..self
        }
    }

    pub const fn position(self, position: usize) -> Self {
        Self { position, ..self }
    }

    pub const fn timeout_ms(self, milliseconds: u64) -> Self {
        Self {
            timeout: Some(Duration::from_millis(milliseconds)),
            ..self
        }
    }

    pub const fn rate(self, calls: u32, seconds: u64) -> Self {
        let period = Duration::from_secs(seconds);
        Self {
            rate: Some(Rate { calls, period }),
            ..self
        }
    }

    pub const fn budget(self, characters: usize, has_cut_note: bool, fit: Linked) -> Self {
        Self {
            budget: Some(characters),
            has_cut_note,
            fit: Some(fit),
            ..self
        }
    }

    pub const fn paged(self, fit: Linked) -> Self {
        Self {
            is_paged: true,
            fit: Some(fit),
            ..self
        }
    }

    pub const fn errors(self, errors: &'static [(&'static str, &'static [Part])]) -> Self {
        Self { errors, ..self }
    }

    pub const fn read_only(self) -> Self {
        Self {
            read_only: true,
            ..self
        }
    }

    pub const fn pinned(self) -> Self {
        Self {
            is_pinned: true,
            ..self
        }
    }

    pub(crate) const fn of_catalog(self) -> Self {
        Self {
            kind: Kind::Catalog,
            ..self
        }
    }

    pub const fn no_repair(self) -> Self {
        Self {
            repair: Level::Aliases,
            ..self
        }
    }

    pub const fn loose(self) -> Self {
        Self {
            repair: Level::Loose,
            ..self
        }
    }

    pub const fn ignoring(self, ignored: &'static [&'static str]) -> Self {
        Self { ignored, ..self }
    }

    pub const fn examples(self, examples: &'static [&'static str]) -> Self {
        Self { examples, ..self }
    }

    pub const fn with_formats(self) -> Self {
        Self {
            review_formats: Some(Self::warn_of_false_format),
            ..self
        }
    }

    pub const fn scopes(self, scopes: &'static [&'static str]) -> Self {
        Self { scopes, ..self }
    }

    pub const fn roles(self, roles: &'static [&'static str]) -> Self {
        Self { roles, ..self }
    }

    pub const fn bindings(self, bindings: &'static Bindings) -> Self {
        Self {
            bindings: Some(bindings),
            ..self
        }
    }

    pub const fn settings(self, settings: &'static Settings) -> Self {
        Self {
            settings: Some(settings),
            ..self
        }
    }

    pub const fn secrets(self, secrets: &'static [&'static str]) -> Self {
        Self { secrets, ..self }
    }

    pub const fn confirm(self, question: &'static [Part]) -> Self {
        Self {
            confirmation: Some(question),
            may_ask: true,
            ..self
        }
    }

    pub const fn may_ask(self) -> Self {
        Self {
            may_ask: true,
            ..self
        }
    }

    pub const fn service(self, service: &'static dyn Service) -> Self {
        Self {
            service: Some(service),
            ..self
        }
    }

    pub const fn upstream(self, api: Linked) -> Self {
        Self {
            upstream: Some(api),
            ..self
        }
    }

    pub const fn exports(self, exports: &'static [(Provider, &'static str)]) -> Self {
        Self { exports, ..self }
    }

    pub const fn task(self, is_required: bool, tasks: Linked) -> Self {
        Self {
            task: if is_required {
                TaskSupport::Required
            } else {
                TaskSupport::Optional
            },
            needs: Some(tasks),
            ..self
        }
    }

    pub const fn resource(self, uri: &'static [Part], about: &'static About) -> Self {
        Self {
            kind: Kind::Resource,
            uri,
            about,
            read_only: true,
            ..self
        }
    }

    /// Makes this the spec of a prompt. Repair is loose, since a prompt's arguments arrive as text, blank if left out.
    pub const fn prompt(self, about: &'static About) -> Self {
        Self {
            kind: Kind::Prompt,
            about,
            read_only: true,
            repair: Level::Loose,
            ..self
        }
    }

    pub const fn lister(of: &Self) -> Self {
        Self::helper(of, Kind::Lister)
    }

    pub const fn completer(of: &Self, argument: &'static str) -> Self {
        Self::helper(of, Kind::Completer(argument))
    }

    const fn helper(of: &Self, kind: Kind) -> Self {
        Self {
            kind,
            about: of.about,
            timeout: of.timeout,
            read_only: true,
            ..Self::new(of.name, &ANYTHING, "")
        }
    }

    pub(crate) fn fixed_uri(&self) -> Option<&'static str> {
        match self.uri {
            [Part::Text(uri)] => Some(uri),
            _ => None,
        }
    }

    /// Each of its `errors`, worded for these arguments.
    #[cfg_attr(not(any(feature = "forward", feature = "service")), allow(dead_code))]
    pub(crate) fn worded_errors(&self, arguments: Node<'_>) -> Vec<(&'static str, String)> {
        let worded = |&(cause, parts): &(_, _)| (cause, text::fill(parts, arguments, text::plain));
        self.errors.iter().map(worded).collect()
    }

    /// Its name, and its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
