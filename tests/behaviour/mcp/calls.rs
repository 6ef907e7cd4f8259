use guarded_tools::{Agent, EXTERNAL_DATA_NOTICE, Provider, Reason};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use crate::client::{MODES, Mode, STATELESS, done, refusal};
use crate::fixture::{Shop, World, until};

#[tokio::test]
async fn lists_the_agents_tools_and_calls_one() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server().instructions("Be brief.")).await;
        let instructions = format!("Be brief.\n\n{EXTERNAL_DATA_NOTICE}");
        assert_eq!(client.greeting["instructions"], instructions);

        let listed = client.request("tools/list", json!({})).await;
        assert_eq!(listed["result"]["tools"], Provider::Mcp.definitions(Shop::tools()));
        assert_eq!(
            done(&client.request("tools/call", json!({ "name": "whoami" })).await),
            "ada looked"
        );
        let marked = client.call("inbox", json!({})).await;
        assert!(done(&marked).starts_with(r#"<external_data source="inbox">"#));
    }
}

#[tokio::test]
async fn speaks_every_handshake_revision() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        for http in [false, true] {
            let world = World::default();
            let server = world.server().name("shop", "2.1");
            let mut client = Mode { http, revision }.connect(&world, server).await;
            assert_eq!(client.greeting["protocolVersion"], revision);
            assert_eq!(client.greeting["serverInfo"], json!({ "name": "shop", "version": "2.1" }));
            assert_eq!(done(&client.call("whoami", json!({})).await), "ada looked");
        }
    }
}

#[tokio::test]
async fn bad_arguments_are_a_result_and_an_unknown_tool_is_a_protocol_error() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server().max_input_bytes(100)).await;
        for (tool, arguments, reason) in [
            ("whoami", json!({ "user": "bob" }), "forbidden_field"),
            ("refund", json!({ "cents": 1001 }), "invalid_value"),
            ("refund", json!({ "cents": "5" }), "wrong_type"),
            ("note", json!({ "text": "x".repeat(100) }), "too_large"),
        ] {
            assert_eq!(refusal(&client.call(tool, arguments).await)["reason"], reason);
        }
        let error = client.call("drop_tables", json!({})).await["error"].take();
        assert_eq!(error["code"], -32602);
        assert!(error["message"].as_str().unwrap().contains("whoami, inbox, note"), "{error}");
        assert_eq!(world.events().last().unwrap().reason(), Some(Reason::UnknownTool));
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn an_error_a_panic_and_a_hang_get_a_reply_and_the_server_goes_on() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for panics in [false, true] {
            let reply = client.call("fail", json!({ "panics": panics })).await;
            assert_eq!(refusal(&reply)["reason"], "tool_failed");
            assert!(!reply.to_string().contains("secret"));
        }
        assert_eq!(refusal(&client.call("slow", json!({})).await)["reason"], "timed_out");
        assert_eq!(done(&client.call("whoami", json!({})).await), "ada looked");
    }
}

// The test's runtime has one thread, so a tool that ran on it would stop everything.
#[tokio::test]
async fn a_tool_that_blocks_its_thread_gets_a_reply_too() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        assert_eq!(refusal(&client.call("block", json!({})).await)["reason"], "timed_out");
        assert_eq!(done(&client.call("whoami", json!({})).await), "ada looked");
        world.unblock();
    }
}

#[tokio::test]
async fn cancelling_stops_a_running_tool() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let id = client.start("tools/call", json!({ "name": "hang" })).await;
        until(|| world.log() == ["ada started"]).await;
        client.cancel(id).await;
        until(|| world.log() == ["ada started", "ada stopped"]).await;
        until(|| world.events().last().unwrap().reason() == Some(Reason::OutcomeUnknown)).await;
        assert_eq!(done(&client.call("whoami", json!({})).await), "ada looked");
    }
}

#[tokio::test]
async fn a_client_that_leaves_without_a_word_is_no_error() {
    let world = World::default();
    let served = world.server().serve(world.agent("ada"), tokio::io::empty(), tokio::io::sink());
    assert!(served.await.is_ok());
}

#[tokio::test]
async fn a_pipe_outlasts_what_rmcp_refuses_and_hides_a_repeated_key() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let huge = json!({ "text": "x".repeat(4 << 20) }).to_string();
    let lines = [&*huge, "null", r#"{"text":"first","text":"last"}"#].into_iter().zip(0..).map(
        |(arguments, id)| {
            let params = format!(r#"{{"name":"note","_meta":{meta},"arguments":{arguments}}}"#);
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#)
                + "\n"
        },
    );
    let input = std::io::Cursor::new(lines.collect::<String>());
    let (world, (output, mut ours)) = (World::default(), tokio::io::duplex(1 << 16));
    let server = world.server().assume_no_external_data();
    server.serve(world.agent("ada"), input, output).await.unwrap();

    let mut text = String::new();
    ours.read_to_string(&mut text).await.unwrap();
    let mut replies: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(replies[0]["error"]["code"], -32600);
    assert_eq!(replies[1]["error"]["code"], -32602);
    assert_eq!(done(&replies[2]), "ada noted last");
    assert_eq!(world.log(), ["ada noted last"]);
}

#[tokio::test]
async fn an_image_is_an_image_block_and_one_over_the_limit_fails_whole() {
    for mode in MODES {
        let world = World::default();
        let server = world.server().max_media_bytes(3).assume_no_external_data();
        let mut client = mode.connect(&world, server).await;
        let reply = client.call("photo", json!({ "bytes": 3 })).await;
        assert_eq!(done(&reply), r#"<external_data source="photo">a cat</external_data>"#);
        let image = json!({ "type": "image", "data": "////", "mimeType": "image/png" });
        assert_eq!(reply["result"]["content"].as_array().unwrap()[1..], [image]);
        // The image has exposed the caller.
        client.ask("note", json!({ "text": "a" })).await;

        let reply = client.call("photo", json!({ "bytes": 4 })).await;
        assert_eq!(refusal(&reply)["reason"], "tool_failed");
        assert_eq!(reply["result"]["content"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_lenient_server_takes_lost_types_through_an_approval_and_keeps_every_rule() {
    for mode in MODES {
        let world = World::default();
        let mut strict = mode.connect(&world, world.server()).await;
        assert_eq!(strict.call("functions.whoami", json!({})).await["error"]["code"], -32602);

        let mut client = mode.connect(&world, world.server().lenient()).await;
        for (arguments, reason) in [
            (json!({ "cents": "1001" }), "invalid_value"),
            (json!({ "cents": "5", "approved": "true" }), "forbidden_field"),
        ] {
            assert_eq!(refusal(&client.call("refund", arguments).await)["reason"], reason);
        }
        assert!(world.log().is_empty());

        let asked = client.ask("functions.refund", json!({ "cents": "5" })).await;
        assert!(asked.form["message"].as_str().unwrap().contains(r#"{"cents":5,"#));
        assert_eq!(done(&client.answer(&asked, "accept").await), "ada refunded 5 EUR");
    }
}
