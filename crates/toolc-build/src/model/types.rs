//! The Rust types that stand for the schemas.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{BuiltIn, SchemaId};
use crate::kinds::Kinds;
use crate::node::Node;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(pub usize);

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Ty {
    #[default]
    Unit,
    Bool,
    Int,
    Float,
    String,
    /// `serde_json::Value`.
    Any,
    /// An `x-rust-type`, as written.
    Custom(String),
    BuiltIn(BuiltIn),
    Named(TypeId),
    Option(Box<Ty>),
    Boxed(Box<Ty>),
    List(Box<Ty>),
    Map(Box<Ty>),
    Tuple(Vec<Ty>),
}

pub struct TypeDef {
    pub name: String,
    pub docs: Option<String>,
    /// A value is of this type if it is one of `kinds` and satisfies all of `schemas`.
    pub kinds: Kinds,
    pub schemas: Vec<SchemaId>,
    pub body: Body,
    pub derives: BTreeSet<Derive>,
}

/// What `x-rust-derive` can add to a type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Derive {
    Copy,
    Eq,
    Hash,
    Ord,
    Default,
    /// `new`, and a setter for each field that may be left out.
    Builder,
    /// The list of an enum's values.
    All,
}

impl Derive {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Copy, "Copy"),
        (Self::Eq, "Eq"),
        (Self::Hash, "Hash"),
        (Self::Ord, "Ord"),
        (Self::Default, "Default"),
        (Self::Builder, "Builder"),
        (Self::All, "All"),
    ];
}

pub enum Body {
    Struct(Struct),
    /// An array whose first items differ, and that is not a plain tuple.
    Sequence {
        items: Vec<Item>,
        rest: Option<Ty>,
    },
    /// An enum of strings.
    Strings(Vec<Variant>),
    Union {
        variants: Vec<Variant>,
        arms: Vec<Arm>,
    },
    /// A list or map that holds itself, which an alias cannot say.
    Wrapper(Ty),
    /// An `x-rust-newtype`.
    Newtype(Ty),
    Alias(Ty),
}

pub struct Struct {
    pub fields: Vec<Field>,
    /// Members with one possible value. They are checked and written, and have no field.
    pub constants: Vec<(Rc<str>, Node)>,
    pub rest: Rest,
}

/// What becomes of members that no field takes.
pub enum Rest {
    Refused,
    Dropped,
    /// They go in a map field with this name.
    Kept(String, Ty),
}

pub struct Field {
    pub key: Rc<str>,
    pub name: String,
    pub docs: Option<String>,
    pub ty: Ty,
    pub presence: Presence,
}

/// How a field stands on the wire. `Optional` and `Patch` wrap the field's `ty` in Rust.
pub enum Presence {
    Required,
    Optional,
    Patch,
    Defaulted(Node),
    /// A base type, whose members sit beside the struct's own.
    Flattened,
}

pub struct Item {
    pub docs: Option<String>,
    pub ty: Ty,
    pub is_required: bool,
}

pub struct Variant {
    pub name: String,
    pub docs: Option<String>,
    pub body: VariantBody,
}

#[derive(PartialEq)]
pub enum VariantBody {
    /// A unit variant for one JSON value.
    Constant(Node),
    Holds(Ty),
}

/// One step in choosing a variant: the first arm whose tests all pass.
pub struct Arm {
    pub tests: Vec<Test>,
    pub variant: usize,
    /// Its branch of the union, if that takes objects.
    pub object_branch: Option<SchemaId>,
}

#[derive(Clone)]
pub enum Test {
    Is(Kinds),
    Equals(Node),
    HasTag(Rc<str>, Node),
    Matches(SchemaId),
    /// The value has no key that the variant lacks a field for.
    HasOnly(Vec<Rc<str>>),
    /// The variant's Rust type can hold the value.
    Fits,
}

impl Body {
    /// The types of its fields, items or variants that it holds by value.
    pub fn parts_mut(&mut self) -> Vec<&mut Ty> {
        match self {
            Self::Struct(body) => body.fields.iter_mut().map(|field| &mut field.ty).collect(),
            Self::Sequence { items, .. } => items.iter_mut().map(|item| &mut item.ty).collect(),
            Self::Union { variants, .. } => variants
                .iter_mut()
                .filter_map(|variant| {
                    if let VariantBody::Holds(ty) = &mut variant.body {
                        Some(ty)
                    } else {
                        None
                    }
                })
                .collect(),
            Self::Wrapper(ty) | Self::Newtype(ty) => vec![ty],
            Self::Strings(_) | Self::Alias(_) => Vec::new(),
        }
    }
}

/// The range of one of Rust's integer types, as far as `i128` reaches.
pub fn integer_bounds(name: &str) -> Option<(i128, i128)> {
    let bits = match name.get(1..)? {
        "size" => 64,
        bits @ ("8" | "16" | "32" | "64" | "128") => bits.parse::<u32>().ok()?,
        _ => return None,
    };
    match name.get(..1)? {
        "i" => Some((i128::MIN >> (128 - bits), i128::MAX >> (128 - bits))),
        "u" => Some((
            0,
            (u128::MAX >> (128 - bits)).try_into().unwrap_or(i128::MAX),
        )),
        _ => None,
    }
}
