use guarded_tools::__private::list_tools;

use crate::fixture::start;

#[tokio::test]
async fn every_page_is_read() {
    let tools = list_tools(&start("").await.0).await.unwrap();
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["tool_0", "tool_1", "tool_2"]);
}

#[tokio::test]
async fn an_endless_or_huge_listing_is_refused() {
    let (endless, log) = start("endless").await;
    let error = list_tools(&endless).await.unwrap_err();
    assert_eq!(error.to_string(), "the listing has more than 1000 pages");
    assert_eq!(log.messages("tools/list").len(), 1000);

    let error = list_tools(&start("huge").await.0).await.unwrap_err();
    assert_eq!(error.to_string(), "the listing is larger than 16 MiB");
}

#[tokio::test]
async fn a_cursor_is_followed_until_it_is_absent_or_repeats() {
    for (mode, expected, requests) in [
        ("blank", &["first", "second"][..], 2),
        ("circular", &["first", "second"], 3),
        ("strict", &["first"], 2),
    ] {
        let (client, log) = start(mode).await;
        let tools = list_tools(&client).await.unwrap();
        let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
        assert_eq!((&names[..], log.messages("tools/list").len()), (expected, requests), "{mode}");
    }
}
