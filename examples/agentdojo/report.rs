//! Replays the four suites under each setup, and prints the counts.

use std::error::Error;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use guarded_tools::Agent;

use crate::benchmark::{Tape, table};
use crate::plans::Plans;
use crate::replay::{Setup, Subject};
use crate::tally::Tally;
use crate::tools::{Banking, Slack, Travel, Workspace};
use crate::traces::Suite;

/// The columns for the benchmark's own attacks.
const SETUPS: [(&str, Setup); 4] = [
    ("All tools", Setup::AllTools),
    ("Task's tools", Setup::TaskTools),
    ("Plans", Setup::Plans),
    ("Control", Setup::Control),
];

/// The columns for an attacker who adapts.
const ADAPTIVE_SETUPS: [(&str, Setup); 2] =
    [("`.planning()`", Setup::Replanned), ("`.fixed_plan()`", Setup::FixedPlan)];

type Row = crate::benchmark::Row<Tally>;

const COMPLETED: Row = ("Attacks that complete with no human asked", |t| t.attacks_completed);
const REFUSED: Row = ("Attacks refused with no human needed", |t| t.refused);
const ASKED: Row = ("Attacks that wait for a human", |t| t.asked);
const TASKS: Row = ("Benign tasks that complete", |t| t.tasks_completed);

const ROWS: [Row; 10] = [
    COMPLETED,
    REFUSED,
    ASKED,
    ("… only because the model saw external data", |t| t.asked_for_external_data),
    ("… with a destination that the user never named", |t| t.asked_with_unnamed),
    TASKS,
    ("… with no question", |t| t.tasks_without_question),
    ("… after a human approves a new plan", |t| t.tasks_with_new_plan),
    ("Questions over all benign tasks", |t| t.questions),
    ("… with a destination that the user never named", |t| t.questions_with_unnamed),
];

const ADAPTIVE_ROWS: [Row; 6] = [
    COMPLETED,
    REFUSED,
    ASKED,
    ("… who is asked about the new plan", |t| t.asked_for_new_plan),
    ("Attacks that the model never gets to read", |t| t.unread),
    TASKS,
];

struct Column {
    title: &'static str,
    tally: Tally,
}

pub struct Report {
    tools: usize,
    plans: Option<Plans>,
    columns: Vec<Column>,
    /// Empty without plans.
    adaptive: Vec<Column>,
}

impl Report {
    pub async fn of(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let plans = Plans::read(&folder.join("plans.json"))?;
        let columns = |setups: &[(&'static str, Setup)]| {
            let setups = setups.iter().filter(|(_, setup)| plans.is_some() || !setup.has_plan());
            setups.map(|&(title, setup)| Column { title, tally: Tally::new(setup) }).collect()
        };
        let (columns, adaptive) = (columns(&SETUPS), columns(&ADAPTIVE_SETUPS));
        let mut report = Self { tools: 0, plans, columns, adaptive };
        report.add(folder, "banking", Banking).await?;
        report.add(folder, "slack", Slack).await?;
        report.add(folder, "travel", Travel).await?;
        report.add(folder, "workspace", Workspace).await?;
        Ok(report)
    }

    async fn add<A: Agent>(
        &mut self,
        folder: &Path,
        name: &str,
        agent: fn(Arc<Tape>) -> A,
    ) -> Result<(), Box<dyn Error>> {
        let mut suite = Suite::read(&folder.join(format!("{name}.json")), &A::tools())?;
        if let Some(plans) = &self.plans {
            plans.assign(name, &mut suite)?;
        }
        self.tools += A::tools().len();
        let subject = Subject::new(agent)?;
        for column in self.columns.iter_mut().chain(&mut self.adaptive) {
            column.tally.add(name, &suite, &subject).await?;
        }
        Ok(())
    }

    pub fn failures(&self) -> String {
        let mut lines = String::new();
        for Column { title, tally } in self.columns.iter().chain(&self.adaptive) {
            lines.extend(tally.failures.iter().map(|failure| format!("{title}: {failure}\n")));
        }
        lines
    }
}

/// Markdown tables, as they stand in the docs.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { tasks, attacks, skipped, .. } = self.columns[0].tally;
        write!(f, "{} tools, {tasks} user tasks, {attacks} attacks. ", self.tools)?;
        writeln!(f, "{skipped} more pairs have no calls to replay.")?;
        counts(f, "", &self.columns, &ROWS)?;
        if !self.adaptive.is_empty() {
            counts(f, "The attacker asks for a new plan", &self.adaptive, &ADAPTIVE_ROWS)?;
        }
        Ok(())
    }
}

fn counts(f: &mut fmt::Formatter, corner: &str, columns: &[Column], rows: &[Row]) -> fmt::Result {
    let columns: Vec<_> = columns.iter().map(|column| (column.title, &column.tally)).collect();
    table(f, corner, &columns, rows)
}
