//! How generated code spells a type.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;

use super::ident;
use crate::model::{Body, Model, Ty, integer_bounds};

/// Writes types, mindful that the manifest may have taken a name from the prelude.
pub struct Names<'a> {
    pub(super) model: &'a Model,
    taken: HashSet<&'a str>,
    /// The path to the generated module, for code that is outside it.
    prefix: TokenStream,
}

impl<'a> Names<'a> {
    pub fn new(model: &'a Model, prefix: &str) -> Self {
        let taken = model
            .types
            .iter()
            .map(|definition| &*definition.name)
            .collect();
        Self {
            model,
            taken,
            prefix: prefix.parse().unwrap_or_default(),
        }
    }

    /// Each type alias, with what it stands for.
    pub fn aliases(&self) -> HashMap<&'a str, String> {
        let aliases = self
            .model
            .types
            .iter()
            .filter_map(|definition| match &definition.body {
                Body::Alias(target) => Some((&*definition.name, self.ty(target).to_string())),
                _ => None,
            });
        aliases.collect()
    }

    pub(super) fn prelude(&self, module: &str, name: &str) -> TokenStream {
        let module = ident(module);
        let short = ident(name);
        if self.taken.contains(name) {
            quote!(::std::#module::#short)
        } else {
            quote!(#short)
        }
    }

    pub(super) fn ty(&self, ty: &Ty) -> TokenStream {
        self.write(ty, false)
    }

    /// The type that implements `Codec` for `ty`.
    pub(super) fn codec(&self, ty: &Ty) -> TokenStream {
        self.write(ty, true)
    }

    fn write(&self, ty: &Ty, is_codec: bool) -> TokenStream {
        let generic = |module, name, inner| {
            let outer = self.prelude(module, name);
            let inner = self.write(inner, is_codec);
            quote!(#outer<#inner>)
        };
        match ty {
            Ty::Unit => quote!(()),
            Ty::Bool => quote!(bool),
            Ty::Int => quote!(i64),
            Ty::Float => quote!(f64),
            Ty::String => self.prelude("string", "String"),
            Ty::Any => quote!(::toolc::Value),
            Ty::Custom(text) => {
                let path: TokenStream = text.parse().unwrap_or_default();
                let is_built_in = integer_bounds(text).is_some()
                    || matches!(&**text, "f32" | "f64" | "toolc::Value");
                if is_codec && !is_built_in {
                    quote!(rt::Foreign<#path>)
                } else {
                    path
                }
            }
            Ty::BuiltIn(form) => form.rust_type().parse().unwrap_or_default(),
            Ty::Named(id) => match &self.model[*id].body {
                Body::Alias(target) if is_codec => self.codec(target),
                _ => {
                    let prefix = &self.prefix;
                    let name = ident(&self.model[*id].name);
                    quote!(#prefix #name)
                }
            },
            Ty::Option(inner) => generic("option", "Option", inner),
            Ty::Boxed(inner) => generic("boxed", "Box", inner),
            Ty::List(inner) => generic("vec", "Vec", inner),
            Ty::Map(inner) => {
                let key = self.prelude("string", "String");
                let inner = self.write(inner, is_codec);
                quote!(::std::collections::BTreeMap<#key, #inner>)
            }
            Ty::Tuple(items) => {
                let items = items.iter().map(|item| self.write(item, is_codec));
                quote!((#(#items,)*))
            }
        }
    }
}
