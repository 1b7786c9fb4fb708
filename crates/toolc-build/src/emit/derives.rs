//! The code of `x-rust-derive`.

use proc_macro2::TokenStream;
use quote::quote;

use super::text::{docs, json};
use super::types::field_type;
use super::{Names, ident};
use crate::model::{Body, Derive, Field, Presence, Rest, Struct, Ty, TypeDef};

/// Those that rustc derives.
pub fn attribute(definition: &TypeDef) -> impl Iterator<Item = TokenStream> {
    definition.derives.iter().filter_map(|derive| match derive {
        Derive::Copy => Some(quote!(Copy)),
        Derive::Eq => Some(quote!(Eq)),
        Derive::Hash => Some(quote!(Hash)),
        Derive::Ord => Some(quote!(PartialOrd, Ord)),
        Derive::Default | Derive::Builder | Derive::All => None,
    })
}

/// Those that other crates supply. Reading has checked each path.
pub fn by_path(names: &Names<'_>, definition: &TypeDef) -> Vec<TokenStream> {
    let own = definition
        .schemas
        .first()
        .filter(|_| definition.schemas.len() == 1);
    let paths = own
        .into_iter()
        .flat_map(|&schema| &names.model[schema].derive_paths);
    paths.filter_map(|(path, _)| path.parse().ok()).collect()
}

pub fn implement(names: &Names<'_>, definition: &TypeDef) -> Vec<TokenStream> {
    let name = ident(&definition.name);
    let item = |derive: &Derive| match (derive, &definition.body) {
        (_, Body::Alias(_)) => None,
        (Derive::Default, _) => {
            let value = default(names, definition);
            Some(quote!(impl ::std::default::Default for #name { fn default() -> Self { #value } }))
        }
        (Derive::Builder, Body::Struct(body)) => {
            let methods = builder(names, body);
            Some(quote!(impl #name { #methods }))
        }
        (Derive::All, Body::Strings(variants)) => {
            let variants = variants.iter().map(|variant| ident(&variant.name));
            Some(quote! {
                impl #name {
                    /// Every value, in the order of the manifest.
                    pub const ALL: &[Self] = &[#(Self::#variants),*];
                }
            })
        }
        _ => None,
    };
    definition.derives.iter().filter_map(item).collect()
}

fn default(names: &Names<'_>, definition: &TypeDef) -> TokenStream {
    match (
        names.model.default_value(definition).map(json),
        &definition.body,
    ) {
        (Some(value), _) => quote!(rt::constant::<Self>(#value)),
        (_, Body::Struct(body)) => literal(body, |field| {
            left_out(names, field).unwrap_or(quote!(rt::blank()))
        }),
        (_, Body::Wrapper(_)) => quote!(Self { value: rt::blank() }),
        _ => quote!(Self(rt::blank())),
    }
}

fn literal(body: &Struct, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
    let fields = body.fields.iter().map(|field| {
        let name = ident(&field.name);
        let value = value(field);
        if name == value.to_string() {
            quote!(#name)
        } else {
            quote!(#name: #value)
        }
    });
    let rest = match &body.rest {
        Rest::Kept(name, _) => Some(ident(name)),
        Rest::Refused | Rest::Dropped => None,
    };
    let rest = rest.iter();
    quote!(Self { #(#fields,)* #(#rest: rt::blank(),)* })
}

/// The value of a field that a call leaves out, if it may.
fn left_out(names: &Names<'_>, field: &Field) -> Option<TokenStream> {
    let codec = names.codec(&field.ty);
    match (&field.presence, &field.ty) {
        (Presence::Optional | Presence::Patch, _) => Some(quote!(rt::blank())),
        (Presence::Defaulted(value), _) => {
            let value = json(value);
            Some(quote!(rt::constant::<#codec>(#value)))
        }
        (Presence::Flattened, Ty::Named(base)) => {
            let is_all_optional = names.model[*base]
                .schemas
                .iter()
                .all(|&part| names.model[part].required.is_empty());
            is_all_optional.then(|| quote!(rt::constant::<#codec>("{}")))
        }
        _ => None,
    }
}

/// The type of a parameter for a field, and the field's value made from it.
fn parameter(names: &Names<'_>, field: &Field) -> (TokenStream, TokenStream) {
    let name = ident(&field.name);
    let ty = names.ty(&field.ty);
    let (ty, value) = match (&field.presence, &field.ty) {
        (Presence::Patch, _) => (field_type(names, field), quote!(#name)),
        (_, Ty::String) => (quote!(impl ::std::convert::Into<#ty>), quote!(#name.into())),
        _ => (ty, quote!(#name)),
    };
    match field.presence {
        Presence::Optional => (quote!(#name: #ty), quote!(Some(#value))),
        _ => (quote!(#name: #ty), value),
    }
}

fn builder(names: &Names<'_>, body: &Struct) -> TokenStream {
    let (optional, required): (Vec<_>, Vec<_>) = body
        .fields
        .iter()
        .partition(|field| left_out(names, field).is_some());
    let parameters = required.into_iter().map(|field| parameter(names, field).0);
    let value = literal(body, |field| {
        left_out(names, field).unwrap_or_else(|| parameter(names, field).1)
    });
    let setters = optional.into_iter().map(|field| {
        let name = ident(&field.name);
        let setter = ident(&format!("with_{}", field.name));
        let about = docs(field.docs.as_deref());
        let (parameter, value) = parameter(names, field);
        quote!(#about #[must_use] pub fn #setter(mut self, #parameter) -> Self { self.#name = #value; self })
    });
    quote! {
        /// The other fields are as when a call leaves them out.
        pub fn new(#(#parameters),*) -> Self { #value }
        #(#setters)*
    }
}
