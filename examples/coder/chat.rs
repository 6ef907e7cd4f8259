//! The host's loop: it runs the model's turns, and takes their questions to the person.

use std::error::Error;
use std::sync::mpsc::{self, Receiver};

use guarded_tools::{
    ApprovalRequest, ErrorKind, Event, EventKind, Outcome, Session, Status, ToolCall, Turn,
    block_on,
};
use serde_json::Value;

use crate::agent::Coder;
use crate::checkout::FileReader;
use crate::model::{Call, Task};
use crate::proposal::main_argument;
use crate::question::Question;
use crate::terminal::Terminal;

pub struct Chat<'a> {
    pub session: Session<Coder>,
    pub terminal: Terminal<'a>,
    /// How many calls the model has made in this task.
    pub calls: usize,
    /// How many questions the person has been asked in this task.
    pub questions: usize,
    files: FileReader,
    starts: Receiver<Event>,
}

/// Why a task ends early.
#[derive(Debug)]
pub enum Halt {
    /// The person said stop, or the input has ended.
    Stopped,
    Failed(Box<dyn Error>),
}

impl<E: Error + 'static> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl<'a> Chat<'a> {
    pub fn new(coder: Coder, terminal: Terminal<'a>) -> Self {
        let (files, (started, starts)) = (coder.reader.clone(), mpsc::channel());
        let session = Session::builder(coder)
            .look_ahead()
            .observe_values()
            .observer(move |event| {
                if event.kind() == EventKind::Started {
                    let _ = started.send(event.clone());
                }
            })
            .build();
        Self { session, terminal, calls: 0, questions: 0, files, starts }
    }

    pub fn play(&mut self, task: &Task) -> Result<(), Box<dyn Error>> {
        (self.calls, self.questions) = (0, 0);
        self.terminal.say(format_args!("You: {}\n", task.request))?;
        block_on(self.session.user_message(task.request))?;
        match (task.script)(self) {
            Ok(answer) => self.terminal.say(format_args!("\nModel: {answer}"))?,
            Err(Halt::Stopped) => self.terminal.say("\nThe task is stopped.")?,
            Err(Halt::Failed(error)) => return Err(error),
        }
        Ok(())
    }

    /// Runs one reply's calls, until each has its result.
    pub fn turn(&mut self, calls: &[Call]) -> Result<Turn, Halt> {
        let sent = calls.iter().zip(self.calls..).map(|((tool, arguments), number)| {
            ToolCall::new(format!("call_{number}"), *tool, arguments.to_string())
        });
        self.calls += calls.len();
        let mut turn = block_on(self.session.call_all(sent));
        let mut logged = 0;
        loop {
            let starts: Vec<_> = self.starts.try_iter().collect();
            let unlogged = turn.outcomes().iter().zip(calls).skip(logged);
            for (outcome, (_, sent)) in unlogged.take_while(|(o, _)| o.status() != Status::Pending)
            {
                self.log(outcome, sent, &starts)?;
                logged += 1;
            }
            match turn.approval() {
                Some(request) => turn = self.ask(request)?,
                None if turn.is_stopped() => return Err(Halt::Stopped),
                None => return Ok(turn),
            }
        }
    }

    /// Gives the turn as it stands after the answer.
    fn ask(&mut self, request: &ApprovalRequest) -> Result<Turn, Halt> {
        self.questions += 1;
        self.terminal.say(format_args!("\nQuestion {}", self.questions))?;
        let mut question = Question::new(request, &self.files);
        loop {
            let decision = match question.put(&mut self.terminal) {
                Ok(answered) => answered,
                Err(Halt::Stopped) => {
                    let turn = block_on(self.session.interrupt())?.pop();
                    return turn.ok_or(Halt::Stopped);
                }
                Err(failed) => return Err(failed),
            };
            self.terminal.say("")?;
            match block_on(self.session.resolve(request.id(), decision)) {
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::InvalidDecision | ErrorKind::InvalidPermit
                    ) =>
                {
                    self.terminal.say("Nothing ran, and the question stands:")?;
                    self.terminal.quote(&error.to_string())?;
                }
                resolved => return Ok(resolved?),
            }
        }
    }

    /// The start of a call says what really ran, and on whose word.
    fn log(&mut self, outcome: &Outcome, sent: &Value, starts: &[Event]) -> Result<(), Halt> {
        let start = starts.iter().find(|start| start.call_id() == outcome.call_id());
        let arguments = start.and_then(Event::arguments).unwrap_or(sent);
        let note = match (start, outcome.reason()) {
            (Some(start), _) if start.edited() => " (as you edited it)".to_owned(),
            (Some(start), _) if start.permit_id().is_some() => " (you said always)".to_owned(),
            (None, Some(reason)) => format!(" ({reason})"),
            _ => String::new(),
        };
        let (status, tool) = (outcome.status(), outcome.tool());
        let subject = &arguments[main_argument(tool)];
        self.terminal.item(&format!("{status:9} {tool} {subject}{note}"))?;
        // Cargo sums up a failure in its last line.
        if let Some(line) = outcome.error().and_then(|error| error.trim_end().lines().last()) {
            self.terminal.quote(line)?;
        }
        Ok(())
    }
}
