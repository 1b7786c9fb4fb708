//! A route, against its tool's input. Each field gets exactly the places that it is sent to.

use std::collections::HashSet;

use crate::diagnostic::Report;
use crate::kinds::Kinds;
use crate::model::{
    CURSOR, Encoding, Model, Parameter, Place, Property, Route, SchemaId, Style,
    is_reserved_header, is_token,
};
use crate::source::Span;

pub(super) fn link(model: &mut Model, report: &mut Report) {
    let first = model.operations.iter().find_map(|tool| tool.route.as_ref());
    if let Some(route) = first.filter(|_| model.server.upstream.is_none()) {
        report
            .error(route.path.span, "`http` needs an `upstream`")
            .help("add `upstream: https://api.example.com` under `server`");
    }
    for index in 0..model.operations.len() {
        let Some(mut route) = model.operations[index].route.take() else {
            continue;
        };
        let input = model.operations[index].full_input;
        let paging = model.operations[index].paging.as_ref();
        let linker = Linker {
            model,
            input,
            fields: model.fields(input),
            is_paged: paging.is_some(),
        };
        if let Some(parameter) = paging.and_then(|paging| paging.parameter.clone()) {
            if parameter.place == Place::Body {
                route.body.get_or_insert_default();
            }
            route.parameters.push(parameter);
        }
        route.sends_defaults = route.sends_defaults.or(model
            .server
            .upstream
            .as_ref()
            .and_then(|upstream| upstream.sends_defaults));
        linker.check_path(&route, report);
        linker.place_the_others(&mut route, report);
        linker.check_parameters(&route, report);
        linker.check_body(&route, report);
        model.operations[index].route = Some(route);
    }
}

struct Linker<'a> {
    model: &'a Model,
    input: SchemaId,
    fields: Vec<&'a Property>,
    is_paged: bool,
}

