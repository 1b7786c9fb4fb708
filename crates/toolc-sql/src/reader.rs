//! Makes a result from the rows of a statement, as they arrive.

use toolc::__private::rules::ToolSpec;
use toolc::__private::service::Answer;

use crate::cell::Cell;
use crate::failure::Failure;
use crate::tables::{Field, Key, Row, Shape, Type};

/// With no budget, a result of more bytes than this is an error.
const LARGEST: usize = 8 << 20;
/// What a page takes beside its items and its key.
const PAGE_FRAME: usize = 80;

#[derive(Clone)]
pub(crate) struct Reader {
    shape: Shape,
    /// The tool's spec. A handler's own query has none.
    spec: Option<&'static ToolSpec>,
    /// Whether it is an error to find or change no row.
    needs_row: bool,
    columns: Vec<String>,
    /// The rows so far, with commas between them.
    rows: String,
    count: usize,
    /// In UTF-16 units, as a budget is.
    size: usize,
    last_key: String,
    has_more: bool,
}

/// Gives the cell at a position, or says why it cannot be read.
pub(crate) type Cells<'a> = &'a dyn Fn(usize) -> Result<Cell, String>;

impl Reader {
    pub fn new(shape: Shape, spec: Option<&'static ToolSpec>, needs_row: bool) -> Self {
        Self {
            shape,
            spec,
            needs_row,
            columns: Vec::new(),
            rows: String::new(),
            count: 0,
            size: 0,
            last_key: String::new(),
            has_more: false,
        }
    }

    /// Whether the statement limits its own rows, so that reading them all is cheaper than stopping it.
    pub fn is_bounded(&self) -> bool {
        matches!(self.shape, Shape::Page(..))
    }

    /// Takes a row, and says whether it wants more.
    pub fn row<'a>(
        &mut self,
        names: impl Iterator<Item = &'a str>,
        cells: Cells<'_>,
    ) -> Result<bool, Failure> {
        if self.columns.is_empty() {
            self.columns = names.map(str::to_owned).collect();
        }
        let budget = self
            .spec
            .and_then(ToolSpec::get_budget)
            .unwrap_or(usize::MAX);
        let (row, key) = match self.shape {
            Shape::Count => return Ok(true),
            _ if self.has_more => return Ok(false),
            Shape::One(_) | Shape::Wrapped(..) if self.count > 0 => {
                return Err(Failure::Unfit(
                    "it gave several rows, and the output is no list".to_owned(),
                ));
            }
            Shape::List(_) if self.size > budget => {
                self.has_more = true;
                return Ok(false);
            }
            Shape::One(row) | Shape::Wrapped(row, _) | Shape::List(row) => (row, None),
            Shape::Page(row, key) => (row, Some(key)),
        };
        let start = self.rows.len();
        self.rows.push_str(if self.count > 0 { "," } else { "" });
        self.write(row, cells).map_err(Failure::Unfit)?;
        self.size += self.rows[start..].encode_utf16().count();
        if let Some(Key(names, most, _)) = key {
            let key = self.key(names, cells).map_err(Failure::Unfit)?;
            if key == self.last_key {
                return Err(Failure::Unfit("two rows have the same key, so pages would lose some; add a unique column to `by`".to_owned()));
            }
            self.has_more = self.count == *most
                || self.count > 0
                    && self.size + PAGE_FRAME + 2 * key.len() > budget.min(LARGEST / 4);
            if self.has_more {
                self.rows.truncate(start);
                return Ok(false);
            }
            self.last_key = key;
        }
        if self.rows.len() > LARGEST && budget == usize::MAX {
            return Err(Failure::Unfit(format!(
                "its rows are past the limit of {LARGEST} bytes; give the tool a `page` or a `budget`"
            )));
        }
        self.count += 1;
        Ok(true)
    }

    fn place(&self, name: &str) -> Result<usize, String> {
        self.columns
            .iter()
            .position(|column| column == name)
            .ok_or_else(|| format!("it has no column `{name}`"))
    }

    fn write(&mut self, row: Row, cells: Cells<'_>) -> Result<(), String> {
        let fields = match row {
            Row::Column(ty) => return write_cell(&self.columns, 0, ty, cells, &mut self.rows),
            Row::Fields(fields) => fields
                .iter()
                .map(|Field(name, ty)| Ok((self.place(name)?, *ty)))
                .collect::<Result<_, String>>()?,
            Row::Anything => {
                Vec::from_iter((0..self.columns.len()).map(|place| (place, Type::Any)))
            }
        };
        self.rows.push('{');
        for (position, (place, ty)) in fields.into_iter().enumerate() {
            let name = serde_json::to_string(&self.columns[place]).unwrap_or_default();
            self.rows
                .extend([if position > 0 { "," } else { "" }, &name, ":"]);
            write_cell(&self.columns, place, ty, cells, &mut self.rows)?;
        }
        self.rows.push('}');
        Ok(())
    }

    /// A row's page key, as a JSON array.
    fn key(&self, names: &[&str], cells: Cells<'_>) -> Result<String, String> {
        let part = |name: &&str| match cells(self.place(name)?)? {
            Cell::Null | Cell::Bytes(_) | Cell::Json(_) | Cell::List(_) => Err(format!(
                "`{name}` orders the pages, and is null, bytes, JSON or an array"
            )),
            cell => Ok(cell),
        };
        Ok(Cell::List(names.iter().map(part).collect::<Result<_, _>>()?).to_json()?)
    }

    /// An engine calls this before it commits, so that a result which does not fit changes nothing.
    pub fn finish(self, changed: u64) -> Result<Answer, Failure> {
        let Self { rows, count, .. } = &self;
        let json = match self.shape {
            Shape::Count if changed == 0 && self.needs_row => return Err(Failure::NoRow),
            Shape::Count if self.spec.is_none() => changed.to_string(),
            Shape::Count => {
                return Ok(Answer::Text(format!(
                    "Changed {changed} row{}.",
                    if changed == 1 { "" } else { "s" }
                )));
            }
            Shape::One(_) | Shape::Wrapped(_, false) if *count == 0 => return Err(Failure::NoRow),
            _ if *count == 0 && self.needs_row => return Err(Failure::NoRow),
            Shape::One(_) => rows.clone(),
            Shape::Wrapped(..) => format!(
                r#"{{"result":{}}}"#,
                if *count == 0 { "null" } else { rows }
            ),
            Shape::List(_) if self.spec.is_none() => format!("[{rows}]"),
            Shape::List(_) => format!(r#"{{"result":[{rows}]}}"#),
            Shape::Page(..) if self.has_more => format!(
                r#"{{"items":[{rows}],"next_cursor":{}}}"#,
                serde_json::Value::from(&*self.last_key)
            ),
            Shape::Page(..) => format!(r#"{{"items":[{rows}]}}"#),
        };
        let json = match self.spec {
            Some(spec) => spec.conform(&json).map_err(|faults| {
                Failure::Unfit(format!("its result breaks the output: {faults}"))
            })?,
            None => json,
        };
        Ok(if self.has_more && matches!(self.shape, Shape::List(_)) {
            Answer::StartOfList(json)
        } else {
            Answer::Json(json)
        })
    }
}

fn write_cell(
    columns: &[String],
    place: usize,
    ty: Type,
    cells: Cells<'_>,
    out: &mut String,
) -> Result<(), String> {
    let name = columns.get(place).ok_or("it has no column")?;
    let cell =
        cells(place).map_err(|problem| format!("the column `{name}` cannot be read: {problem}"))?;
    cell.write(ty, out).map_err(|found| {
        format!("the column `{name}` holds {found}, which is not its field's type")
    })
}
