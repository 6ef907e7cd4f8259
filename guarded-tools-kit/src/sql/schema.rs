//! A database's tables, and the part of them that the host lists.

use std::io::{self, ErrorKind};

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    pub schema: String,
    pub name: String,
    /// Whether its name finds it without its schema.
    pub is_on_path: bool,
    /// As a query writes it.
    pub quoted: String,
    pub columns: Vec<Column>,
    /// Whether the host has listed its columns.
    pub is_narrowed: bool,
    /// Whether a module answers for it, which can search one column by way of another.
    pub is_virtual: bool,
    /// The quoted names of the tables that it is a partition of, at any depth.
    #[cfg(feature = "postgres")]
    pub parents: Vec<String>,
    /// Why the database cannot read it.
    pub fault: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub name: String,
    pub quoted: String,
    pub kind: String,
}

/// The listed tables, each with its columns if they are listed too. `None` is the whole database.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope(pub Option<Vec<(String, Option<Vec<String>>)>>);

impl Scope {
    pub fn is_narrowed(&self) -> bool {
        self.0.is_some()
    }

    /// The listed part of `tables`, in their order.
    pub fn narrow(&self, tables: &[Table]) -> io::Result<Vec<Table>> {
        let Some(listed) = &self.0 else {
            return Ok(tables.to_vec());
        };
        let mut kept: Vec<Option<Vec<usize>>> = vec![None; tables.len()];
        for (name, columns) in listed {
            let at = find(tables, name, Table::names).ok_or_else(|| {
                invalid(format!("the database has no table or view named {name:?}"))
            })?;
            if let Some(fault) = &tables[at].fault {
                return Err(invalid(format!("the table or view {name:?} cannot be read: {fault}")));
            }
            if columns.as_ref().is_some_and(Vec::is_empty) {
                return Err(invalid(format!("no column of {name:?} is listed")));
            }
            let kept = kept[at].get_or_insert_default();
            for column in columns.iter().flatten() {
                let found = find(&tables[at].columns, column, |it| vec![it.name.clone()]);
                kept.push(found.ok_or_else(|| {
                    invalid(format!("the table {name:?} has no column named {column:?}"))
                })?);
            }
        }
        tables.iter().zip(kept).filter_map(|(table, kept)| Some(table.with(&kept?))).collect()
    }
}

impl Table {
    fn names(&self) -> Vec<String> {
        let short = self.is_on_path.then(|| self.name.clone());
        short.into_iter().chain([format!("{}.{}", self.schema, self.name)]).collect()
    }

    /// Only the columns at these places, or with no places all of them.
    fn with(&self, places: &[usize]) -> io::Result<Self> {
        let is_kept = |at: &usize| places.is_empty() || places.contains(at);
        let columns = (0..self.columns.len()).filter(is_kept).map(|at| self.columns[at].clone());
        let columns = Vec::from_iter(columns);
        if self.is_virtual && columns.len() < self.columns.len() {
            return Err(invalid(format!(
                "no column of the virtual table {:?} can be hidden, since a search of one column \
                 can test the others; list the whole table, or a view of it",
                self.name
            )));
        }
        Ok(Self { columns, is_narrowed: !places.is_empty(), ..self.clone() })
    }

    pub fn column_list(&self) -> String {
        Vec::from_iter(self.columns.iter().map(|column| &*column.quoted)).join(", ")
    }
}

/// An exact name goes before one in another letter case.
fn find<T>(all: &[T], wanted: &str, names: impl Fn(&T) -> Vec<String>) -> Option<usize> {
    let by = |is_same: fn(&str, &str) -> bool| {
        all.iter().position(|it| names(it).iter().any(|name| is_same(name, wanted)))
    };
    by(str::eq).or_else(|| by(str::eq_ignore_ascii_case))
}

fn invalid(text: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, text)
}

/// What `list_tables` gives. Names take the room first, so that a large schema loses columns before
/// it loses tables.
pub(super) fn listing(
    dialect: &str,
    zone: Option<&str>,
    tables: &[Table],
    max_bytes: usize,
) -> String {
    if tables.is_empty() {
        return format!("No table of this {dialect} database can be read.");
    }
    let mut room = max_bytes;
    let mut fits = |bytes: usize| room.checked_sub(bytes).map(|left| room = left).is_some();
    let names = tables.iter().map(|table| table.quoted.clone());
    let mut lines = Vec::from_iter(names.take_while(|name| fits(name.len() + 1)));
    let (missing, mut is_whole) = (tables.len() - lines.len(), true);
    for (line, table) in lines.iter_mut().zip(tables) {
        let column = |it: &Column| format!("{} {}", it.quoted, it.kind).trim_end().to_owned();
        let columns = match &table.fault {
            Some(fault) => format!(" cannot be read: {fault}"),
            None => format!("({})", Vec::from_iter(table.columns.iter().map(column)).join(", ")),
        };
        match fits(columns.len()) {
            true => *line += &columns,
            false => is_whole = false,
        }
    }
    if !is_whole {
        lines.push("The list is cut: `SELECT * FROM name LIMIT 0` gives a table's columns.".into());
    }
    if missing > 0 {
        lines.push(format!("The list is cut: {missing} more tables are not shown."));
    }
    let zone = zone.map(|zone| format!(" The time zone is {zone}.")).unwrap_or_default();
    format!("The dialect is {dialect}.{zone}\n{}", lines.join("\n"))
}
