//! What the manifest says of each tool, resource and prompt, as a static.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::ident;
use super::rules::{Rules, claimed_format};
use super::text::{json, literal};
use crate::model::{Kind, Model, Operation, Piece, Repair, Role, SchemaId, Served, Text};

/// Methods of one kind are distinct, and no other static ends this way.
pub fn spec_static(kind: Kind, method: &str) -> Ident {
    ident(&format!("{method}_{}", kind.noun()).to_uppercase())
}

/// Text that the runtime fills in from the arguments.
pub fn parts(model: &Model, text: &Text, input: SchemaId, path: &TokenStream) -> TokenStream {
    let parts = text.pieces.iter().map(|piece| match piece {
        Piece::Literal(text) => {
            let text = literal(text);
            quote!(#path Part::Text(#text))
        }
        Piece::Field(name)
            if name.starts_with('+')
                && model
                    .fields(input)
                    .iter()
                    .all(|field| *field.name != **name) =>
        {
            let name = &name[1..];
            quote!(#path Part::Segments(#name))
        }
        Piece::Field(names)
            if names.starts_with('?')
                && model
                    .fields(input)
                    .iter()
                    .all(|field| *field.name != **names) =>
        {
            let names = names[1..].split(',');
            quote!(#path Part::Query(&[#(#names),*]))
        }
        Piece::Field(name) => {
            let default = model.default_of(input, name).map(json);
            let default = default.map_or(
                quote!(::core::option::Option::None),
                |json| quote!(::core::option::Option::Some(#json)),
            );
            quote!(#path Part::Field(#name, #default))
        }
    });
    quote!(&[#(#parts),*])
}

/// The static of an operation, and those of its helpers.
pub fn statics(model: &Model, rules: &mut Rules<'_>, index: usize) -> Vec<TokenStream> {
    let operation = &model.operations[index];
    let item = spec_static(operation.kind, &operation.method);
    let name = &operation.name;
    let definition = json(&operation.definition);
    let input = rules.named(operation.input, &format!("{}Input", operation.type_stem));
    let bindings = super::bindings::bindings(model, rules, operation);
    let output = operation.output.iter().map(|output| {
        let schema = if operation.kind == Kind::Tool {
            output.schema
        } else {
            model.bare(output)
        };
        rules.named(schema, &format!("{}Output", operation.type_stem))
    });
    let settings = settings(model, operation, index);

    let own = quote! {
        pub static #item: ToolSpec = ToolSpec::new(#name, &#input, #definition) #(.output(&#output))* #settings #bindings;
    };
    let helpers = operation.helpers.iter().map(|helper| {
        let name = spec_static(operation.kind, &helper.method);
        match &helper.role {
            Role::Complete(field) => {
                quote!(pub static #name: ToolSpec = ToolSpec::completer(&#item, #field);)
            }
            _ => quote!(pub static #name: ToolSpec = ToolSpec::lister(&#item);),
        }
    });
    [own].into_iter().chain(helpers).collect()
}

fn settings(model: &Model, operation: &Operation, index: usize) -> TokenStream {
    let is_tool = operation.kind == Kind::Tool;
    let aliases = operation.aliases.iter().map(|(alias, _)| alias);
    let aliases = (!operation.aliases.is_empty()).then(|| quote!(.aliases(&[#(#aliases),*])));
    let pinned = operation.is_pinned.then(|| quote!(.pinned()));
    let group = operation.group.iter();
    let has_groups = model
        .traits
        .iter()
        .filter(|item| item.kind == Kind::Tool)
        .nth(1)
        .is_some();
    let upstream = model
        .server
        .upstream
        .as_ref()
        .map(|_| quote!(.upstream(&UPSTREAM)));
    let database = model
        .server
        .database
        .as_ref()
        .map(|_| quote!(.service(&DATABASE)));
    let position = (is_tool && (has_groups || upstream.is_some() || database.is_some()))
        .then(|| Literal::usize_unsuffixed(index))
        .into_iter();
    let timeout = operation
        .timeout_ms
        .map(Literal::u64_unsuffixed)
        .into_iter();
    let rate = operation.rate.map(|rate| {
        let (calls, seconds) = (
            Literal::u32_unsuffixed(rate.calls),
            Literal::u64_unsuffixed(rate.seconds),
        );
        quote!(.rate(#calls, #seconds))
    });
    let read_only = (is_tool && operation.is_read_only()).then(|| quote!(.read_only()));
    // The arguments of the other kinds are always text, which only repair can read.
    let repair = match model.server.repair {
        Repair::Off if is_tool => quote!(.no_repair()),
        Repair::Loose if is_tool => quote!(.loose()),
        _ => quote!(),
    };
    let checks = is_tool.then(|| checks(model, operation));
    let scopes = &operation.scopes;
    let scopes = (!scopes.is_empty()).then(|| quote!(.scopes(&[#(#scopes),*])));
    let roles = &operation.roles;
    let roles = (!roles.is_empty()).then(|| quote!(.roles(&[#(#roles),*])));
    let settings = model
        .settings
        .as_ref()
        .map(|_| quote!(.settings(&SETTINGS)));
    let secrets = Vec::from_iter(model.secret_keys(operation.input));
    let secrets = (!secrets.is_empty()).then(|| quote!(.secrets(&[#(#secrets),*])));
    let filled = |text| parts(model, text, operation.full_input, &quote!());
    let confirm = operation.confirm.iter().map(filled);
    let has_cut_note = operation
        .output
        .as_ref()
        .is_some_and(|output| output.has_cut_note);
    let budget = operation.budget.map(Literal::u64_unsuffixed).into_iter();
    let paged = operation.paging.as_ref().map(|_| quote!(.paged(FIT)));
    let errors = (!operation.errors.is_empty()).then(|| {
        let causes = operation.errors.iter().map(|error| &error.0);
        let texts = operation.errors.iter().map(|error| filled(&error.2));
        quote!(.errors(&[#((#causes, #texts)),*]))
    });
    let may_ask = model.server.asks.then(|| quote!(.may_ask()));
    let task = operation
        .task
        .iter()
        .map(|task| *task == crate::model::Task::Required);
    let kind = (!is_tool).then(|| {
        let about = about(model, operation);
        operation.uri.as_ref().map(filled).map_or(
            quote!(.prompt(&#about)),
            |uri| quote!(.resource(#uri, &#about)),
        )
    });
    let exports = model.server.exports.iter().filter(|_| is_tool).map(|&api| {
        let provider = ident(&format!("{api:?}"));
        let definition = json(&crate::export::definition(model, operation, api).0);
        quote!((::toolc::Provider::#provider, #definition))
    });
    let exports: Vec<_> = exports.collect();
    let exports = (!exports.is_empty()).then(|| quote!(.exports(&[#(#exports),*])));
    quote! {
        #exports #aliases #(.group(#group))* #(.position(#position))* #(.timeout_ms(#timeout))* #rate #read_only #pinned #repair #checks
        #scopes #roles #settings #secrets #(.confirm(#confirm))* #may_ask #upstream #(.task(#task, TASKS))* #kind
        #(.budget(#budget, #has_cut_note, FIT))* #paged #errors #database
    }
}

/// What goes with a tool's schemas.
fn checks(model: &Model, tool: &Operation) -> TokenStream {
    let ignored = model.ignored_arguments(tool);
    let ignored = (!ignored.is_empty()).then(|| quote!(.ignoring(&[#(#ignored),*])));
    let examples = tool.examples.iter().map(json);
    let examples = (!tool.examples.is_empty()).then(|| quote!(.examples(&[#(#examples),*])));
    let mut in_output = tool
        .output
        .iter()
        .flat_map(|output| model.reachable(output.schema));
    let formats = in_output
        .any(|id| claimed_format(&model[id]).is_some())
        .then(|| quote!(.with_formats()));
    quote!(#ignored #examples #formats)
}

fn about(model: &Model, operation: &Operation) -> TokenStream {
    let definition = &operation.definition;
    let is_prompt = operation.kind == Kind::Prompt;
    let uri = operation.uri.iter().map(|uri| &uri.written);
    let description = operation
        .description()
        .filter(|_| is_prompt)
        .map(literal)
        .into_iter();
    let mime_type = definition.str("mimeType").into_iter();
    let meta = definition
        .get("_meta")
        .filter(|_| !is_prompt)
        .map(json)
        .into_iter();
    let embedded =
        matches!(operation.served, Served::Text(_) | Served::Bytes(_)).then(|| quote!(.embedded()));
    let listed = model
        .fields(operation.input)
        .into_iter()
        .filter_map(|field| {
            let name = &*field.name;
            let values = model.choices(field.schema);
            (!values.is_empty()).then(|| quote!((#name, &[#(#values),*])))
        });
    let listed: Vec<_> = listed.collect();
    let choices = (!listed.is_empty()).then(|| quote!(.choices(&[#(#listed),*])));
    let verbatim = operation.verbatim.iter().map(|(name, _)| name);
    let verbatim = (!operation.verbatim.is_empty()).then(|| quote!(.verbatim(&[#(#verbatim),*])));
    quote!(About::NOTHING #(.uri(#uri))* #(.description(#description))* #(.mime_type(#mime_type))* #(.meta(#meta))* #embedded #choices #verbatim)
}
