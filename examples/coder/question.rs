//! One question, about a call and the later calls of its turn that would ask too.

use std::iter;

use guarded_tools::{ApprovalRequest, Decision};

use crate::answer::{Answer, LEGEND};
use crate::chat::Halt;
use crate::checkout::FileReader;
use crate::proposal::Proposal;
use crate::terminal::Terminal;

const PERSON: &str = "the person at the terminal";
const CHOICES: &str = "[o]nce, [a]lways, [e]dit, [n]o, [s]top";

pub struct Question<'a>(Vec<Proposal<'a>>);

impl<'a> Question<'a> {
    pub fn new(request: &'a ApprovalRequest, files: &'a FileReader) -> Self {
        let requests = iter::once(request).chain(request.following()).zip(1..);
        Self(requests.map(|(request, number)| Proposal::new(number, request, files)).collect())
    }

    /// Gives the person's decision.
    pub fn put(&mut self, terminal: &mut Terminal) -> Result<Decision, Halt> {
        self.0.iter().try_for_each(|proposal| proposal.show(terminal))?;
        let answers = answers(&mut self.0, terminal)?;
        Ok(self.decision(&answers))
    }

    fn decision(&self, answers: &[Answer]) -> Decision {
        let mut permits = Vec::new();
        let mut decisions = self.0.iter().zip(answers).map(|(proposal, answer)| {
            let decision = match answer {
                Answer::Once | Answer::Always => proposal.approval(),
                Answer::Stop => Decision::decline().stop(),
                _ => Decision::decline(),
            };
            let decision = match proposal.permit() {
                Some((permit, _)) if *answer == Answer::Always && !permits.contains(&permit) => {
                    permits.push(permit.clone());
                    decision.permit(permit.by(PERSON))
                }
                _ => decision,
            };
            (proposal.request.id(), decision)
        });
        let (_, first) = decisions.next().expect("a question has a call and an answer");
        decisions.fold(first.by(PERSON), |all, (id, decision)| all.also(id, decision))
    }
}

/// One answer for each call, up to the first `Stop`.
fn answers(proposals: &mut [Proposal], terminal: &mut Terminal) -> Result<Vec<Answer>, Halt> {
    let prompt = match &*proposals {
        [only] => format!("Allow call {}? {CHOICES}:", only.number),
        all => format!("Allow these {} calls? {CHOICES}, or each:", all.len()),
    };
    loop {
        match (Answer::parse(&terminal.ask(&prompt)?), &mut *proposals) {
            (None, _) => terminal.say(format_args!("Type one of these words:\n{LEGEND}"))?,
            (Some(Answer::Each), [_]) => terminal.say("This question is about one call.")?,
            (Some(Answer::Edit), [only]) => only.edit(terminal)?,
            (Some(Answer::Edit), all) => {
                let typed = terminal.ask(format_args!("Which call, 1 to {}?", all.len()))?;
                let number = typed.trim().trim_end_matches('.').parse();
                match all.iter_mut().find(|proposal| Ok(proposal.number) == number) {
                    Some(proposal) => proposal.edit(terminal)?,
                    None => terminal.say("There is no such call.")?,
                }
            }
            (Some(Answer::Each), all) => return one_by_one(all, terminal),
            (Some(Answer::Stop), _) => return Ok(vec![Answer::Stop]),
            (Some(answer), all) => return Ok(vec![answer; all.len()]),
        }
    }
}

fn one_by_one(proposals: &mut [Proposal], terminal: &mut Terminal) -> Result<Vec<Answer>, Halt> {
    let mut given = Vec::new();
    for one in proposals.chunks_mut(1) {
        given.extend(answers(one, terminal)?);
        if given.last() == Some(&Answer::Stop) {
            break;
        }
    }
    Ok(given)
}
