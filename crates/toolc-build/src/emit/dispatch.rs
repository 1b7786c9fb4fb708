//! The private functions that take a checked call to its handler.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::handlers::types;
use super::specs::parts;
use super::text::literal;
use super::{Names, ident};
use crate::model::{Kind, Method, Role, Served, Trait};

/// One small function a handler: a single `match` would be slow to compile and need a huge stack frame.
pub fn dispatchers<'a>(names: &'a Names<'_>, kind: Kind) -> impl Iterator<Item = TokenStream> + 'a {
    let traits = names
        .model
        .traits
        .iter()
        .filter(move |item| item.kind == kind);
    traits.flat_map(|item| {
        names
            .model
            .entry_points(item)
            .map(|method| dispatcher(names, item, method))
    })
}

fn dispatcher(names: &Names<'_>, item: &Trait, method: Method<'_>) -> TokenStream {
    let operation = method.operation;
    let name = ident(method.name);
    let served = match (method.role, &operation.served) {
        (Role::Main, Served::Text(text)) => {
            let text = literal(text);
            quote!(call.embedded_text(#text))
        }
        (Role::Main, Served::Bytes(bytes)) => {
            let bytes = Literal::byte_string(bytes);
            quote!(call.embedded_bytes(#bytes))
        }
        (Role::Main, Served::Prompt(text)) => {
            let parts = parts(
                names.model,
                text,
                operation.full_input,
                &quote!(rt::rules::),
            );
            quote!(call.filled_in(#parts))
        }
        _ => {
            let handlers = ident(&item.name);
            let [arguments, reply] = codecs(names, method);
            let started = if operation.blocking {
                quote!(call.start_blocking::<#arguments, _>(#handlers::#name, rt::#reply))
            } else {
                let boxer = boxer_name(method);
                quote!(rt::start!(call, #arguments, #handlers::#name, boxers::#boxer, rt::#reply))
            };
            return quote! {
                pub fn #name(call: rt::Invocation<'_, impl #handlers>) -> rt::Started {
                    #started
                }
            };
        }
    };
    quote!(pub fn #name<H>(call: rt::Invocation<'_, H>) -> rt::Started { #served })
}

/// The only glue that knows a handler's future. In a module apart, it is all that an edit dirties.
pub fn boxers<'a>(names: &'a Names<'_>) -> impl Iterator<Item = TokenStream> + 'a {
    names.model.handler_traits().flat_map(move |item| {
        let methods = names.model.methods(item);
        methods.filter(|method| !method.operation.blocking).map(move |method| {
            let (handlers, name, boxer) = (ident(&item.name), ident(method.name), boxer_name(method));
            let [arguments, result] = types(names, method);
            let boxed = names.prelude("boxed", "Box");
            quote! {
                pub fn #boxer<'a>(handlers: &'a impl #handlers, args: #arguments, cx: &'a ::toolc::Context) -> rt::Boxed<'a, #result> {
                    #boxed::new(#handlers::#name(handlers, args, cx))
                }
            }
        })
    })
}

fn boxer_name(method: Method<'_>) -> Ident {
    ident(&format!("{}_{}", method.operation.kind.noun(), method.name))
}

/// What decodes a method's arguments, and what encodes its result.
fn codecs(names: &Names<'_>, method: Method<'_>) -> [TokenStream; 2] {
    let operation = method.operation;
    let reply = match (&operation.output, operation.kind) {
        (None, Kind::Tool) => quote!(content),
        (None, Kind::Resource) => quote!(contents),
        (None, Kind::Prompt) => quote!(messages),
        (Some(output), kind) => {
            let codec = names.codec(&output.ty);
            if output.is_wrapped && kind == Kind::Tool {
                quote!(wrapped::<#codec>)
            } else {
                quote!(typed::<#codec>)
            }
        }
    };
    let [arguments, result] = types(names, method);
    match method.role {
        Role::Main => [names.codec(&operation.arguments), reply],
        Role::List => [quote!(rt::Cursor), quote!(page)],
        Role::Complete(_) => [arguments, quote!(typed::<#result>)],
    }
}
