use std::process::Command;
use std::time::Duration;

use guarded_tools::{ErrorKind, Reason, Status, block_on, mcp};
use serde_json::{Value, json};

use crate::fixture::{SERVER, act, builder, command, eventually, send, start, wait};

async fn ask(client: &mcp::Client, script: &str) -> Value {
    let output = client.call("act").arg("script", script.to_owned()).send().await.unwrap();
    serde_json::from_str(output.text()).unwrap()
}

/// A process that has ended and has not been waited for has an empty command line.
#[cfg(target_os = "linux")]
fn is_running(pid: &Value) -> bool {
    std::fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[tokio::test]
async fn a_server_that_never_starts_says_why() {
    let missing = mcp::Client::spawn(Command::new("./no-such-server")).await.unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::ServerUnavailable);
    assert!(missing.to_string().starts_with("cannot start the MCP server `./no-such-server`"));

    let exits = mcp::Client::spawn(command("exits").0).await.unwrap_err().to_string();
    assert!(exits.contains("did not complete the handshake: it has ended (exit"), "{exits}");
    assert!(exits.ends_with("3)"), "{exits}");
}

#[tokio::test(start_paused = true)]
async fn a_silent_server_is_given_up() {
    let error = mcp::Client::spawn(command("silent").0).await.unwrap_err();
    assert!(error.to_string().ends_with("it gave no answer in 30 seconds"), "{error}");
}

#[tokio::test]
async fn a_server_without_a_handshake_works() {
    let (client, log) = start("stateless").await;
    assert!(ask(&client, "pid").await.is_number());
    assert_eq!(log.messages("server/discover").len(), 1);
}

#[tokio::test]
async fn a_call_that_hangs_is_cancelled_and_the_session_goes_on() {
    let (client, log) = start("").await;
    let hasty = builder(&client).timeout(Duration::from_millis(300)).build();
    assert_eq!(act(&hasty, "hang").await.reason(), Some(Reason::TimedOut));
    eventually("it is cancelled", || log.messages("notifications/cancelled").len() == 1).await;
    assert_eq!(act(&builder(&client).build(), "pid").await.status(), Status::Done);
    assert_eq!(log.messages("tools/call").len(), 2);
}

#[tokio::test]
async fn a_call_ends_at_the_clients_own_limit() {
    let (client, log) = start("").await;
    let call = || client.call("act").arg("script", "hang".to_owned());
    let error = call().timeout(Duration::from_millis(300)).send().await.unwrap_err();
    assert!(error.to_string().ends_with("none came in 300ms"), "{error}");
    eventually("it is cancelled", || log.messages("notifications/cancelled").len() == 1).await;

    let (error, ()) = tokio::join!(call().send(), async {
        eventually("it is sent", || log.messages("tools/call").len() == 2).await;
        wait(300).await;
    });
    assert!(error.unwrap_err().to_string().ends_with("none came in 300s"));
}

