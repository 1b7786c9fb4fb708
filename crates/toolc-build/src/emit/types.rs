//! The definitions of structs and enums.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::text::docs;
use super::{Names, derives, ident};
use crate::model::{
    Body, BuiltIn, Derive, Field, Presence, Rest, Ty, TypeDef, Variant, VariantBody, integer_bounds,
};

pub fn definition(names: &Names<'_>, definition: &TypeDef) -> Vec<TokenStream> {
    let name = ident(&definition.name);
    let about = docs(definition.docs.as_deref());
    let more = derives::attribute(definition).chain(derives::by_path(names, definition));
    let derive = quote!(#about #[derive(Debug, Clone, PartialEq #(, #more)*)]);
    vec![match &definition.body {
        Body::Struct(body) => {
            let fields = body.fields.iter().map(|each| field(names, each));
            let rest = match &body.rest {
                Rest::Kept(name, ty) => plain_field(
                    names,
                    name,
                    Some("The members that no other field takes."),
                    &Ty::Map(Box::new(ty.clone())),
                ),
                Rest::Refused | Rest::Dropped => quote!(),
            };
            quote!(#derive pub struct #name { #(#fields)* #rest })
        }
        Body::Sequence { items, rest } => {
            let items = items.iter().enumerate().map(|(position, item)| {
                let ty = if item.is_required {
                    item.ty.clone()
                } else {
                    Ty::Option(Box::new(item.ty.clone()))
                };
                plain_field(
                    names,
                    &item_name(position).to_string(),
                    item.docs.as_deref(),
                    &ty,
                )
            });
            let rest = rest.as_ref().map(|ty| {
                plain_field(
                    names,
                    "rest",
                    Some("The items after those."),
                    &Ty::List(Box::new(ty.clone())),
                )
            });
            quote!(#derive pub struct #name { #(#items)* #rest })
        }
        Body::Strings(variants) => return string_enum(names, definition, variants),
        Body::Union { variants, .. } => {
            let variants = variants.iter().map(|each| variant(names, each));
            quote!(#derive pub enum #name { #(#variants,)* })
        }
        Body::Wrapper(ty) => {
            let value = plain_field(names, "value", None, ty);
            quote!(#derive pub struct #name { #value })
        }
        Body::Newtype(ty) => return newtype(names, definition, ty, &derive),
        Body::Alias(ty) => {
            let ty = names.ty(ty);
            quote!(#about pub type #name = #ty;)
        }
    }]
}

fn newtype(
    names: &Names<'_>,
    definition: &TypeDef,
    ty: &Ty,
    derive: &TokenStream,
) -> Vec<TokenStream> {
    let name = ident(&definition.name);
    let inner = names.ty(ty);
    let is_shown = !matches!(ty, Ty::Custom(path) if integer_bounds(path).is_none())
        && *ty != Ty::BuiltIn(BuiltIn::Duration);
    let display = is_shown.then(|| {
        quote! {
            impl ::std::fmt::Display for #name {
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    ::std::fmt::Display::fmt(&self.0, f)
                }
            }
        }
    });
    vec![quote!(#derive pub struct #name(pub #inner); #display)]
}

pub fn item_name(position: usize) -> proc_macro2::Ident {
    format_ident!("item{position}")
}

fn plain_field(names: &Names<'_>, name: &str, about: Option<&str>, ty: &Ty) -> TokenStream {
    let name = ident(name);
    let about = docs(about);
    let ty = names.ty(ty);
    quote!(#about pub #name: #ty,)
}

fn field(names: &Names<'_>, field: &Field) -> TokenStream {
    let name = ident(&field.name);
    let about = docs(field.docs.as_deref());
    let ty = field_type(names, field);
    quote!(#about pub #name: #ty,)
}

pub fn field_type(names: &Names<'_>, field: &Field) -> TokenStream {
    let ty = names.ty(&field.ty);
    match field.presence {
        Presence::Optional => names.ty(&Ty::Option(Box::new(field.ty.clone()))),
        Presence::Patch => quote!(::toolc::Patch<#ty>),
        _ => ty,
    }
}

fn variant(names: &Names<'_>, variant: &Variant) -> TokenStream {
    let name = ident(&variant.name);
    let about = docs(variant.docs.as_deref());
    match &variant.body {
        VariantBody::Constant(_) => quote!(#about #name),
        VariantBody::Holds(ty) => {
            let ty = names.ty(ty);
            quote!(#about #name(#ty))
        }
    }
}

fn string_enum(names: &Names<'_>, definition: &TypeDef, variants: &[Variant]) -> Vec<TokenStream> {
    let label = &definition.name;
    let name = ident(&definition.name);
    let about = docs(definition.docs.as_deref());
    let declared = variants.iter().map(|each| variant(names, each));
    let idents: Vec<_> = variants
        .iter()
        .map(|variant| ident(&variant.name))
        .collect();
    let text = |variant: &Variant| {
        if let VariantBody::Constant(value) = &variant.body {
            value.as_str().map(str::to_owned)
        } else {
            None
        }
    };
    let texts: Vec<_> = variants.iter().filter_map(text).collect();
    let order = definition
        .derives
        .contains(&Derive::Ord)
        .then(|| quote!(, PartialOrd, Ord));
    let others = derives::by_path(names, definition);
    vec![
        quote! {
            #about
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash #order #(, #others)*)]
            pub enum #name { #(#declared,)* }
        },
        quote! {
            impl #name {
                /// The value as it is on the wire.
                pub fn as_str(self) -> &'static str {
                    match self { #(Self::#idents => #texts,)* }
                }
            }
            impl ::std::fmt::Display for #name {
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    f.pad(self.as_str())
                }
            }
            impl ::std::str::FromStr for #name {
                type Err = ::toolc::InvalidValue;
                fn from_str(text: &str) -> ::toolc::Result<Self, ::toolc::InvalidValue> {
                    match text {
                        #(#texts => Ok(Self::#idents),)*
                        _ => Err(rt::unknown_variant(text, #label)),
                    }
                }
            }
        },
    ]
}
