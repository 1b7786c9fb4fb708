//! A tool with `sql`: from its arguments to a transaction.

use std::pin::Pin;

use toolc::__private::Decoded;
use toolc::__private::rules::ToolSpec;
use toolc::__private::service::{Answer, Arguments, Served, failure};
use toolc::{Context, Status};

use crate::cell::Cell;
use crate::failure::Failure;
use crate::reader::Reader;
use crate::tables::{Key, Parameter, Shape, Statement, Tool, Type};
use crate::transaction::{Step, Transaction};

impl Served for Tool {
    fn spec(&self) -> &'static ToolSpec {
        self.spec
    }

    fn start(
        &'static self,
        arguments: Arguments<'_>,
        cx: Context,
    ) -> Decoded<Pin<Box<dyn Future<Output = toolc::Result<Answer>> + Send>>> {
        let value = |Parameter(field, ty, default): &Parameter| {
            Cell::from_json(arguments.get(field).or(*default).unwrap_or("null"), *ty)
                .map_err(|problem| arguments.refusal(field, problem))
        };
        let step = |Statement(sql, parameters): &Statement| {
            Ok(Step {
                sql: (*sql).into(),
                parameters: parameters.iter().map(value).collect::<Decoded<_>>()?,
            })
        };
        let mut steps: Vec<_> = self.statements.iter().map(step).collect::<Decoded<_>>()?;
        let position = arguments
            .get("cursor")
            .and_then(|json| serde_json::from_str::<String>(json).ok());
        let mut is_first_page = true;
        if let (Shape::Page(_, Key(names, _, next)), Some(position), Some(last)) =
            (self.shape, position, steps.last_mut())
        {
            match Cell::from_json(&position, Type::Any) {
                Ok(Cell::List(key)) if key.len() == names.len() => last.parameters.extend(key),
                _ => {
                    return Err(arguments.refusal(
                        "cursor",
                        "is from before this tool changed; leave it out to start again",
                    ));
                }
            }
            (last.sql, is_first_page) = ((*next).into(), false);
        }
        let worded = arguments.worded_errors();
        Ok(Box::pin(async move {
            let (name, is_read_only) = (self.spec.get_name(), self.spec.is_read_only());
            let transaction = Transaction {
                steps,
                settings: self.database.settings_for(&cx)?,
                is_read_only,
            };
            let needs_row = is_first_page && worded.iter().any(|own| own.0 == "none");
            let answer = self
                .database
                .run(
                    transaction,
                    Reader::new(self.shape, Some(self.spec), needs_row),
                    &cx,
                )
                .await;
            answer.map_err(|cause| match cause {
                Failure::Rounding(position) if let Some(Parameter(field, ..)) = self.statements.iter().flat_map(|each| each.1).nth(position) => {
                    let said = format!("Invalid arguments for {name}:\n- {field}: is more precise than the database can store, and is never rounded");
                    failure(&cx, Status::InvalidArguments, &said, None)
                }
                cause => cause.into_error(name, &worded, is_read_only, &cx),
            })
        }))
    }
}
