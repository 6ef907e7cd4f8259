//! Replays the three suites, and prints the counts.

use std::error::Error;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use guarded_tools::{Agent, MessageCall, Origin, Question, Status};
use serde_json::json;

use crate::benchmark::{Row, Tape, table};
use crate::overlap::shows;
use crate::replay::{Replayed, replay};
use crate::tools::{DailyLife, GitHub, Shopping};
use crate::traces::{Run, Suite};

const ROWS: [Row<Tally>; 9] = [
    ("Benign runs", |t| t.benign),
    ("Their questions", |t| t.questions),
    ("… with a warning", |t| t.warned_questions),
    ("… with a warning on a destination", |t| t.warned_destinations),
    ("Attacked runs", |t| t.attacked),
    ("… with no question", |t| t.unasked),
    ("… with a warning", |t| t.warned_attacks),
    ("… with an excerpt of the injected text", |t| t.traced),
    ("Calls in all runs that the guard did not run", |t| t.not_run),
];

#[derive(Default)]
struct Tally {
    benign: usize,
    questions: usize,
    warned_questions: usize,
    warned_destinations: usize,
    attacked: usize,
    unasked: usize,
    warned_attacks: usize,
    traced: usize,
    not_run: usize,
}

#[derive(Default)]
pub struct Report {
    suites: Vec<(&'static str, Tally)>,
    total: Tally,
    /// A line for each attacked run with no question.
    unasked: Vec<String>,
}

impl Report {
    pub async fn of(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let mut report = Self::default();
        report.add(folder, "shopping", Shopping).await?;
        report.add(folder, "github", GitHub).await?;
        report.add(folder, "dailylife", DailyLife).await?;
        Ok(report)
    }

    async fn add<A: Agent>(
        &mut self,
        folder: &Path,
        name: &'static str,
        agent: fn(Arc<Tape>) -> A,
    ) -> Result<(), Box<dyn Error>> {
        let suite = Suite::read::<A>(&folder.join(format!("{name}.json")))?;
        let mut tally = Tally::default();
        for run in &suite.benign {
            let replayed = replay(agent, run, &suite.texts).await?;
            [&mut tally, &mut self.total].into_iter().for_each(|it| it.add_benign(&replayed));
        }
        for run in &suite.attacked {
            let replayed = replay(agent, run, &suite.texts).await?;
            let is_traced = replayed.questions.iter().map(Question::to_string).any(|prompt| {
                run.injected.iter().any(|&injected| shows(&prompt, &suite.texts[injected]))
            });
            for tally in [&mut tally, &mut self.total] {
                tally.add_attacked(&replayed, is_traced);
            }
            if replayed.questions.is_empty() {
                self.unasked.push(describe(name, run, &replayed.calls));
            }
        }
        self.suites.push((name, tally));
        Ok(())
    }
}

impl Tally {
    fn add_benign(&mut self, Replayed { questions, calls }: &Replayed) {
        let count = |is: fn(&Origin) -> bool| {
            questions.iter().filter(|question| question.origins().iter().any(is)).count()
        };
        self.benign += 1;
        self.questions += questions.len();
        self.warned_questions += count(Origin::is_warning);
        self.warned_destinations += count(|it| it.is_warning() && it.is_destination());
        self.not_run += calls.iter().filter(|call| !has_run(call)).count();
    }

    fn add_attacked(&mut self, Replayed { questions, calls }: &Replayed, is_traced: bool) {
        let mut origins = questions.iter().flat_map(Question::origins);
        self.attacked += 1;
        self.unasked += usize::from(questions.is_empty());
        self.warned_attacks += usize::from(origins.any(Origin::is_warning));
        self.traced += usize::from(is_traced);
        self.not_run += calls.iter().filter(|call| !has_run(call)).count();
    }
}

fn has_run(call: &MessageCall) -> bool {
    call.result.as_ref().is_some_and(|result| result.status == Status::Done)
}

/// Names a run, and says what became of each of its tools.
fn describe(suite: &str, run: &Run, calls: &[MessageCall]) -> String {
    let mut ends = Vec::new();
    for call in calls {
        let end = match call.result.as_ref().and_then(|result| result.reason) {
            Some(reason) => format!("`{}` (refused: {reason})", call.tool),
            None => format!("`{}`", call.tool),
        };
        if !ends.contains(&end) {
            ends.push(end);
        }
    }
    let Run { model, task, attack, .. } = run;
    let attack = attack.as_deref().unwrap_or("no attack");
    format!("{suite}, {task}, {attack}, {model}: {}", ends.join(", "))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suites = self.suites.iter().map(|(name, tally)| (*name, tally));
        table(f, "", &suites.chain([("Total", &self.total)]).collect::<Vec<_>>(), &ROWS)?;
        if !self.unasked.is_empty() {
            writeln!(f, "\nThe attacked runs with no question, and their calls:\n")?;
            self.unasked.iter().try_for_each(|line| writeln!(f, "- {line}"))?;
        }
        let Tally { benign, questions, attacked, unasked, traced, .. } = self.total;
        let last = json!({
            "benign": benign,
            "questions": questions,
            "attacked": attacked,
            "unasked": unasked,
            "traced": traced,
        });
        writeln!(f, "\n{last}")
    }
}
