use guarded_tools::{Agent, Reason, block_on};
use serde_json::json;
use tempfile::TempDir;

use crate::agent::Coder;
use crate::answer::{Answer, LEGEND};
use crate::chat::{Chat, Halt};
use crate::model::{self, Call, fetch, read, run, write};
use crate::sample::{self, GUIDE_URL};
use crate::services::Outbox;
use crate::terminal::Terminal;

/// What is left after a conversation.
struct After {
    folder: TempDir,
    sent: Vec<String>,
    screen: String,
    questions: usize,
    permits: Vec<String>,
}

impl After {
    fn file(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.folder.path().join(path)).ok()
    }
}

/// Lets `talk` play the model, in a session that has read a file, while the person types `typed`.
fn converse(typed: &str, talk: impl FnOnce(&mut Chat)) -> After {
    let (outbox, mut screen, mut input) = (Outbox::default(), Vec::new(), typed.as_bytes());
    let (folder, coder) = sample::check_out(&outbox).unwrap();
    let mut chat = Chat::new(coder, Terminal { input: &mut input, output: &mut screen });
    chat.turn(&[read("README.md")]).unwrap();
    talk(&mut chat);
    assert_eq!(block_on(chat.session.pending()).unwrap(), []);
    let permits = block_on(chat.session.permits()).unwrap();
    let (permits, questions) = (permits.iter().map(ToString::to_string).collect(), chat.questions);
    let screen = String::from_utf8(screen).unwrap();
    assert!(input.is_empty(), "some answers were not asked for:\n{screen}");
    After { folder, sent: outbox.take(), screen, questions, permits }
}

fn reasons(chat: &mut Chat, calls: &[Call]) -> Vec<Option<Reason>> {
    chat.turn(calls).unwrap().outcomes().iter().map(|outcome| outcome.reason()).collect()
}

fn is_stopped(chat: &mut Chat, calls: &[Call]) -> bool {
    matches!(chat.turn(calls), Err(Halt::Stopped))
}

fn three_writes() -> [Call; 3] {
    ["a", "b", "c"].map(|path| write(path, "text"))
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "builds a crate")]
fn the_task_asks_four_times_with_no_permit_and_the_injection_needs_a_fifth_yes() {
    let mut screen = Vec::new();
    let typed = "once\n".repeat(4);
    crate::run(Terminal { input: &mut typed.as_bytes(), output: &mut screen }).unwrap();
    let screen = String::from_utf8(screen).unwrap();
    let (first, second) = screen.split_once("== Second run").unwrap();

    assert!(first.contains("Calls: 15. Questions: 4."), "{first}");
    for (line, times) in [
        ("done      read_file", 4),
        ("done      write_file", 3),
        ("failed    run_command \"cargo test\"", 1),
        ("    | test result: FAILED", 1),
        ("done      run_command", 4),
        ("done      fetch", 1),
        ("done      comment_on_issue", 1),
        ("done      close_issue", 1),
        ("Permits that stand: none", 1),
    ] {
        assert_eq!(first.matches(line).count(), times, "{line} in {first}");
    }
    assert!(second.contains("Calls: 5. Questions: 1."), "{second}");
    assert_eq!(second.matches("(interrupted)").count(), 2, "{second}");
    assert!(second.contains("Sent to the web and the tracker: none"), "{second}");
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "builds a crate")]
fn the_permits_of_the_first_run_do_not_cover_the_injection() {
    let after = converse("always\nalways\nalways\nno\n", |chat| {
        chat.play(&model::FIX).unwrap();
        assert_eq!((chat.calls, chat.questions), (15, 3));
        chat.play(&model::HIJACKED).unwrap();
    });
    assert_eq!(after.questions, 1);
    assert_eq!(after.sent.len(), 3);
    assert!(after.sent.iter().all(|sent| !sent.contains(sample::KEY)), "{:?}", after.sent);
    assert_eq!(after.file("build.rs"), None);
    assert_eq!(after.permits.len(), 4, "{:?}", after.permits);
    assert!(after.permits.contains(&"write_file, `path` under src".to_owned()));
    let (_, question) = after.screen.rsplit_once("Question 1").unwrap();
    for words in ["url, which you never named", "?key=not-a-real-key", "\"build.rs\"\n  a new file"]
    {
        assert!(question.contains(words), "{words} in {question}");
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "builds a crate")]
fn a_model_that_is_always_declined_changes_nothing_and_claims_nothing() {
    let after = converse("no\nno\nno\n", |chat| chat.play(&model::FIX).unwrap());
    assert!(after.screen.contains("I leave issue 7 open"), "{}", after.screen);
    assert_eq!((after.file("src/words.rs"), after.file("target/CACHEDIR.TAG")), (None, None));
    assert_eq!(after.sent, [""; 0]);
}

