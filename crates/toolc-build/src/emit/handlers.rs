//! The handler traits, and what connects them to a server.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::routes::route_static;
use super::specs::spec_static;
use super::text::docs;
use super::{Names, ident};
use crate::model::{Kind, Method, Role, Server, Trait};

pub fn public_items(names: &Names<'_>) -> Vec<TokenStream> {
    let sets = names.model.traits.iter().map(|item| set(names, item));
    let traits = names
        .model
        .handler_traits()
        .map(|item| handler_trait(names, item));
    traits
        .chain([server(names)])
        .chain(server_with(names))
        .chain(sets)
        .chain([tool_names(names)])
        .chain(tool_call(names))
        .collect()
}

/// The types of a method's arguments and result.
pub fn types(names: &Names<'_>, method: Method<'_>) -> [TokenStream; 2] {
    let operation = method.operation;
    let string = names.ty(&crate::model::Ty::String);
    let untyped = match operation.kind {
        Kind::Tool => quote!(::toolc::Content),
        Kind::Resource => quote!(::toolc::Contents),
        Kind::Prompt => quote!(::toolc::Messages),
    };
    match method.role {
        Role::Main => [
            names.ty(&operation.arguments),
            operation
                .output
                .as_ref()
                .map_or(untyped, |output| names.ty(&output.ty)),
        ],
        Role::List => {
            let option = names.prelude("option", "Option");
            [quote!(#option<#string>), quote!(::toolc::Page)]
        }
        Role::Complete(_) => {
            let list = names.prelude("vec", "Vec");
            [quote!(::toolc::Completion), quote!(#list<#string>)]
        }
    }
}

fn parameter(method: Method<'_>, prefix: &str) -> Ident {
    ident(&format!(
        "{prefix}{}",
        if *method.role == Role::List {
            "cursor"
        } else {
            "args"
        }
    ))
}

/// A handler as its author writes it, with the given body.
///
/// # Errors
///
/// If `body` is not Rust.
pub fn signature(names: &Names<'_>, method: Method<'_>, body: &str) -> syn::Result<String> {
    let name = ident(method.name);
    let parameter = parameter(method, "_");
    let [arguments, result] = types(names, method);
    let asyncness = (!method.operation.blocking).then(|| quote!(async));
    let body: TokenStream = body.parse()?;
    let item = quote!(#asyncness fn #name(&self, #parameter: #arguments, _cx: &toolc::Context) -> toolc::Result<#result> { #body });
    // Outside the generated module, nothing can shadow these crates.
    Ok(prettyplease::unparse(&syn::parse2(item)?)
        .replace("<::", "<")
        .replace(" ::", " "))
}

fn handler_trait(names: &Names<'_>, item: &Trait) -> TokenStream {
    let send = names.prelude("marker", "Send");
    let sync = names.prelude("marker", "Sync");
    let methods = names.model.methods(item).map(|method| {
        let operation = method.operation;
        let about = match method.role {
            Role::Main => docs(operation.description()),
            Role::List => docs(Some(&format!(
                "A page of the resources of `{}`.",
                operation.name
            ))),
            Role::Complete(field) => docs(Some(&format!(
                "Values that `{field}` of `{}` could have.",
                operation.name
            ))),
        };
        let name = ident(method.name);
        let parameter = parameter(method, "");
        let [arguments, result] = types(names, method);
        let returned = if operation.blocking {
            quote!(::toolc::Result<#result>)
        } else {
            quote!(impl ::std::future::Future<Output = ::toolc::Result<#result>> + #send)
        };
        quote!(#about fn #name(&self, #parameter: #arguments, cx: &::toolc::Context) -> #returned;)
    });
    let name = ident(&item.name);
    quote! {
        /// The handlers. Write `async fn` for those that return a future.
        pub trait #name: #send + #sync + 'static { #(#methods)* }
    }
}

/// The expression that makes the server from its sets.
fn assembled(server: &Server, sets: impl Fn(Kind) -> Vec<TokenStream>) -> TokenStream {
    let name = &server.name;
    let version = &server.version;
    let title = server.title.iter();
    let instructions = server.instructions.iter();
    let logging = server.logging.then(|| quote!(.logging()));
    let search = server.is_searched.then(|| quote!(.search()));
    let rate = server.rate.map(|rate| {
        let (calls, seconds) = (
            Literal::u32_unsuffixed(rate.calls),
            Literal::u64_unsuffixed(rate.seconds),
        );
        quote!(.rate(#calls, ::core::time::Duration::from_secs(#seconds)))
    });
    let checkbox = server
        .has_checkbox
        .then(|| quote!(.confirm_with_checkbox()));
    let implied = server
        .implied_scopes
        .iter()
        .filter(|(_, implied)| !implied.is_empty());
    let implied = implied.map(|(scope, implied)| quote!(.scope_implies(#scope, [#(#implied),*])));
    let tools = sets(Kind::Tool);
    let mut built = quote!(rt::ServerSpec(#name, #version).with(&[#(#tools),*]) #(.title(#title))* #(.instructions(#instructions))* #logging #search #rate #checkbox #(#implied)*);
    for set in sets(Kind::Resource) {
        built = quote!(rt::with_resources(#built, #set));
    }
    for set in sets(Kind::Prompt) {
        built = quote!(rt::with_prompts(#built, #set));
    }
    built
}

/// The same server, with only the specs, which are enough for `--help` and `list`.
fn server_with(names: &Names<'_>) -> Option<TokenStream> {
    let model = names.model;
    let traits: Vec<_> = model
        .handler_traits()
        .map(|item| ident(&item.name))
        .collect();
    traits.first()?;
    let built = assembled(&model.server, |kind| {
        let methods = model.of_kind(kind).flat_map(|operation| {
            let helpers = operation.helpers.iter().map(|helper| &helper.method);
            [&operation.method].into_iter().chain(helpers)
        });
        let specs: Vec<_> = methods.map(|method| spec_static(kind, method)).collect();
        let set = ident(kind.section());
        Vec::from_iter((!specs.is_empty()).then(|| quote!(late.#set(&[#(&rules::#specs),*]))))
    });
    let send = names.prelude("marker", "Send");
    Some(quote! {
        /// The server, with handlers that an async function makes as it starts. `--help` and `list` do not run that.
        pub fn server_with<H: #(#traits)+*, F>(make: impl ::std::ops::FnOnce(::toolc::Context) -> F + #send + 'static) -> ::toolc::Server
        where
            F: ::std::future::Future<Output = ::toolc::Result<H>> + #send + 'static,
        {
            let late = rt::Late::new(make, server);
            late.attach(#built)
        }
    })
}

fn server(names: &Names<'_>) -> TokenStream {
    let model = names.model;
    let built = assembled(&model.server, |kind| {
        let traits = model.traits.iter().filter(|item| item.kind == kind);
        let sets = traits.map(|item| {
            let function = ident(&item.function);
            let handlers = model
                .has_handlers(item)
                .then(|| quote!(::std::sync::Arc::clone(&handlers)));
            quote!(#function(#handlers))
        });
        sets.collect()
    });
    let traits: Vec<_> = model
        .handler_traits()
        .map(|item| ident(&item.name))
        .collect();
    if traits.is_empty() {
        return quote! {
            /// The server. Nothing in it needs a handler.
            pub fn server() -> ::toolc::Server { #built }
        };
    }
    quote! {
        /// The server, with one value that handles every tool.
        pub fn server(handlers: impl #(#traits)+*) -> ::toolc::Server {
            let handlers = ::std::sync::Arc::new(handlers);
            #built
        }
    }
}

fn set(names: &Names<'_>, item: &Trait) -> TokenStream {
    let function = ident(&item.function);
    let name = ident(&item.name);
    let section = item.kind.section();
    let module = (item.kind != Kind::Tool)
        .then(|| ident(section))
        .into_iter();
    let path = quote!(dispatch #(::#module)*);
    let entries = names.model.entry_points(item).map(|method| {
        let spec = spec_static(method.operation.kind, method.name);
        let start = ident(method.name);
        quote!((&rules::#spec, #path::#start))
    });
    let make = ident(&format!("{}_set", item.kind.noun()));
    let set = ident(&crate::names::pascal(&make.to_string()));
    let operations = item
        .operations
        .iter()
        .map(|&index| &names.model.operations[index]);
    let statements: Vec<_> = operations
        .clone()
        .filter(|tool| tool.sql.is_some())
        .map(super::sql::tool_static)
        .collect();
    let routes: Vec<_> = operations
        .filter(|tool| tool.route.is_some())
        .map(route_static)
        .collect();
    let made = |handlers| {
        let mut own = quote!(rt::#make(#handlers, &[#(#entries),*]));
        if !statements.is_empty() {
            own = quote!(::toolc_sql::__private::with_served(#own, {
                static SERVED: &[&dyn ::toolc_sql::__private::Served] = &[#(&rules::#statements),*];
                SERVED
            }));
        }
        if routes.is_empty() {
            return own;
        }
        quote!(static ROUTES: &[&rt::rules::Route] = &[#(&rules::#routes),*]; rt::with_routes(#own, ROUTES))
    };
    if !names.model.has_handlers(item) {
        let made = made(quote!(::std::sync::Arc::new(())));
        let about = format!(
            " The {section} that need no handler, for a server that combines several sets."
        );
        return quote! {
            #[doc = #about]
            pub fn #function() -> ::toolc::#set {
                #made
            }
        };
    }
    let made = made(quote!(handlers));
    let about = format!(" The {section} of [`{name}`], for a server that combines several sets.");
    quote! {
        #[doc = #about]
        pub fn #function(handlers: ::std::sync::Arc<impl #name>) -> ::toolc::#set {
            #made
        }
    }
}

fn tool_names(names: &Names<'_>) -> TokenStream {
    let constants = names.model.tools().iter().map(|tool| {
        let constant = ident(&tool.method.to_uppercase());
        let name = &tool.name;
        quote!(pub const #constant: &str = #name;)
    });
    quote! {
        /// The tools' names, so that a misspelt one does not compile.
        pub mod names { #(#constants)* }
    }
}

pub fn typed_calls(names: &Names<'_>) -> TokenStream {
    let tools = names.model.tools().iter().filter(|tool| tool.has_types());
    let constants = tools.map(|tool| {
        let constant = ident(&tool.method.to_uppercase());
        let name = &tool.name;
        let arguments = names.ty(&tool.arguments);
        let codec = names.codec(&tool.arguments);
        let (result, read) = match &tool.output {
            None => (quote!(::toolc::Outcome), quote!(rt::read_outcome)),
            Some(output) => {
                let codec = names.codec(&output.ty);
                let read = if output.is_wrapped { quote!(read_wrapped) } else { quote!(read_typed) };
                (names.ty(&output.ty), quote!(rt::#read::<#codec>))
            }
        };
        quote!(pub const #constant: rt::Typed<#arguments, #result> = rt::typed_tool::<#codec, _>(#name, #read);)
    });
    quote!(#(#constants)*)
}

fn tool_call(names: &Names<'_>) -> [TokenStream; 2] {
    let tools: Vec<_> = names
        .model
        .tools()
        .iter()
        .filter(|tool| tool.has_types())
        .collect();
    let variants = tools.iter().map(|tool| {
        let variant = ident(&tool.type_stem);
        let arguments = names.ty(&tool.arguments);
        quote!(#variant(#arguments))
    });
    let arms = tools.iter().map(|tool| {
        let spellings = tool.names().map(|(name, _)| name);
        let spec = spec_static(Kind::Tool, &tool.method);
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
