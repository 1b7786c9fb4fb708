//! The settings, and the bound fields of each input, as static tables.

use proc_macro2::TokenStream;
use quote::quote;

use super::Names;
use super::rules::Rules;
use super::text::{json, literal};
use crate::kinds::Kinds;
use crate::model::{Model, Operation, Settings, Source};
use crate::names::pascal;
use crate::node::Node;

pub fn accessor(names: &Names<'_>, settings: &Settings) -> TokenStream {
    let (ty, codec) = (names.ty(&settings.ty), names.codec(&settings.ty));
    quote! {
        /// The settings, as the server read them. With no server, as in `main`, they are read from the environment.
        pub fn settings(cx: &::toolc::Context) -> ::toolc::Result<#ty, ::toolc::InvalidValue> {
            rt::settings::<#codec>(&rules::SETTINGS, cx)
        }
    }
}

pub fn settings(model: &Model, rules: &mut Rules<'_>, settings: &Settings) -> TokenStream {
    let each = model.setting_fields().iter().map(|field| {
        let name = &*field.name;
        let schema = rules.named(field.schema, &pascal(&format!("{name} setting")));
        let description = model.annotation(&[field.schema], "description").and_then(Node::as_str);
        let description = literal(description.unwrap_or_default().trim());
        let default = model.default_of(settings.schema, name).map(json).into_iter();
        let required = model.requires_setting(name).then(|| quote!(.required()));
        let secret = model.holds_secret(field.schema).then(|| quote!(.secret()));
        let form = match model[field.schema].kinds - Kinds::NULL {
            Kinds::ARRAY => quote!(.list()),
            Kinds::BOOLEAN => quote!(.flag()),
            _ => quote!(),
        };
        quote!(Setting::new(#name, &#schema, #description) #(.default(#default))* #required #secret #form)
    });
    quote!(pub static SETTINGS: Settings = Settings(&[#(#each),*]);)
}

pub fn source(source: &Source) -> TokenStream {
    match source {
        Source::Subject => quote!(Source::Subject),
        Source::Claim(path) => quote!(Source::Claim(#path)),
        Source::Setting(name) => quote!(Source::Setting(#name)),
    }
}

/// What is added to an operation's spec.
pub fn bindings(
    model: &Model,
    rules: &mut Rules<'_>,
    operation: &Operation,
) -> Option<TokenStream> {
    operation.bindings.first()?;
    let full = rules.named(
        operation.full_input,
        &format!("{}FullInput", operation.type_stem),
    );
    let (fields, parts) = (
        model.fields(operation.full_input),
        model.conjuncts(&[operation.full_input]),
    );
    let each = operation.bindings.iter().filter_map(|binding| {
        let name = &*binding.field;
        let field = fields.iter().find(|field| *field.name == *name)?;
        let schema = rules.named(field.schema, &pascal(&format!("{} {name}", operation.type_stem)));
        let source = source(&binding.source);
        let default = model.default_of(operation.full_input, name).map(json).into_iter();
        let required = model.requires(&parts, name).then(|| quote!(.required()));
        let aliases = Vec::from_iter(model[field.schema].aliases.iter().map(|alias| &**alias));
        let aliases = (!aliases.is_empty()).then(|| quote!(.aliases(&[#(#aliases),*])));
        Some(quote!(Binding::new(#name, #source, &#schema) #(.default(#default))* #required #aliases))
    });
    Some(quote!(.bindings(&Bindings(&#full, &[#(#each),*]))))
}
