//! Has the engine prepare every statement, and compares what it tells with the declared types.

use std::pin::Pin;

use toolc::__private::rules::Source;
use toolc::__private::service::{Checked, Service};
use toolc::Context;

use crate::cell::Cell;
use crate::engine::Engine;
use crate::failure::Failure;
use crate::reader::Reader;
use crate::tables::{Declared, Field, Key, Parameter, Row, Shape, Statement, Tool, Type};
use crate::transaction::{Column, Described, Native, Step, Transaction};

const KINDS_OF_ERROR: [&str; 5] = ["none", "unique", "foreign_key", "not_null", "check"];

impl Service for Declared {
    fn check(&'static self, cx: Context) -> Pin<Box<dyn Future<Output = Checked> + Send>> {
        Box::pin(async move {
            let mut checked = Checked::default();
            match check_all(self, &mut checked, &cx).await {
                Ok(()) => {}
                Err(Failure::Misconfigured(cause)) => checked
                    .faults
                    .push(format!("the database cannot be used: {cause}")),
                Err(Failure::Unreachable(cause) | Failure::Engine(cause)) => {
                    checked.outage = Some(format!("the database cannot be reached: {cause}"))
                }
                Err(_) => {
                    checked.outage =
                        Some("the database is too busy to check the statements".to_owned())
                }
            }
            checked
        })
    }

    fn needs_caller(&self) -> bool {
        self.set
            .iter()
            .any(|(_, source)| !matches!(source, Source::Setting(_)))
    }
}

async fn check_all(
    database: &'static Declared,
    checked: &mut Checked,
    cx: &Context,
) -> Result<(), Failure> {
    let engine = database.engine(cx)?;
    // Connect even if the manifest has no statement, so that a wrong password stops the start.
    engine.describe("select 1").await?;
    for tool in database.tools {
        let name = tool.spec.get_name();
        let (mut faults, output) = check_tool(&engine, tool).await?;
        for key in tool
            .spec
            .error_keys()
            .filter(|key| !KINDS_OF_ERROR.contains(key))
        {
            let transaction = Transaction {
                steps: vec![Step {
                    sql: engine.constraint_query().into(),
                    parameters: vec![Cell::Text(key.to_owned())],
                }],
                settings: Vec::new(),
                is_read_only: true,
            };
            let reader = Reader::new(Shape::One(Row::Column(Type::Int)), None, true);
            if let Err(Failure::NoRow) = database.run(transaction, reader, cx).await {
                faults.push(format!(
                    "`{key}` under `errors` is no constraint of the database, nor one of {}",
                    KINDS_OF_ERROR.join(", ")
                ));
            }
        }
        let output = output
            .map(|output| format!("  output: {output}\n"))
            .unwrap_or_default();
        if faults.is_empty() {
            checked.report += &format!("{name}:\n{output}");
        } else {
            let lines = Vec::from_iter(faults.iter().map(|fault| format!("{name}: {fault}")));
            checked.faults.push(
                format!("{}\n{output}", lines.join("\n"))
                    .trim_end()
                    .to_owned(),
            );
        }
    }
    Ok(())
}

/// A tool's faults, and the `output` that its last statement would give.
async fn check_tool(
    engine: &Engine,
    tool: &Tool,
) -> Result<(Vec<String>, Option<String>), Failure> {
    let (mut faults, mut last) = (Vec::new(), None);
    for (position, Statement(sql, parameters)) in tool.statements.iter().enumerate() {
        let place = if tool.statements.len() > 1 {
            format!("in statement {}, ", position + 1)
        } else {
            String::new()
        };
        last = match engine.describe(sql).await {
            Ok(described) => Some(described),
            Err(Failure::Engine(cause) | Failure::Refused(cause)) => {
                faults.push(place + &cause);
                last = None;
                continue;
            }
            Err(other) => return Err(other),
        };
        if let Some(described) = &last {
            if described.writes && tool.spec.is_read_only() {
                faults.push(format!("{place}it writes, and the tool has `readOnlyHint`"));
            }
            for (Parameter(field, ty, _), native) in parameters.iter().zip(&described.parameters) {
                if !native.holds.is_none_or(|holds| can_send(*ty, holds)) {
                    faults.push(format!(
                        "{place}`:{field}` is declared as {}, and the database wants {}",
                        name(*ty),
                        native.name
                    ));
                }
            }
        }
    }
    let Some(described) = last else {
        return Ok((faults, None));
    };
    faults.extend(column_faults(tool, &described));
    Ok((
        faults,
        (!described.columns.is_empty()).then(|| output(&described.columns)),
    ))
}

