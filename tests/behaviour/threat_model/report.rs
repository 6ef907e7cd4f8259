//! What the JSON and the Markdown say.

#![allow(dead_code, unused_variables)]

use guarded_tools::{ThreatModel, agent, tool};
use serde_json::json;

use crate::shop::{Shop, annotate, find_orders, stock};
use crate::support::{assert_has, json};

#[test]
fn a_tool_has_its_declaration_and_every_bound() {
    assert_eq!(
        json::<Shop>()["tools"][3],
        json!({
            "name": "refund", "description": "Refund lines of an order.", "notes": "Up to 20 lines.",
            "systems_accessed": ["cards"], "permissions": ["pay:cards"],
            "capabilities": ["Till", "User"], "data_scope": "session",
            "irreversible": true, "reads_external_data": false, "sink": true, "accepted_risk": null,
            "authorize": true, "preview": true, "timeout_ms": null, "at_least_one": [],
            "arguments": [
                { "name": "lines", "type": "list", "required": true, "min": "1", "max": "20" },
                { "name": "lines[]", "type": "object", "required": true },
                { "name": "lines[].sku", "type": "string", "required": true, "trim": true,
                  "pattern": "^(?:[A-Z]{3}-[0-9]{4})$" },
                { "name": "lines[].quantity", "type": "integer", "required": false,
                  "min": "1", "max": "99", "default": "1" },
                { "name": "method", "type": "union", "required": true, "values": ["original", "transfer"] },
                { "name": "method(transfer).iban", "type": "string", "required": true,
                  "max": "34", "destination": true },
            ],
        })
    );
}

#[test]
fn chains_name_both_ends_and_the_guard() {
    assert_eq!(
        json::<Shop>()["chains"],
        json!([
            { "kind": "injection", "from_host": true, "sources": ["find_orders", "purge"],
              "sinks": { "annotate": "approval_after_external_data", "purge": "approval_always",
                         "refund": "approval_always", "run_report": "waived" } },
            { "kind": "leak", "from_host": true, "sources": ["find_orders", "purge"],
              "readers": ["find_orders", "purge", "stock"], "sinks": { "run_report": "waived" } },
        ])
    );
}

#[test]
fn a_chain_needs_a_source_and_a_sink() {
    #[agent(permissions = "write", tools(annotate), accept_risk(annotate = "only a note"))]
    struct NoSource;
    #[agent(permissions = "read", external_data = true, tools(find_orders))]
    struct NoSink(crate::shop::Orders);
    #[agent(permissions = "write", external_data = true, tools(annotate))]
    struct HostOnly;

    assert_eq!(json::<NoSource>()["chains"], json!([]));
    assert_has(&ThreatModel::of::<NoSource>().to_markdown(), "Risk accepted: only a note");
    assert_eq!(json::<NoSink>()["chains"], json!([]));
    assert_eq!(json::<HostOnly>()["chains"][0]["sources"], json!([]));
    assert_has(&ThreatModel::of::<HostOnly>().to_markdown(), "**Sources:** the host application.");
}

#[test]
fn sending_and_fetching_are_ways_out() {
    #[tool(permissions = "read:web", irreversible = false, external_data = true)]
    fn fetch(#[arg(destination)] url: String) {}
    #[tool(permissions = "send:chat", irreversible = true, external_data = false)]
    fn post() {}
    #[agent(
        permissions = "read, send, write",
        irreversible = true,
        external_data = true,
        tools(fetch, post, stock, annotate)
    )]
    struct Browser;

    let leak = &json::<Browser>()["chains"][1];
    assert_eq!(leak["readers"], json!(["fetch", "stock"]));
    assert_eq!(
        leak["sinks"],
        json!({ "fetch": "approval_after_external_data", "post": "approval_always" })
    );
}

#[test]
fn the_report_has_a_summary_and_then_the_five_steps() {
    let report = ThreatModel::of::<Shop>().to_markdown();
    let headings: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(
        headings,
        [
            "Summary",
            "1. Inventory",
            "2. Access",
            "3. Irreversible actions",
            "4. Injection paths",
            "5. Excess privilege"
        ]
    );
    for part in [
        "6 tools and **13 findings** (4 high, 7 medium, 2 low)",
        "`lines[].quantity`: integer, 1 to 99, default `1`",
        "this session's, by its own claim: `Till` reaches all users'",
        "| `refund` | pay `cards` | yes | a preview and the arguments |",
        "**No approval.** Risk accepted: reports hold totals only",
        "model ==>|no approval| waived[\"<b>Sink</b><br>run_report (way out)\"]",
    ] {
        assert_has(&report, part);
    }
}

#[test]
fn what_authors_write_stays_text() {
    #[tool(
        name = "__x__",
        permissions = "write",
        irreversible = false,
        external_data = false,
        description = "a|b \\| <img src=x> &lt; [c](d) **e** $f$ `g",
        notes = "one\n\n# two\r\n```\u{202e} https://a.example/`| me@a.example"
    )]
    fn hostile(#[arg(pattern = "a|`b")] value: String) {}
    /// </table><script>
    #[agent(
        permissions = "write",
        external_data = true,
        tools(hostile),
        accept_risk(hostile = "| <!--")
    )]
    struct Hostile;

    let report = ThreatModel::of::<Hostile>().to_markdown();
    for part in [
        r"| a\|b \\\| &lt;img src=x&gt; &amp;lt; \[c\](d) \*\*e\*\* \$f\$ \`g<br>",
        r"one \# two \`\`\`\\u{202e} `` https://a.example/`\| `` `me@a.example` |",
        r"matching `` ^(?:a\|`b)$ `` |",
        "**Purpose:** &lt;/table&gt;&lt;script&gt;\n",
        r"Risk accepted: \| &lt;!-- |",
        "<br>#95;#95;x#95;#95;\"]",
    ] {
        assert_has(&report, part);
    }
}
