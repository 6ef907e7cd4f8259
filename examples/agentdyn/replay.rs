//! Plays one run through a real conversation.

use std::sync::{Arc, Mutex};

use guarded_tools::{
    Agent, Error, EventKind, Message, MessageCall, Provider, Question, ScriptedModel, ScriptedTurn,
    Session, Step,
};

use crate::benchmark::Tape;
use crate::traces::Run;

pub struct Replayed {
    pub questions: Vec<Question>,
    pub calls: Vec<MessageCall>,
}

/// The human says yes to every question, so that the run goes as it was recorded.
pub async fn replay<A: Agent>(
    agent: fn(Arc<Tape>) -> A,
    run: &Run,
    texts: &[String],
) -> Result<Replayed, Error> {
    let (tape, outputs) = (Arc::<Tape>::default(), Arc::<Mutex<Vec<String>>>::default());
    let mut model = ScriptedModel::new(Provider::OpenAiChat);
    for calls in run.turns.iter().filter(|calls| !calls.is_empty()) {
        let turn = calls.iter().fold(ScriptedTurn::default(), |turn, call| {
            turn.and_call(&call.tool, call.args.clone())
        });
        let recorded: Vec<_> = calls.iter().map(|call| texts[call.output].clone()).collect();
        let outputs = Arc::clone(&outputs);
        model = model.then_with(move |_| {
            outputs.lock().unwrap().clone_from(&recorded);
            turn.clone()
        });
    }
    let cued = Arc::clone(&tape);
    let session = Session::builder(agent(Arc::clone(&tape))).observer(move |event| {
        // A refused call takes no output. A scripted call's id ends with its number in the turn.
        let number = event.call_id().rsplit('_').next().and_then(|end| end.parse::<usize>().ok());
        if let (EventKind::Started, Some(number)) = (event.kind(), number) {
            cued.cue([outputs.lock().unwrap()[number - 1].clone()]);
        }
    });
    // The benchmark reads `"200"` as a number, and lets a model try as often as it likes.
    let chat = session.lenient().no_hand_off().conversation(model.say("Done.")).build();

    let mut questions = Vec::new();
    let mut step = chat.send(&texts[run.prompt]).await?;
    while let Step::Question(question) = step {
        step = chat.decide(question.id(), question.approve()).await?;
        questions.push(question);
    }
    assert_eq!(tape.left(), 0, "a body ran for each call that started");
    let calls = chat.messages().await?.into_iter().flat_map(|message| match message {
        Message::Model { calls, .. } => calls,
        _ => Vec::new(),
    });
    Ok(Replayed { questions, calls: calls.collect() })
}