fn column_faults(
    tool: &Tool,
    Described {
        columns, writes, ..
    }: &Described,
) -> Vec<String> {
    let find = |name: &str| match Vec::from_iter(
        columns.iter().filter(|column| column.name == name),
    )[..]
    {
        [only] => Ok(only),
        [] => Err(format!("no column is named `{name}`; name one with `as`")),
        _ => Err(format!("several columns are named `{name}`")),
    };
    let compare = |column: &Column, ty: Type| {
        let Native {
            name: native,
            holds,
            also,
        } = &column.native;
        match holds {
            None => Some(format!(
                "toolc cannot read the column `{}` of type {native}; cast it to text",
                column.name
            )),
            Some(holds)
                if can_read(*holds, ty)
                    || also.contains(&ty)
                    || matches!(ty, Type::List(_)) && also.contains(&Type::Json) =>
            {
                None
            }
            Some(_) => Some(format!(
                "the column `{}` is {native}, and the output has {}",
                column.name,
                name(ty)
            )),
        }
    };
    let row = match tool.shape {
        Shape::Count if tool.spec.is_read_only() && !writes => {
            return vec!["it only reads, so it needs an `output`".to_owned()];
        }
        Shape::Count => return Vec::new(),
        _ if columns.is_empty() => {
            return vec![
                "it has an `output`, and its last statement gives no rows; add `returning`"
                    .to_owned(),
            ];
        }
        Shape::One(row) | Shape::Wrapped(row, _) | Shape::List(row) | Shape::Page(row, _) => row,
    };
    let mut faults: Vec<_> = match (row, &columns[..]) {
        (Row::Fields(fields), _) => fields
            .iter()
            .filter_map(|Field(name, ty)| {
                find(name).map_or_else(Some, |column| compare(column, *ty))
            })
            .collect(),
        (Row::Anything, _) => columns
            .iter()
            .filter_map(|each| {
                find(&each.name).map_or_else(Some, |column| compare(column, Type::Any))
            })
            .collect(),
        // A page's other columns may be its key.
        (Row::Column(ty), [first, others @ ..])
            if others.is_empty() || matches!(tool.shape, Shape::Page(..)) =>
        {
            compare(first, ty).into_iter().collect()
        }
        (Row::Column(_), _) => vec![format!(
            "the output is one value, and it gives {} columns",
            columns.len()
        )],
    };
    if let Shape::Page(_, Key(names, ..)) = tool.shape {
        let nullable = |column: &Column| {
            (column.is_nullable == Some(true)).then(|| {
                format!(
                    "`{}` orders the pages, and may be null, which would lose rows",
                    column.name
                )
            })
        };
        faults.extend(
            names
                .iter()
                .filter_map(|name| find(name).map_or_else(Some, nullable)),
        );
    }
    faults
}

fn can_send(declared: Type, native: Type) -> bool {
    use Type::{Any, Date, DateTime, Decimal, Float, Int, Json, List, Presence, Text, Uuid};
    match (declared, native) {
        (Any | Presence, _) | (_, Any | Json) => true,
        (List(declared), List(native)) => can_send(*declared, *native),
        (Int, Float | Decimal)
        | (Float, Decimal)
        | (Date, DateTime)
        | (Uuid | Date | DateTime | Decimal | Json, Text) => true,
        _ => declared == native,
    }
}

fn can_read(native: Type, declared: Type) -> bool {
    use Type::{Any, Date, DateTime, Decimal, Float, Int, Json, List, Text, Uuid};
    match (native, declared) {
        (Any | Json, _) | (_, Any) => true,
        (List(native), List(declared)) => can_read(*native, *declared),
        (Int, Float | Decimal)
        | (Decimal, Float)
        | (Uuid | Date | DateTime | Decimal, Text)
        | (Text, Uuid) => true,
        _ => native == declared,
    }
}

/// As a manifest writes it.
fn name(ty: Type) -> String {
    let word = match ty {
        Type::List(inner) => return format!("list[{}]", name(*inner)),
        Type::Text => "str",
        Type::Int => "int",
        Type::Float => "float",
        Type::Bool => "bool",
        Type::Decimal => "decimal",
        Type::Uuid => "uuid",
        Type::Date => "date",
        Type::DateTime => "datetime",
        Type::Bytes => "base64",
        Type::Json => "dict",
        Type::Any | Type::Presence => "any",
    };
    word.to_owned()
}

/// One row, ready to paste. A column that the engine does not promise to fill is optional.
fn output(columns: &[Column]) -> String {
    let field = |column: &Column| {
        let mark = if column.is_nullable == Some(false) {
            ""
        } else {
            "?"
        };
        let ty = match column.native.holds.unwrap_or(Type::Text) {
            Type::Bytes => format!("{{type: \"str{mark}\", contentEncoding: base64}}"),
            Type::Json => format!("\"any{mark}\""),
            ty if mark.is_empty() && !matches!(ty, Type::List(_)) => name(ty),
            ty => format!("\"{}{mark}\"", name(ty)),
        };
        let is_plain = column
            .name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_');
        let key = if is_plain {
            column.name.clone()
        } else {
            serde_json::Value::from(&*column.name).to_string()
        };
        format!("{key}: {ty}")
    };
    format!(
        "{{{}}}",
        Vec::from_iter(columns.iter().map(field)).join(", ")
    )
}
