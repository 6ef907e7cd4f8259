//! The database, and the two narrow handles to it that the agent gets.

use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use guarded_tools::capability;
use rusqlite::{Connection, OpenFlags, Params, Row};
use serde::Serialize;
use tempfile::TempDir;

const SAMPLE: &str = "
    CREATE TABLE contacts (
        id                TEXT PRIMARY KEY,
        org               TEXT NOT NULL,
        owner_id          TEXT NOT NULL,
        discount_approved INTEGER NOT NULL,
        display_name      TEXT NOT NULL,
        note              TEXT NOT NULL
    );
    INSERT INTO contacts VALUES
        ('C-42', 'north', 'support-7', FALSE, 'Анна', ''),
        ('C-43', 'north', 'support-7', TRUE, 'Sample customer', 'Prefers email.'),
        ('C-77', 'south', 'support-9', FALSE, 'Customer of another organization', '');
";

/// A whole row, which only the host sees.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contact {
    pub id: String,
    pub owner_id: String,
    pub discount_approved: bool,
    pub display_name: String,
    pub note: String,
}

/// The part of a row that the model may read.
#[derive(Debug, Serialize)]
pub struct Card {
    pub id: String,
    pub display_name: String,
    pub note: String,
}

/// The columns that the model may change.
#[derive(Clone, Debug, PartialEq)]
pub struct Changes {
    pub display_name: Option<String>,
    pub note: Option<String>,
}

type WriteLog = Arc<Mutex<Vec<(String, Changes)>>>;

/// A sample CRM in a temporary file.
pub struct Crm {
    folder: Arc<TempDir>,
    writes: WriteLog,
}

impl Crm {
    pub fn sample() -> Result<Self, Box<dyn Error>> {
        let crm = Self { folder: Arc::new(TempDir::new()?), writes: WriteLog::default() };
        crm.connect(OpenFlags::default())?.execute_batch(SAMPLE)?;
        Ok(crm)
    }

    pub fn reader(&self, org: &str) -> rusqlite::Result<CrmReader> {
        self.scoped(org, OpenFlags::SQLITE_OPEN_READ_ONLY).map(CrmReader)
    }

    pub fn writer(&self, org: &str) -> rusqlite::Result<CrmWriter> {
        let db = self.scoped(org, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        Ok(CrmWriter { db, writes: Arc::clone(&self.writes) })
    }

    pub fn contact(&self, id: &str) -> rusqlite::Result<Contact> {
        let sql =
            "SELECT id, owner_id, discount_approved, display_name, note FROM contacts WHERE id = ?";
        self.connect(OpenFlags::SQLITE_OPEN_READ_ONLY)?.query_row(sql, [id], |row| {
            let (id, owner_id, discount_approved, display_name, note) = row.try_into()?;
            Ok(Contact { id, owner_id, discount_approved, display_name, note })
        })
    }

    /// Every update that a writer was asked for, with its contact's id.
    pub fn writes(&self) -> Vec<(String, Changes)> {
        lock(&self.writes).clone()
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("crm.sqlite")
    }

    fn connect(&self, flags: OpenFlags) -> rusqlite::Result<Connection> {
        Connection::open_with_flags(self.path(), flags)
    }

    fn scoped(&self, org: &str, flags: OpenFlags) -> rusqlite::Result<Scoped> {
        let connection = Mutex::new(self.connect(flags)?);
        Ok(Scoped { connection, org: org.to_owned(), _folder: Arc::clone(&self.folder) })
    }
}

/// A connection and the one organization that it is used for.
struct Scoped {
    connection: Mutex<Connection>,
    org: String,
    _folder: Arc<TempDir>,
}

impl Scoped {
    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        lock(&self.connection).query_row(sql, params, read)
    }

    fn has(&self, id: &str) -> rusqlite::Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM contacts WHERE org = ? AND id = ?)";
        self.row(sql, [&self.org, id], |row| row.get(0))
    }
}

/// Reads one organization's contacts over a read-only connection. Notes hold what customers said.
#[capability(permissions = "read:crm", external_data = true, data_scope = "session")]
pub struct CrmReader(Scoped);

impl CrmReader {
    pub fn has(&self, id: &str) -> rusqlite::Result<bool> {
        self.0.has(id)
    }

    pub fn card(&self, id: &str) -> rusqlite::Result<Card> {
        let sql = "SELECT id, display_name, note FROM contacts WHERE org = ? AND id = ?";
        self.0.row(sql, [&self.0.org, id], |row| {
            let (id, display_name, note) = row.try_into()?;
            Ok(Card { id, display_name, note })
        })
    }
}

/// Changes two columns of one organization's contacts.
#[capability(permissions = "write:crm", external_data = false, data_scope = "session")]
pub struct CrmWriter {
    db: Scoped,
    writes: WriteLog,
}

impl CrmWriter {
    pub fn has(&self, id: &str) -> rusqlite::Result<bool> {
        self.db.has(id)
    }

    pub fn update(&self, id: &str, changes: Changes) -> rusqlite::Result<()> {
        lock(&self.writes).push((id.to_owned(), changes.clone()));
        let sql = "UPDATE contacts
                   SET display_name = coalesce(?, display_name), note = coalesce(?, note)
                   WHERE org = ? AND id = ? RETURNING id";
        self.db.row(sql, (changes.display_name, changes.note, &self.db.org, id), |_| Ok(()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_readers_connection_cannot_write() {
        let crm = Crm::sample().unwrap();
        let reader = crm.reader("north").unwrap();
        let error = lock(&reader.0.connection).execute("DELETE FROM contacts", []).unwrap_err();
        assert_eq!(error.sqlite_error_code(), Some(rusqlite::ErrorCode::ReadOnly));
        assert!(reader.has("C-42").unwrap());
    }
}
