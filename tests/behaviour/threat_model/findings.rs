//! Each rule finds its case, and leaves the near misses alone.

#![allow(dead_code, unused_variables, clippy::too_many_arguments)]

use std::net::IpAddr;
use std::str::FromStr;

use guarded_tools::{Agent, agent, capability, input, tool};
use serde_json::Value;

use crate::shop::Shop;
use crate::support::json;

/// Each finding as "severity rule tool subject".
fn findings<A: Agent>() -> Vec<String> {
    let line = |finding: &Value| {
        assert!(finding["mend"].as_str().unwrap().ends_with('.'));
        let parts = ["severity", "rule", "tool", "subject"].map(|key| finding[key].as_str());
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    json::<A>()["findings"].as_array().unwrap().iter().map(line).collect()
}

fn under<A: Agent>(rule: &str) -> Vec<String> {
    let rule = format!(" {rule}");
    findings::<A>()
        .iter()
        .filter(|line| line.contains(&rule))
        .map(|line| line.replace(&rule, ""))
        .collect()
}

#[test]
fn every_rule_has_its_case_and_the_worst_come_first() {
    assert_eq!(
        findings::<Shop>(),
        [
            "high waived_execute run_report",
            "high waived_destination run_report upload_to",
            "high sink_without_authorize annotate",
            "high sink_without_authorize run_report",
            "medium unmarked_destination annotate callback_url",
            "medium unmarked_source stock read:shop:stock",
            "medium reads_and_destroys purge",
            "medium exceeds_capabilities purge delete:shop",
            "medium exceeds_capabilities purge read:shop",
            "medium unused_capability Keys",
            "medium unused_grant grant:shop",
            "low wide_grant read",
            "low unbounded_argument find_orders query",
        ]
    );
}

#[tool(permissions = "read:mail:inbox", irreversible = false, external_data = false)]
fn inbox() {}

#[tool(permissions = "read:mail:sent", irreversible = false, external_data = false)]
fn sent() {}

#[test]
fn a_modest_grant_is_no_finding() {
    #[agent(permissions = "read:mail", external_data = true, tools(inbox, sent))]
    struct Modest;
    #[agent(permissions = "read:mail, read:mailer", irreversible = true, tools(inbox))]
    struct Greedy;

    assert_eq!(findings::<Modest>(), [""; 0]);
    assert_eq!(
        findings::<Greedy>(),
        [
            "medium unused_grant irreversible",
            "low unused_grant read:mailer",
            "low wide_grant read:mail"
        ]
    );
}

#[test]
fn a_reader_is_untrusted_where_systems_overlap() {
    #[tool(permissions = "write:mail:sent", irreversible = false, external_data = false)]
    fn file() {}
    #[tool(permissions = "write", irreversible = false, external_data = false)]
    fn write_anywhere() {}
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn all() {}
    #[tool(permissions = "read:mail:sentry", irreversible = false, external_data = false)]
    fn sentry() {}
    #[tool(permissions = "read:mail", irreversible = false, external_data = true)]
    fn marked() {}
    #[agent(
        permissions = "read, write",
        external_data = true,
        tools(file, all, inbox, sent, sentry, marked)
    )]
    struct Narrow;
    #[agent(permissions = "read, write", tools(write_anywhere, inbox))]
    struct Wide;

    assert_eq!(
        under::<Narrow>("unmarked_source"),
        ["medium all read", "medium sent read:mail:sent"]
    );
    assert_eq!(under::<Wide>("unmarked_source"), ["medium inbox read:mail:inbox"]);
}

#[derive(Clone, Debug)]
struct Url(String);

impl FromStr for Url {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        Ok(Self(text.to_owned()))
    }
}

impl std::fmt::Display for Url {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[test]
fn destinations_are_guessed_from_the_last_word_or_the_type() {
    #[input]
    struct Person {
        email: String,
    }
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn look(
        #[arg(rename = "imageURLs")] images: Vec<String>,
        #[arg(parse)] page: Url,
        url_title: String,
        email: String,
        to: String,
        curl: String,
    ) {
    }
    #[tool(permissions = "send", irreversible = true, external_data = false)]
    fn post(
        to: String,
        recipient_id: u64,
        author: Person,
        email_body: String,
        by_email: bool,
        #[arg(destination)] cc: Vec<Person>,
    ) {
    }
    #[agent(permissions = "read, send", irreversible = true, tools(look, post))]
    struct Mailer;

    assert_eq!(
        under::<Mailer>("unmarked_destination"),
        [
            "high look imageURLs[]",
            "high look page",
            "medium post to",
            "medium post recipient_id",
            "medium post author.email"
        ]
    );
}

#[test]
fn a_pattern_or_a_type_can_bound_a_string() {
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn take(
        #[arg(pattern = r"\+[0-9*+]{4,12}")] finite: String,
        #[arg(pattern = "[a-z]+")] plus: String,
        #[arg(pattern = "[a-z]{2,}")] open: String,
        #[arg(parse)] ip: IpAddr,
        #[arg(parse)] page: Url,
        #[arg(max_len = 8)] tags: Option<Vec<String>>,
        #[arg(max_items = 8)] grid: Vec<Vec<u8>>,
    ) {
    }
    #[agent(permissions = "none", tools(take))]
    struct Taker;

    assert_eq!(
        under::<Taker>("unbounded_argument"),
        ["plus", "open", "page", "tags", "grid[]"].map(|name| format!("low take {name}"))
    );
}

#[test]
fn capabilities_of_one_name_are_told_apart() {
    mod other {
        #[guarded_tools::capability(permissions = "read:b", external_data = false)]
        pub struct Db;
    }
    #[capability(permissions = "read:a", external_data = false)]
    struct Db;
    #[tool(permissions = "read:a", irreversible = false, external_data = false)]
    fn get(#[context] db: &Db) {}
    #[agent(permissions = "read:a, read:b", tools(get))]
    struct Two {
        a: Db,
        b: other::Db,
    }

    assert_eq!(findings::<Two>(), ["medium unused_capability Db#2", "low unused_grant read:b"]);
}
