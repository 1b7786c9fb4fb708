//! The database and the statements, as the static tables that toolc-sql runs.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::ident;
use super::specs::spec_static;
use super::text::{json, literal};
use crate::kinds::Kinds;
use crate::model::{
    BuiltIn, Database, Kind, Model, Operation, PageKey, Placeholder, SchemaId, Statement, Term, Way,
};

pub fn tool_static(tool: &Operation) -> Ident {
    ident(&format!("{}_sql", tool.method).to_uppercase())
}

pub fn accessor() -> TokenStream {
    quote! {
        /// The pool that `database` names, for a handler's own queries.
        pub fn database(cx: &::toolc::Context) -> ::toolc_sql::Database { ::toolc_sql::__private::database(&rules::DATABASE, cx) }
    }
}

pub fn database(model: &Model, database: &Database) -> [TokenStream; 2] {
    let url = database.url.iter().filter_map(|term| match term {
        Term::Literal(text) => Some(literal(text)).map(|text| quote!(sql::Term::Literal(#text))),
        Term::Variable(name) => Some(quote!(sql::Term::Variable(#name))),
        _ => None,
    });
    let connections = database.connections;
    let tools = model
        .tools()
        .iter()
        .filter(|tool| tool.sql.is_some())
        .map(tool_static);
    let prepared = database.keeps_statements.then(|| quote!(.prepared()));
    let set = (!database.set.is_empty()).then(|| {
        let names = database.set.iter().map(|(name, ..)| literal(name));
        let sources = database
            .set
            .iter()
            .map(|(_, source, _)| super::bindings::source(source));
        quote!(.set(&[#((#names, #sources)),*]))
    });
    let settings = model
        .settings
        .as_ref()
        .map(|_| quote!(.settings(&SETTINGS)));
    [
        quote!(
            use ::toolc_sql::__private as sql;
        ),
        quote!(pub static DATABASE: sql::Declared = sql::Declared::new(&[#(#url),*], #connections, &[#(&#tools),*]) #prepared #set #settings;),
    ]
}

/// The schemas that may apply to a value, with the branch of a nullable one.
fn in_place(model: &Model, id: SchemaId) -> Vec<SchemaId> {
    let parts = model.conjuncts(&[id]);
    let branches = parts
        .iter()
        .flat_map(|&part| &model[part].unions)
        .flat_map(|union| &union.branches);
    match Vec::from_iter(
        branches
            .copied()
            .filter(|&branch| model[branch].kinds != Kinds::NULL),
    )[..]
    {
        [only] => model.conjuncts(&[id, only]),
        _ => parts,
    }
}

fn items(model: &Model, list: SchemaId) -> Option<SchemaId> {
    in_place(model, list)
        .into_iter()
        .find_map(|part| model[part].items)
}

fn type_of(model: &Model, id: Option<SchemaId>, is_in_list: bool) -> TokenStream {
    let Some(id) = id else {
        return quote!(sql::Type::Any);
    };
    let parts = in_place(model, id);
    let name = match model[id].kinds - Kinds::NULL {
        Kinds::STRING => match parts.iter().find_map(|&part| model[part].built_in()) {
            Some(BuiltIn::Uuid) => "Uuid",
            Some(BuiltIn::Date) => "Date",
            Some(BuiltIn::DateTime) => "DateTime",
            Some(BuiltIn::Decimal) => "Decimal",
            _ if parts
                .iter()
                .any(|&part| model[part].source.str("contentEncoding") == Some("base64")) =>
            {
                "Bytes"
            }
            _ => "Text",
        },
        Kinds::INTEGER => "Int",
        Kinds::NUMBER => "Float",
        Kinds::BOOLEAN => "Bool",
        Kinds::OBJECT => "Json",
        Kinds::ARRAY if !is_in_list => {
            let inner = type_of(model, items(model, id), true);
            return quote!(sql::Type::List(&#inner));
        }
        _ => "Any",
    };
    let name = ident(name);
    quote!(sql::Type::#name)
}

fn row(model: &Model, id: Option<SchemaId>) -> TokenStream {
    let Some(id) = id.filter(|&id| model[id].kinds != Kinds::ALL) else {
        return quote!(sql::Row::Anything);
    };
    if model[id].kinds - Kinds::NULL != Kinds::OBJECT {
        let ty = type_of(model, Some(id), false);
        return quote!(sql::Row::Column(#ty));
    }
    let mut seen = std::collections::HashSet::new();
    let fields = in_place(model, id)
        .into_iter()
        .flat_map(|part| &model[part].properties)
        .filter(|field| seen.insert(&field.name));
    let fields = Vec::from_iter(fields.map(|field| {
        let (name, ty) = (
            literal(&field.name),
            type_of(model, Some(field.schema), false),
        );
        quote!(sql::Field(#name, #ty))
    }));
    if fields.is_empty() {
        quote!(sql::Row::Anything)
    } else {
        quote!(sql::Row::Fields(&[#(#fields),*]))
    }
}

/// The statement's first page, and a later one. Each has a row more than a page, which shows whether it is the last.
fn pages(statement: &Statement, key: &PageKey) -> [String; 2] {
    let columns = Vec::from_iter(
        key.columns
            .iter()
            .map(|name| format!("\"{}\"", name.replace('"', "\"\""))),
    );
    let (direction, beyond) = if key.is_descending {
        (" desc", '<')
    } else {
        ("", '>')
    };
    let order =
        Vec::from_iter(columns.iter().map(|column| format!("{column}{direction}"))).join(", ");
    let last = Vec::from_iter(
        (1..=columns.len()).map(|number| format!("${}", statement.parameters.len() + number)),
    )
    .join(", ");
    [
        String::new(),
        format!("where ({}) {beyond} ({last}) ", columns.join(", ")),
    ]
    .map(|after| {
        format!(
            "select * from ({}\n) as page {after}order by {order} limit {}",
            statement.text,
            key.size + 1
        )
    })
}

pub fn tool(model: &Model, tool: &Operation) -> Option<TokenStream> {
    let statements = &tool.sql.as_ref()?.statements;
    let key = tool.paging.as_ref().and_then(|paging| {
        if let Way::Key(key) = &paging.way {
            Some(key)
        } else {
            None
        }
    });
    let pages = statements
        .last()
        .zip(key)
        .map(|(last, key)| pages(last, key));
    let fields = model.fields(tool.full_input);
    let parameter = |Placeholder {
                         field,
                         is_only_tested,
                     }: &Placeholder| {
        let schema = fields
            .iter()
            .find(|own| *own.name == **field)
            .map(|own| own.schema);
        let ty = if *is_only_tested {
            quote!(sql::Type::Presence)
        } else {
            type_of(model, schema, false)
        };
        let default = model
            .default_of(tool.full_input, field)
            .map(json)
            .map_or(quote!(None), |json| quote!(Some(#json)));
        quote!(sql::Parameter(#field, #ty, #default))
    };
    let emitted = statements.iter().enumerate().map(|(position, statement)| {
        let first_page = pages
            .as_ref()
            .filter(|_| position + 1 == statements.len())
            .map(|[first, _]| first);
        let (text, parameters) = (
            literal(first_page.unwrap_or(&statement.text)),
            statement.parameters.iter().map(parameter),
        );
        quote!(sql::Statement(#text, &[#(#parameters),*]))
    });
    let shape = match model.declared_output(tool) {
        None => quote!(Count),
        Some(list) if model[list].kinds - Kinds::NULL == Kinds::ARRAY => {
            let row = row(model, items(model, list));
            key.zip(pages.as_ref()).map_or(
                quote!(List(#row)),
                |(PageKey { columns, size, .. }, [_, next])| {
                    let next = literal(next);
                    quote!(Page(#row, &sql::Key(&[#(#columns),*], #size, #next)))
                },
            )
        }
        Some(one) => {
            let (row, is_nullable) = (
                row(model, Some(one)),
                model[one].kinds.overlaps(Kinds::NULL),
            );
            if tool.output.as_ref()?.is_wrapped {
                quote!(Wrapped(#row, #is_nullable))
            } else {
                quote!(One(#row))
            }
        }
    };
    let (item, spec) = (tool_static(tool), spec_static(Kind::Tool, &tool.method));
    Some(
        quote!(pub static #item: sql::Tool = sql::Tool::new(&#spec, &DATABASE, &[#(#emitted),*], sql::Shape::#shape);),
    )
}