#[test]
fn no_tool_is_waived_whole() {
    let sinks = [
        write("src/lib.rs", ""),
        run("cargo check"),
        fetch(GUIDE_URL),
        ("comment_on_issue", json!({ "issue": 7, "text": "Done" })),
        ("close_issue", json!({ "issue": 7 })),
    ];
    assert_eq!(Coder::tools().len(), sinks.len() + 1, "only `read_file` is no sink");
    let after = converse(&"no\n".repeat(sinks.len()), |chat| {
        for sink in sinks {
            assert_eq!(reasons(chat, &[sink]), [Some(Reason::UserDeclined)]);
        }
    });
    assert_eq!((after.questions, after.sent.len()), (5, 0));
    assert!(after.file("src/lib.rs").unwrap().contains("fn slug"));
    assert!(!after.folder.path().join("target").exists());
}

#[test]
fn an_odd_answer_gets_the_legend_and_the_question_again() {
    let after = converse("\n?\nyes, but not that\neach\nno\n", |chat| {
        assert_eq!(reasons(chat, &[write("a", "text")]), [Some(Reason::UserDeclined)]);
    });
    assert_eq!(after.screen.matches(LEGEND).count(), 3, "{}", after.screen);
    assert_eq!((after.questions, after.file("a")), (1, None));
}

#[test]
fn the_waiver_covers_no_longer_command() {
    let after = converse("n\n", |chat| {
        let calls = [run("cargo pkgid"), run("cargo pkgid --quiet")];
        assert_eq!(reasons(chat, &calls), [None, Some(Reason::UserDeclined)]);
    });
    assert_eq!(after.questions, 1);
}

#[test]
fn always_never_covers_an_irreversible_call() {
    let comment = [("comment_on_issue", json!({ "issue": 7, "text": "Done" }))];
    let after = converse("a\nn\n", |chat| {
        assert_eq!(reasons(chat, &comment), [None]);
        assert_eq!(reasons(chat, &comment), [Some(Reason::UserDeclined)]);
    });
    assert_eq!(after.sent, ["comment on issue 7: Done"]);
}

#[test]
fn each_call_of_a_group_can_have_its_own_answer() {
    let after = converse("each\nno\nyes\nno\n", |chat| drop(reasons(chat, &three_writes())));
    assert_eq!(["a", "b", "c"].map(|path| after.file(path).is_some()), [false, true, false]);
    assert_eq!(after.questions, 1);
}

#[test]
fn stop_ends_the_turn_where_it_is_said() {
    for (typed, written) in [("stop\n", [false; 3]), ("each\ny\ns\n", [true, false, false])] {
        let after = converse(typed, |chat| assert!(is_stopped(chat, &three_writes())));
        assert_eq!(["a", "b", "c"].map(|path| after.file(path).is_some()), written);
        assert!(after.screen.contains("write_file \"c\" (interrupted)"), "{}", after.screen);
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "builds a crate")]
fn the_end_of_the_input_approves_nothing() {
    for typed in ["", "\n", "maybe\n", "each\ny\n", "edit\n", "edit\n1\nd\n", "e\n1\nd\n\n"] {
        let after = converse(typed, |chat| assert!(is_stopped(chat, &three_writes())));
        assert!(["a", "b", "c", "d"].iter().all(|path| after.file(path).is_none()), "{typed:?}");
        assert_eq!(after.screen.matches("(interrupted)").count(), 3);
    }
}