impl Linker<'_> {
    fn field(&self, name: &str, span: Span, report: &mut Report) -> Option<&Property> {
        let found = self.fields.iter().find(|field| *field.name == *name);
        if found.is_none() {
            let names = self.fields.iter().map(|field| &*field.name);
            report
                .error(span, format!("`{name}` is no field of the input"))
                .help("add it to `input`")
                .suggest(name, names);
        }
        found.copied()
    }

    fn check_path(&self, route: &Route, report: &mut Report) {
        let parts = self.model.conjuncts(&[self.input]);
        for (name, written) in route.path_fields().zip(route.path.fields()) {
            let Some(field) = self.field(name, route.path.span, report) else {
                continue;
            };
            let has_default = name == written && self.model.default_of(self.input, name).is_some();
            let may_be_empty = route
                .parameters
                .iter()
                .any(|each| each.allows_empty && each.source == name);
            if may_be_empty && name == written {
                report
                    .error(route.path.span, format!("`allowEmpty` needs `{{+{name}}}`, since an empty step would change the route"));
            } else if !self.model.requires(&parts, name) && !has_default && !may_be_empty {
                report
                    .error(
                        field.span,
                        format!("`{name}` is in the path, so it cannot be left out"),
                    )
                    .help("make it required");
            }
        }
    }

    fn place_the_others(&self, route: &mut Route, report: &mut Report) {
        let mut placed: HashSet<_> = route
            .path_fields()
            .chain(route.all_parameters().flat_map(Parameter::fields))
            .chain(self.is_paged.then_some(CURSOR))
            .map(str::to_owned)
            .collect();
        let others: Vec<_> = self
            .fields
            .iter()
            .filter(|field| placed.insert(field.name.to_string()))
            .collect();
        let is_open = self.model.conjuncts(&[self.input]).into_iter().any(|part| {
            let part = &self.model[part];
            !part.pattern_properties.is_empty()
                || part
                    .additional
                    .is_some_and(|rest| self.model[rest].kinds != Kinds::NONE)
        });
        if !Route::prefers_query(&route.method) && (is_open || !others.is_empty()) {
            route.body.get_or_insert_default();
        }
        let start = |name: &str, span| match &route.body {
            Some(body) => body.member(name, span),
            None => Parameter::new(Place::Query, name, span),
        };
        if route.body.as_ref().is_some_and(|body| body.whole.is_some()) {
            for paging in route
                .parameters
                .iter()
                .filter(|each| self.is_paged && each.place == Place::Body)
            {
                report.error(paging.span, "`page` cannot add to a body that is one field");
            }
            for field in others {
                report
                    .error(
                        field.span,
                        format!(
                            "`{}` is sent nowhere, since one field is the whole body",
                            field.name
                        ),
                    )
                    .help("name it under `query`, `headers` or `cookies`");
            }
            return;
        }
        let added: Vec<_> = others
            .iter()
            .map(|field| start(&field.name, field.span))
            .collect();
        route.rest = is_open.then(|| start("", route.path.span));
        route.parameters.extend(added);
    }

    fn check_parameters(&self, route: &Route, report: &mut Report) {
        let upstream = self.model.server.upstream.iter();
        let mut seen = HashSet::new();
        for parameter in &route.parameters {
            let Parameter {
                name, span, place, ..
            } = parameter;
            for field in parameter.fields() {
                let kinds = self
                    .field(field, *span, report)
                    .map(|field| self.model[field.schema].kinds - Kinds::NULL);
                if parameter.style == Style::Base64
                    && kinds.is_some_and(|kinds| kinds != Kinds::STRING)
                {
                    report.error(
                        *span,
                        format!("`style: base64` takes text, and `{field}` is not only that"),
                    );
                }
            }
            let is_header = *place == Place::Header;
            let is_the_hosts = !parameter.is_fixed
                && route.has_credentials
                && upstream.clone().any(|upstream| match place {
                    Place::Header => upstream
                        .headers
                        .iter()
                        .any(|(own, _)| own.eq_ignore_ascii_case(name)),
                    Place::Query => upstream.query.iter().any(|(own, _)| own == name),
                    _ => false,
                });
            let problem = if !seen.insert((
                *place,
                if is_header {
                    name.to_lowercase()
                } else {
                    name.clone()
                },
            )) {
                let advice = if self.is_paged {
                    "; the parameter that `page` sets is no field of the input"
                } else {
                    ""
                };
                format!("the {} has `{name}` twice{advice}", place.noun())
            } else if is_header && !is_token(name) {
                format!("`{name}` cannot name a header")
            } else if is_header && is_reserved_header(name) {
                format!(
                    "a tool cannot set the header `{name}`; see `upstream`, `cookies` and the `type` of `body`"
                )
            } else if is_the_hosts {
                format!("`upstream` sets `{name}`, so no argument can")
            } else if *place == Place::Path
                && route.path_fields().all(|field| field != parameter.source)
            {
                format!("`{{{}}}` is not in the path", parameter.source)
            } else {
                continue;
            };
            report.error(*span, problem);
        }
    }

    fn check_body(&self, route: &Route, report: &mut Report) {
        let Some(body) = &route.body else { return };
        let encoding = Encoding::of(&body.media_type);
        let files = route
            .parameters
            .iter()
            .filter(|each| each.style == Style::File || each.filename.is_some());
        for file in
            files.filter(|file| encoding != Encoding::Multipart || file.style != Style::File)
        {
            report.error(
                file.span,
                "a file needs `style: file`, in a body of `type: multipart`",
            );
        }
        let (needed, what) = match encoding {
            Encoding::Json => (Kinds::ALL, "anything"),
            Encoding::Form | Encoding::Multipart => (Kinds::OBJECT, "an object"),
            Encoding::Text | Encoding::Binary => (Kinds::STRING, "a string"),
        };
        match &body.whole {
            Some(whole) => {
                let field = self.field(&whole.source, whole.span, report);
                if field.is_some_and(|field| !needed.contains(self.model[field.schema].kinds)) {
                    report.error(
                        whole.span,
                        format!("a body of {} is made from {what}", body.media_type),
                    );
                }
            }
            None if needed == Kinds::STRING => {
                report
                    .error(
                        route.path.span,
                        format!("a body of {} is one field", body.media_type),
                    )
                    .help("name it with `field` under `body`");
            }
            None => {}
        }
    }
}
