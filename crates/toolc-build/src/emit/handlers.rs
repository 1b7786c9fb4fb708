//! The handler traits, and what connects them to a server.

use proc_macro2::TokenStream;
use quote::quote;

use super::rules::tool_static;
use super::text::docs;
use super::{Names, ident};
use crate::model::{Operation, Trait};

pub fn public_items(names: &Names<'_>) -> Vec<TokenStream> {
    let traits = names.model.traits.iter();
    let sets = traits.clone().map(|item| tool_set(names, item));
    traits
        .map(|item| handler_trait(names, item))
        .chain([server(names)])
        .chain(sets)
        .chain([tool_names(names)])
        .chain(tool_call(names))
        .collect()
}

fn result(names: &Names<'_>, tool: &Operation) -> TokenStream {
    tool.output
        .as_ref()
        .map_or(quote!(::toolc::Content), |output| names.ty(&output.ty))
}

/// A handler as its author writes it, with the given body.
///
/// # Errors
///
/// If `body` is not Rust.
pub fn signature(names: &Names<'_>, tool: &Operation, body: &str) -> syn::Result<String> {
    let method = ident(&tool.method);
    let arguments = names.ty(&tool.arguments);
    let result = result(names, tool);
    let (asyncness, body): (_, TokenStream) =
        ((!tool.blocking).then(|| quote!(async)), body.parse()?);
    let item = quote!(#asyncness fn #method(&self, _args: #arguments, _cx: &toolc::Context) -> toolc::Result<#result> { #body });
    // Outside the generated module, nothing can shadow these crates.
    Ok(prettyplease::unparse(&syn::parse2(item)?)
        .replace("<::", "<")
        .replace(" ::", " "))
}

fn handler_trait(names: &Names<'_>, item: &Trait) -> TokenStream {
    let send = names.prelude("marker", "Send");
    let sync = names.prelude("marker", "Sync");
    let future = quote!(::std::future::Future);
    let methods = item.operations.iter().map(|&index| {
        let tool = &names.model.operations[index];
        let about = docs(tool.description());
        let method = ident(&tool.method);
        let arguments = names.ty(&tool.arguments);
        let result = result(names, tool);
        let returned = if tool.blocking {
            quote!(::toolc::Result<#result>)
        } else {
            quote!(impl #future<Output = ::toolc::Result<#result>> + #send)
        };
        quote!(#about fn #method(&self, args: #arguments, cx: &::toolc::Context) -> #returned;)
    });
    let name = ident(&item.name);
    quote! {
        /// The handlers. Write `async fn` for those that return a future.
        pub trait #name: #send + #sync + 'static { #(#methods)* }
    }
}

fn server(names: &Names<'_>) -> TokenStream {
    let model = names.model;
    let server = &names.model.server;
    let traits = model.traits.iter().map(|item| ident(&item.name));
    let functions = model.traits.iter().map(|item| ident(&item.function));
    let name = &server.name;
    let version = &server.version;
    let title = server.title.iter();
    let instructions = server.instructions.iter();
    quote! {
        /// The server, with one value that handles every tool.
        pub fn server(handlers: impl #(#traits)+*) -> ::toolc::Server {
            let handlers = ::std::sync::Arc::new(handlers);
            rt::ServerSpec(#name, #version).with(&[#(#functions(::std::sync::Arc::clone(&handlers))),*]) #(.title(#title))* #(.instructions(#instructions))*
        }
    }
}

fn tool_set(names: &Names<'_>, item: &Trait) -> TokenStream {
    let function = ident(&item.function);
    let name = ident(&item.name);
    let entries = item.operations.iter().map(|&index| {
        let method = &names.model.operations[index].method;
        let spec = tool_static(method);
        let start = ident(method);
        quote!((&rules::#spec, dispatch::#start))
    });
    let about = format!(" The tools of [`{name}`], for a server that combines several sets.");
    quote! {
        #[doc = #about]
        pub fn #function(handlers: ::std::sync::Arc<impl #name>) -> ::toolc::ToolSet {
            rt::tool_set(handlers, &[#(#entries),*])
        }
    }
}

fn tool_names(names: &Names<'_>) -> TokenStream {
    let constants = names.model.operations.iter().map(|tool| {
        let constant = ident(&tool.method.to_uppercase());
        let name = &tool.name;
        quote!(pub const #constant: &str = #name;)
    });
    quote! {
        /// The tools' names, so that a misspelt one does not compile.
        pub mod names { #(#constants)* }
    }
}

fn tool_call(names: &Names<'_>) -> [TokenStream; 2] {
    let tools = &names.model.operations;
    let variants = tools.iter().map(|tool| {
        let variant = ident(&tool.type_stem);
        let arguments = names.ty(&tool.arguments);
        quote!(#variant(#arguments))
    });
    let arms = tools.iter().map(|tool| {
        let spellings = tool.names().map(|(name, _)| name);
        let spec = tool_static(&tool.method);
let variant = ident(&tool.type_stem);
let codec = names.codec(&tool.arguments);
        quote!(#(#spellings)|* => rt::parse_call::<#codec, _>(&rules::#spec, arguments, Self::#variant))
    });
    let listed = tools.iter().map(|tool| &tool.name);
    let body = if tools.is_empty() {
        quote!(let _ = arguments; Err(rt::unknown_call(name)))
    } else {
        quote!(match name { #(#arms,)* _ => Err(rt::unknown_call(name)) })
    };
    [
        quote! {
            /// A call of any tool, with its typed arguments.
            #[derive(Debug, Clone, PartialEq)]
            pub enum ToolCall { #(#variants,)* }
        },
        quote! {
            impl ::toolc::FromCall for ToolCall {
                const NAMES: &[&str] = &[#(#listed),*];
                #[inline]
                fn from_call(name: &str, arguments: &str) -> ::toolc::Result<Self, ::toolc::InvalidValue> { #body }
            }
        },
    ]
}

/// One small function a tool: a single `match` would be slow to compile and need a huge stack frame.
pub fn dispatchers<'a>(names: &'a Names<'_>) -> impl Iterator<Item = TokenStream> + 'a {
    let model = names.model;
    let tools = model.traits.iter().flat_map(move |item| {
        item.operations
            .iter()
            .map(move |&index| (ident(&item.name), &model.operations[index]))
    });
    tools.map(move |(handlers, tool)| {
        let method = ident(&tool.method);
        let arguments = names.codec(&tool.arguments);
        let reply = match &tool.output {
            None => quote!(content),
            Some(output) => {
                let codec = names.codec(&output.ty);
                if output.is_wrapped {
                    quote!(wrapped::<#codec>)
                } else {
                    quote!(typed::<#codec>)
                }
            }
        };
        let start = if tool.blocking {
            quote!(start_blocking)
        } else {
            quote!(start)
        };
        quote! {
            pub fn #method(call: rt::Invocation<'_, impl #handlers>) -> rt::Started {
                call.#start::<#arguments, _>(#handlers::#method, rt::#reply)
            }
        }
    })
}