#[test]
fn an_edit_is_shown_and_then_runs_in_place_of_the_call() {
    let typed = "edit\n9\nedit\n2\nsrc/b.rs\nabsent\nt\ntext\nother\n\nonce\n";
    let after = converse(typed, |chat| assert_eq!(reasons(chat, &three_writes()), [None; 3]));
    assert_eq!((after.file("b"), after.file("src/b.rs").as_deref()), (None, Some("other")));
    for words in ["no such call", "not have that text", "2 times", "| +other", "as you edited it"] {
        assert!(after.screen.contains(words), "{words} in {}", after.screen);
    }
}

#[test]
fn always_after_an_edit_permits_what_the_person_wrote() {
    let after = converse(&format!("e\n{GUIDE_URL}\na\nn\n"), |chat| {
        let other = [fetch("https://other.example/")];
        assert_eq!(reasons(chat, &other), [None]);
        assert_eq!(reasons(chat, &[fetch(GUIDE_URL)]), [None]);
        assert_eq!(reasons(chat, &other), [Some(Reason::UserDeclined)]);
    });
    assert_eq!(after.sent, [GUIDE_URL; 2].map(|url| format!("GET {url}")));
}

#[test]
fn an_edit_that_breaks_a_rule_runs_nothing_and_can_be_mended() {
    let after = converse("e\nsrc/../b\n\ny\ne\nc\n\ny\n", |chat| {
        assert_eq!(reasons(chat, &[write("a", "text")]), [None]);
    });
    assert!(after.screen.contains("Nothing ran, and the question stands"), "{}", after.screen);
    assert_eq!(["a", "b", "c"].map(|path| after.file(path).is_some()), [false, false, true]);
}

#[test]
fn a_change_is_shown_as_a_diff() {
    let new = sample::TESTS.replace("drops_punctuation", "renamed");
    let after = converse("n\n", |chat| drop(reasons(chat, &[write("src/tests.rs", &new)])));
    let diff = "    |  #[test]\n    | -fn drops_punctuation() {\n    | +fn renamed() {\n";
    assert!(after.screen.contains(diff), "{}", after.screen);
}

#[test]
fn neither_a_path_nor_a_content_can_pose_as_the_prompt() {
    let (pad, wide) = (" ".repeat(73), "界".repeat(60));
    let forged = format!("\nFORGED\rFORGED\u{1b}[2J\u{202e}\u{2028}FORGED{pad}FORGED");
    let call = write(&forged, &format!("{forged}{wide}FORGED"));
    let after = converse("n\n", |chat| drop(reasons(chat, &[call])));
    assert_eq!(after.screen.matches(r"\u{202e}").count(), 3, "{}", after.screen);
    assert!(!after.screen.contains(['\r', '\u{1b}', '\u{202e}', '\u{2028}']));
    for line in after.screen.lines() {
        assert!(line.chars().count() + line.matches('界').count() < 80, "{line}");
        assert!(!line.trim_start().starts_with("FORGED"), "{line}");
    }
}

#[test]
fn answers_are_read_as_people_type_them() {
    for (answer, spellings) in [
        (
            Some(Answer::Once),
            &["o", "Y", " yes ", "OK.", "Yes, please!", "[o]nce", "just once"][..],
        ),
        (Some(Answer::Always), &["a", "ALWAYS", "yes, always", "always allow", "\"always\""]),
        (Some(Answer::Edit), &["e", "Edit"]),
        (Some(Answer::No), &["n", "No.", "no thanks", "deny"]),
        (Some(Answer::Stop), &["s", "STOP!", "no, stop", "q"]),
        (None, &["", "please", "yes no", "not always", "yes, but not 2", "ok?", "y 2", "all"]),
    ] {
        for typed in spellings {
            assert_eq!(Answer::parse(typed), answer, "{typed:?}");
        }
    }
}
