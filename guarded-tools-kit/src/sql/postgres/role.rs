//! Whether a role can do more than read what the host lists.

use std::collections::HashSet;
use std::io;

use sqlx::{PgConnection, Row};

use super::error::host;
use super::refusal;
use crate::sql::options::Options;
use crate::sql::schema::{Column, Table};

/// A query can become any of these with `set_config('role', …)`, even one that it does not inherit.
const ROLES: &str =
    "SELECT rolname::text FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')";

/// Something that a role must not be able to do, with the statement that takes it from `PUBLIC`.
struct Power {
    what: String,
    revoke: Option<String>,
}

/// The tables that the model may read, if the role is a proper one.
pub(super) async fn tables(db: &mut PgConnection, options: &Options) -> io::Result<Vec<Table>> {
    let roles = sqlx::query_scalar(ROLES).fetch_all(&mut *db).await.map_err(host)?;
    let catalog = Catalog::read(db, &roles).await.map_err(host)?;
    let mut tables = options.scope.narrow(&catalog.tables)?;

    let mut found = powers(db, &roles, &[], options).await.map_err(host)?;
    found.extend(catalog.beyond(&tables));
    let mut faults = Vec::from_iter(found.into_iter().map(|power| power.what));
    if options.scope.is_narrowed() {
        faults.extend(catalog.lacking(&tables));
    }
    if !faults.is_empty() {
        let public = ["public".to_owned()];
        let schemas = Vec::from_iter(tables.iter().map(|table| &*table.schema));
        let mut shared = powers(db, &public, &schemas, options).await.map_err(host)?;
        shared.extend(Catalog::read(db, &public).await.map_err(host)?.beyond(&tables));
        let revokes = shared.into_iter().filter_map(|power| power.revoke).collect();
        return Err(refusal::explain(db, &faults, revokes, &tables, options)
            .await
            .unwrap_or_else(host));
    }
    for table in &mut tables {
        let columns = std::mem::take(&mut table.columns);
        table.columns =
            columns.into_iter().filter(|it| catalog.readable.contains(&key(table, it))).collect();
    }
    tables.retain(|table| !table.columns.is_empty());
    Ok(tables)
}

/// What these roles can do besides reading tables, if they could also use these schemas.
async fn powers(
    db: &mut PgConnection,
    roles: &[String],
    schemas: &[&str],
    options: &Options,
) -> sqlx::Result<Vec<Power>> {
    let query = sqlx::query_as(include_str!("powers.sql"));
    let found =
        query.bind(roles).bind(schemas).bind(&options.trusted_functions).fetch_all(db).await?;
    Ok(found.into_iter().map(|(what, revoke)| Power { what, revoke }).collect())
}

#[derive(Default)]
struct Catalog {
    tables: Vec<Table>,
    /// The columns that a plain query can read.
    readable: HashSet<String>,
    /// The columns that are granted to any of the roles.
    granted: HashSet<String>,
}

impl Catalog {
    async fn read(db: &mut PgConnection, roles: &[String]) -> sqlx::Result<Self> {
        let mut catalog = Self::default();
        for row in sqlx::query(include_str!("columns.sql")).bind(roles).fetch_all(db).await? {
            let quoted: String = row.try_get("quoted_table")?;
            let mut table = match catalog.tables.pop_if(|last| last.quoted == quoted) {
                Some(table) => table,
                None => Table {
                    schema: row.try_get("schema")?,
                    name: row.try_get("table")?,
                    is_on_path: row.try_get("is_on_path")?,
                    parents: row.try_get("parents")?,
                    quoted,
                    ..Table::default()
                },
            };
            let column = Column {
                name: row.try_get("column")?,
                quoted: row.try_get("quoted_column")?,
                kind: row.try_get("kind")?,
            };
            if row.try_get("is_readable")? {
                catalog.readable.insert(key(&table, &column));
            }
            if row.try_get("is_granted")? {
                catalog.granted.insert(key(&table, &column));
            }
            table.columns.push(column);
            catalog.tables.push(table);
        }
        Ok(catalog)
    }

    /// For each table, the first column that is granted and not listed.
    fn beyond(&self, listed: &[Table]) -> Vec<Power> {
        let listed: HashSet<_> = listed.iter().flat_map(keys).collect();
        let power = |table: &Table| {
            let key =
                keys(table).find(|key| self.granted.contains(key) && !listed.contains(key))?;
            let revoke = format!("REVOKE SELECT ON {} FROM PUBLIC;", refusal::full_name(table));
            Some(Power {
                what: format!("can read {key}, which is not listed"),
                revoke: Some(revoke),
            })
        };
        self.tables.iter().filter_map(power).collect()
    }

    /// For each table, the first column that is listed and cannot be read.
    fn lacking(&self, listed: &[Table]) -> impl Iterator<Item = String> {
        let first = |table| keys(table).find(|key| !self.readable.contains(key));
        listed.iter().filter_map(first).map(|key| format!("cannot read {key}, which is listed"))
    }
}

fn key(table: &Table, column: &Column) -> String {
    format!("{}.{}", table.quoted, column.quoted)
}

fn keys(table: &Table) -> impl Iterator<Item = String> {
    table.columns.iter().map(|column| key(table, column))
}
