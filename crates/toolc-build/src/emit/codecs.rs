//! Each type's decoder and encoder: a few calls of the runtime's helpers.

use proc_macro2::TokenStream;
use quote::quote;

use super::rules::{Rules, kinds};
use super::text::json;
use super::types::item_name;
use super::{Names, ident};
use crate::model::{
    Arm, Body, Field, Giver, Item, Presence, Requested, Rest, Struct, Test, Ty, TypeDef, Variant,
    VariantBody,
};

/// The bodies of `decode` and `encode`.
type Bodies = (TokenStream, TokenStream);

pub fn implement(names: &Names<'_>, rules: &mut Rules<'_>, definition: &TypeDef) -> TokenStream {
    let (decode, encode) = match &definition.body {
        Body::Struct(body) => structure(names, &definition.name, body),
        Body::Sequence { items, rest } => sequence(names, items, rest.as_ref()),
        Body::Strings(_) => (quote!(node.variant()), quote!(out.string(value.as_str());)),
        Body::Union { variants, arms } => union(names, rules, variants, arms),
        Body::Newtype(ty) => {
            let codec = names.codec(ty);
            (
                quote!(node.read::<#codec>().map(Self)),
                quote!(out.write::<#codec>(&value.0);),
            )
        }
        Body::Wrapper(ty) | Body::Alias(ty) => {
            let codec = names.codec(ty);
            (
                quote!(Ok(Self { value: node.read::<#codec>()? })),
                quote!(out.write::<#codec>(&value.value);),
            )
        }
    };
    let is_bare = matches!(&definition.body, Body::Struct(body) if body.fields.is_empty() && !matches!(body.rest, Rest::Kept(..)));
    let reads_node = !matches!(&definition.body, Body::Struct(body) if is_bare && matches!(body.rest, Rest::Refused));
    let node = if reads_node { quote!(node) } else { quote!(_) };
    let value = if is_bare { quote!(_) } else { quote!(value) };
    // An inline function is only compiled where it is used, and most encoders never are.
    let name = ident(&definition.name);
    let schema = rules.of_type(definition);
    quote! {
        impl rt::Codec for #name {
            type Value = Self;
            fn decode(#node: rt::Node<'_>) -> rt::Decoded<Self> { #decode }
            #[inline]
            fn encode(#value: &Self, out: &mut rt::Writer) { #encode }
        }
        rt::serde_impls!(#name, rules::#schema);
    }
}

fn structure(names: &Names<'_>, type_name: &str, body: &Struct) -> Bodies {
    let (mut reads, mut writes): (Vec<_>, Vec<_>) =
        body.fields.iter().map(|each| field(names, each)).unzip();
    let constants = body.constants.iter().map(|(key, value)| {
        let key = &**key;
        let value = json(value);
        quote!(out.constant(#key, #value);)
    });
    // Where nothing can be left over, constants need not be taken.
    let skipped: Vec<_> = body
        .constants
        .iter()
        .map(|(key, _)| &**key)
        .filter(|_| !matches!(body.rest, Rest::Refused))
        .collect();
    if let Rest::Kept(name, ty) = &body.rest {
        let name = ident(name);
        let codec = names.codec(ty);
        reads.push(quote!(#name: fields.extra::<#codec>()?));
        writes.push(quote!(out.extra::<#codec>(&value.#name);));
    }
    let is_flat = |field: &Field| matches!(field.presence, Presence::Flattened);
    let mutable = (!skipped.is_empty() || !body.fields.iter().all(is_flat)).then(|| quote!(mut));
    let log = matches!(body.rest, Rest::Dropped).then(|| quote!(fields.drop_unknown(#type_name);));
    let decode = if mutable.is_none() && matches!(body.rest, Rest::Refused) {
        quote!(Ok(Self { #(#reads,)* }))
    } else {
        quote! {
            let #mutable fields = node.fields();
            #(fields.skip(#skipped);)*
            let value = Self { #(#reads,)* };
            #log
            match fields.unfit { None => Ok(value), Some(unfit) => Err(unfit) }
        }
    };
    (
        decode,
        quote!(out.begin_object(); #(#constants)* #(#writes)* out.end_object();),
    )
}

fn field(names: &Names<'_>, field: &Field) -> Bodies {
    let name = ident(&field.name);
    let key = &*field.key;
    let codec = names.codec(&field.ty);
    let has_blank = matches!(
        field.ty,
        Ty::Bool
            | Ty::Int
            | Ty::Float
            | Ty::String
            | Ty::Any
            | Ty::Option(_)
            | Ty::List(_)
            | Ty::Map(_)
    );
    let (read, write) = match &field.presence {
        Presence::Required if has_blank => (quote!(plain::<#codec>(#key)), quote!(field)),
        Presence::Required => (quote!(required::<#codec>(#key)?), quote!(field)),
        Presence::Optional => (quote!(optional::<#codec>(#key)), quote!(optional)),
        Presence::Patch => (quote!(patch::<#codec>(#key)?), quote!(patch)),
        Presence::Defaulted(default) => {
            let default = json(default);
            (quote!(defaulted::<#codec>(#key, #default)?), quote!(field))
        }
        Presence::Flattened => {
            return (
                quote!(#name: node.read::<#codec>()?),
                quote!(out.flatten::<#codec>(&value.#name);),
            );
        }
    };
    (
        quote!(#name: fields.#read),
        quote!(out.#write::<#codec>(#key, &value.#name);),
    )
}

fn sequence(names: &Names<'_>, items: &[Item], rest: Option<&Ty>) -> Bodies {
    let item = |(position, item): (usize, &Item)| {
        let name = item_name(position);
        let next = item_name(position + 1);
        let codec = names.codec(&item.ty);
        if item.is_required {
            return (
                quote!(#name: items.required::<#codec>()?),
                quote!(out.item::<#codec>(&value.#name);),
            );
        }
        let is_followed = match rest {
            _ if position + 1 < items.len() => quote!(value.#next.is_some()),
            Some(_) => quote!(!value.rest.is_empty()),
            None => quote!(false),
        };
        (
            quote!(#name: items.optional::<#codec>()?),
            quote!(out.optional_item::<#codec>(&value.#name, #is_followed);),
        )
    };
    let tail = rest.map(|ty| names.codec(ty)).map(|codec| {
        (
            quote!(rest: items.rest::<#codec>()?),
            quote!(out.rest::<#codec>(&value.rest);),
        )
    });
    let (reads, writes): (Vec<_>, Vec<_>) = items.iter().enumerate().map(item).chain(tail).unzip();
    (
        quote!(let mut items = node.positions(); Ok(Self { #(#reads,)* })),
        quote!(out.begin_array(); #(#writes)* out.end_array();),
    )
}

fn union(names: &Names<'_>, rules: &mut Rules<'_>, variants: &[Variant], arms: &[Arm]) -> Bodies {
    let mut steps = Vec::new();
    let mut last = quote!(Err(node.unfit()));
    for arm in arms {
        let variant = &variants[arm.variant];
        let name = ident(&variant.name);
        let (result, codec) = match &variant.body {
            VariantBody::Constant(_) => (quote!(Ok(Self::#name)), quote!()),
            VariantBody::Holds(ty) => {
                let codec = names.codec(ty);
                (quote!(node.read::<#codec>().map(Self::#name)), codec)
            }
        };
        let tests: Vec<_> = arm
            .tests
            .iter()
            .map(|each| test(rules, each, &codec))
            .collect();
        if tests.is_empty() {
            last = result
        } else {
            steps.push(quote!(if #(#tests)&&* { return #result; }))
        }
    }
    let writes = variants.iter().map(|variant| {
        let name = ident(&variant.name);
        match &variant.body {
            VariantBody::Constant(value) => {
                let value = json(value);
                quote!(Self::#name => out.json(#value))
            }
            VariantBody::Holds(ty) => {
                let codec = names.codec(ty);
                quote!(Self::#name(inner) => out.write::<#codec>(inner))
            }
        }
    });
    let ignore_node = (steps.is_empty() && matches!(variants[0].body, VariantBody::Constant(_)))
        .then(|| quote!(let _ = node;));
    (
        quote!(#ignore_node #(#steps)* #last),
        quote!(match value { #(#writes,)* }),
    )
}

fn test(rules: &mut Rules<'_>, test: &Test, codec: &TokenStream) -> TokenStream {
    match test {
        Test::Is(allowed) => {
            let allowed = kinds(*allowed, &quote!(rt::));
            quote!(node.is(#allowed))
        }
        Test::Equals(value) => {
            let value = json(value);
            quote!(node.equals(#value))
        }
        Test::HasTag(key, value) => {
            let key = &**key;
            let value = json(value);
            quote!(node.has_tag(#key, #value))
        }
        Test::Matches(branch) => {
            let branch = rules.named(*branch, "BRANCH");
            quote!(node.matches(&rules::#branch))
        }
        Test::HasOnly(keys) => {
            let keys = keys.iter().map(|key| &**key);
            quote!(node.has_only(&[#(#keys),*]))
        }
        Test::Fits => quote!(node.fits::<#codec>()),
    }
}

/// Lets each type under `questions` or `answers` be asked for.
pub fn forms(names: &Names<'_>, rules: &mut Rules<'_>) -> Vec<TokenStream> {
    // Two names may stand for one type.
    let mut seen = std::collections::HashSet::new();
    let requested = names
        .model
        .requested
        .iter()
        .filter(|asked| seen.insert((asked.giver, &asked.ty)));
    let form = |asked: &Requested| {
        let ty = names.ty(&asked.ty);
        let shown = json(&asked.shown);
        let schema = rules.named(asked.schema, &crate::names::pascal(&asked.name));
        let (name, constant) = match asked.giver {
            Giver::Person => (quote!(Form), quote!(FORM)),
            Giver::Model => (quote!(Structured), quote!(SPEC)),
        };
        quote! {
            impl ::toolc::#name for #ty {
                const #constant: rt::FormSpec<Self> = rt::FormSpec(#shown, &rules::#schema, <Self as rt::Codec>::decode);
            }
        }
    };
    requested.map(form).collect()
}
