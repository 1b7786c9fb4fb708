//! A statement's plan, as text. Only the plan shows what the statement writes to.

use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, SimpleQueryMessage};

use crate::failure::Failure;

pub(super) enum Plan {
    /// For any values.
    Generic,
    /// For the given values, which it shows as constants of the types that they end up with.
    Custom,
}

/// `sql` has been prepared in the open transaction, so it is one statement. The text is blank for one that has no plan, such as `call`.
pub(super) async fn explain(
    client: &Client,
    sql: &str,
    plan: Plan,
    literals: &[&str],
) -> Result<String, Failure> {
    let mode = match plan {
        Plan::Generic => "force_generic_plan",
        Plan::Custom => "force_custom_plan",
    };
    let values = match literals {
        [] => String::new(),
        _ => format!("({})", literals.join(", ")),
    };
    let prepare = format!(
        "savepoint planning; set local plan_cache_mode = {mode}; prepare toolc_plan as {sql}\n"
    );
    let is_prepared = client.batch_execute(&prepare).await.is_ok();
    let explain = format!("explain (verbose, costs off) execute toolc_plan{values}");
    let explained = client.simple_query(&explain).await;
    let undo = match is_prepared {
        true => "rollback to planning; deallocate toolc_plan",
        false => "rollback to planning",
    };
    client.batch_execute(undo).await?;
    let line = |message: &SimpleQueryMessage| match message {
        SimpleQueryMessage::Row(row) => Some(format!("{}\n", row.try_get(0).ok()??)),
        _ => None,
    };
    match explained {
        Ok(messages) => Ok(messages.iter().filter_map(line).collect()),
        Err(error) if error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Err(error.into()),
        Err(_) => Ok(String::new()),
    }
}
