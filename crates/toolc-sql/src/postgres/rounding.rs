//! Finds the parameters that PostgreSQL would round. It rounds in silence, and a parameter's type does not say to what.

use tokio_postgres::Client;
use tokio_postgres::types::{Kind, Type};

use super::plan::{Plan, explain};
use crate::failure::Failure;

/// For each parameter, the digits after the point that its column or cast keeps.
///
/// The statement is planned with every parameter null, and again with a value for one parameter. The new casts in the
/// second plan belong to that parameter.
pub(super) async fn scales(
    client: &Client,
    sql: &str,
    parameters: &[Type],
) -> Result<Vec<Option<usize>>, Failure> {
    let mut scales = vec![None; parameters.len()];
    if parameters.iter().all(|ty| sample(ty).is_none()) {
        return Ok(scales);
    }
    let nulls = vec!["null"; parameters.len()];
    let unrelated = cast_scales(&explain(client, sql, Plan::Custom, &nulls).await?);
    for (place, ty) in parameters.iter().enumerate() {
        let Some(sample) = sample(ty) else { continue };
        let mut literals = nulls.clone();
        literals[place] = &sample;
        let found = cast_scales(&explain(client, sql, Plan::Custom, &literals).await?);
        let count = |scales: &[usize], scale| scales.iter().filter(|each| **each == scale).count();
        let own = found
            .iter()
            .copied()
            .filter(|scale| count(&found, *scale) > count(&unrelated, *scale));
        scales[place] = own.chain(domain_scale(client, ty).await?).min();
    }
    Ok(scales)
}

/// A literal of a type that can be rounded.
fn sample(ty: &Type) -> Option<String> {
    match (ty, ty.kind()) {
        (&Type::NUMERIC, _) => Some("'0'".to_owned()),
        (&Type::TIMESTAMP | &Type::TIMESTAMPTZ, _) => Some("'2001-01-01'".to_owned()),
        (&Type::TIME, _) => Some("'00:00'".to_owned()),
        (_, Kind::Domain(inner)) => sample(inner),
        (_, Kind::Array(inner)) => {
            sample(inner).map(|item| format!("'{{{}}}'", item.trim_matches('\'')))
        }
        _ => None,
    }
}

/// The scales of casts such as `0.00::numeric(10,2)` and `'…'::timestamp(0) with time zone`, but for those of nulls.
fn cast_scales(plan: &str) -> Vec<usize> {
    let scale = |(at, _): (usize, &str)| {
        let (value, cast) = plan.split_at(at);
        let modifier = ["::numeric(", "::timestamp(", "::time("]
            .iter()
            .find_map(|start| cast.strip_prefix(start))?;
        let last = modifier.split(')').next()?.rsplit(',').next()?;
        (!value.ends_with("NULL")).then(|| last.parse().unwrap_or(0))
    };
    plan.match_indices("::").filter_map(scale).collect()
}

/// A domain's own modifier is in no plan.
async fn domain_scale(client: &Client, mut ty: &Type) -> Result<Option<usize>, Failure> {
    let mut domains = Vec::new();
    while let Kind::Domain(inner) | Kind::Array(inner) = ty.kind() {
        domains.push(ty.oid());
        ty = inner;
    }
    if domains.is_empty() {
        return Ok(None);
    }
    let sql = "select '::' || format_type(typbasetype, typtypmod) from pg_type where oid = any($1) and typtype = 'd'";
    let rows = client
        .query_typed(sql, &[(&domains, Type::OID_ARRAY)])
        .await?;
    let casts = rows.iter().filter_map(|row| row.try_get::<_, &str>(0).ok());
    Ok(casts.flat_map(cast_scales).min())
}
