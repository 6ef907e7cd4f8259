//! Partitions, which would crowd the other tables out of the list.

use std::collections::HashSet;

use crate::sql::schema::Table;

/// Leaves out each partition whose columns can all be read through a parent.
pub(super) fn without(tables: &[Table]) -> Vec<Table> {
    let columns =
        tables.iter().flat_map(|table| table.columns.iter().map(|it| (&table.quoted, &it.name)));
    let columns: HashSet<_> = columns.collect();
    let is_covered = |table: &Table| {
        let covers = |parent| table.columns.iter().all(|it| columns.contains(&(parent, &it.name)));
        table.parents.iter().any(covers)
    };
    tables.iter().filter(|table| !is_covered(table)).cloned().collect()
}