#[tokio::test]
async fn a_server_that_dies_fails_its_call_and_is_started_again_for_the_next() {
    for script in [
        "die",
        #[cfg(unix)]
        "abandon",
    ] {
        let (client, log) = start("").await;
        let session = builder(&client).build();
        let died = act(&session, script).await;
        assert_eq!(died.reason(), Some(Reason::ToolFailed));
        assert!(died.error().unwrap().starts_with("the MCP server has ended (exit"), "{died:?}");
        assert!(died.error().unwrap().ends_with("7)"), "{died:?}");

        assert_eq!(act(&session, "pid").await.status(), Status::Done);
        assert_eq!((log.messages("initialize").len(), log.messages("tools/call").len()), (2, 2));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_that_exits_between_calls_loses_none() {
    let (client, log) = start("").await;
    for _ in 0..5 {
        let pid = ask(&client, "last").await;
        eventually("it is gone", || !std::fs::exists(format!("/proc/{pid}")).unwrap()).await;
    }
    assert_eq!((log.messages("initialize").len(), log.messages("tools/call").len()), (5, 5));
}

#[tokio::test]
async fn a_server_that_always_dies_is_started_ever_more_slowly() {
    let (client, log) = start("").await;
    for _ in 0..8 {
        wait(30).await;
        assert!(send(&client, "die").await.unwrap_err().starts_with("the MCP server has ended"));
    }
    let error = send(&client, "pid").await.unwrap_err();
    assert!(error.starts_with("Nothing was sent: the MCP server has ended (exit"), "{error}");
    assert!(error.contains("it can be started again in"), "{error}");
    assert_eq!((log.messages("initialize").len(), log.messages("tools/call").len()), (8, 8));

    // An answer ends the back-off.
    wait(30).await;
    send(&client, "pid").await.unwrap();
    send(&client, "die").await.unwrap_err();
    send(&client, "pid").await.unwrap();
}

#[tokio::test]
async fn json_logs_are_skipped_and_get_no_answer() {
    let (client, log) = start("").await;
    for _ in 0..2 {
        assert_eq!(ask(&client, "logs").await, "after the logs");
    }
    assert!(log.all().iter().all(|message| message["method"].is_string()));
}

#[tokio::test]
async fn junk_and_a_huge_reply_leave_the_connection_usable() {
    let (client, _log) = start("").await;
    let session = builder(&client).build();
    assert!(act(&session, "junk").await.text().contains("after the junk"));
    let flood = act(&session, "flood").await;
    assert!(flood.error().unwrap().contains("larger than 16 MiB"), "{:?}", flood.error());
    assert_eq!(act(&session, "pid").await.status(), Status::Done);
}

#[tokio::test]
async fn a_request_for_more_input_is_not_answered_with_a_second_call() {
    let (client, log) = start("stateless").await;
    let again = json!({ "result": { "resultType": "input_required", "requestState": "again" } });
    let outcome = act(&builder(&client).build(), again).await;
    assert!(outcome.error().unwrap().contains("asked for more input"), "{outcome:?}");
    assert_eq!(log.messages("tools/call").len(), 1);
}

#[tokio::test]
async fn the_server_is_offered_nothing() {
    let (client, log) = start("").await;
    assert_eq!(log.messages("initialize")[0]["params"]["capabilities"], json!({}));
    ask(&client, "sample").await;
    let is_refusal = |reply: &Value| reply["id"] == "s" && reply["error"].is_object();
    eventually("sampling is refused", || log.all().iter().any(is_refusal)).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_child_gets_only_the_named_variables() {
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    let mut command = Command::new(SERVER);
    command.env("TOKEN", "1").env_remove("HOME");
    let client = mcp::Client::spawn(command).await.unwrap();
    assert_eq!(ask(&client, "environment").await, json!(["PATH", "TOKEN"]));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_launchers_child_ends_with_the_last_clone() {
    let mut launcher = Command::new("sh");
    launcher.args(["-c", "\"$0\"; true", SERVER]).env("MODE", "stubborn");
    let client = mcp::Client::spawn(launcher).await.unwrap();
    let clone = client.clone();
    drop(client);
    let pid = ask(&clone, "pid").await;
    assert!(is_running(&pid));
    drop(clone);
    eventually("the server ends", || !is_running(&pid)).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn closing_lets_a_child_exit_and_kills_one_that_does_not() {
    let (polite, log) = start("").await;
    polite.close().await;
    assert_eq!(log.messages("goodbye").len(), 1);
    let error = polite.call("echo").send().await.unwrap_err();
    assert!(error.to_string().starts_with("Nothing was sent"), "{error}");

    let (stubborn, _log) = start("stubborn").await;
    let pid = ask(&stubborn, "pid").await;
    stubborn.close().await;
    assert!(!is_running(&pid));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn closing_a_frozen_server_ends_its_calls_and_sends_sigterm_first() {
    // The outer shell dies of SIGTERM, the inner one takes its time, and the server ignores it.
    let inner = r#"trap 'sleep 0.2; echo {\"method\":\"term\"} >>"$LOG"' TERM
        exec 3<&0; (trap '' TERM; exec "$0" <&3) & wait; wait"#;
    let (server, log) = command("");
    let mut launcher = Command::new("sh");
    launcher.args(["-c", r#"sh -c "$0" "$1"; true"#, inner, SERVER]);
    launcher.envs(server.get_envs().map(|(name, value)| (name, value.unwrap())));
    let client = mcp::Client::spawn(launcher).await.unwrap();
    let pid = ask(&client, "pid").await;

    let (frozen, blocked, ()) = tokio::join!(
        send(&client, "freeze"),
        async {
            eventually("it freezes", || log.messages("tools/call").len() == 2).await;
            send(&client, &"x".repeat(1 << 20)).await
        },
        async {
            eventually("it freezes", || log.messages("tools/call").len() == 2).await;
            tokio::time::sleep(Duration::from_millis(200)).await;
            client.close().await;
        }
    );
    for ended in [frozen, blocked] {
        assert!(ended.unwrap_err().ends_with("the MCP client was closed"));
    }
    assert_eq!(log.messages("term").len(), 1);
    eventually("the server ends", || !is_running(&pid)).await;
    assert_eq!(log.messages("initialize").len(), 1);
}

#[test]
fn another_executor_can_drive_a_call() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (client, _log) = runtime.block_on(start(""));
    let session = builder(&client).build();
    assert_eq!(block_on(act(&session, "pid")).status(), Status::Done);
    assert_eq!(block_on(act(&session, "die")).reason(), Some(Reason::ToolFailed));
    assert_eq!(block_on(act(&session, "pid")).status(), Status::Done);
}
