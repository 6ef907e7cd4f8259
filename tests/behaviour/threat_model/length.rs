//! The report of a large agent stays short enough to read.

#![allow(dead_code, unused_variables)]

use guarded_tools::{agent, input, tool};

use crate::support::{assert_has, found, report};

macro_rules! server {
    (reads: $($reader:ident($($read:ident),*)),*; writes: $($writer:ident($($written:ident),*)),*) => {
        $(
            #[tool(permissions = "read:tracker", irreversible = false, external_data = true)]
            fn $reader($($read: String),*) {}
        )*
        $(
            #[tool(permissions = "write:tracker", irreversible = false, external_data = false)]
            fn $writer($($written: String),*) {}
        )*
        #[agent(
            permissions = "read:tracker, write:tracker",
            external_data = true,
            tools($($reader,)* $($writer),*)
        )]
        struct Server;
    };
}

server! {
    reads: get_issue(key), list_issues(project, state), search(query), get_comment(key),
        list_labels(project), get_project(project), list_members(project);
    writes: create_issue(project, title, body), edit_issue(key, title, body), close_issue(key, why),
        reopen_issue(key), assign(key, member), add_comment(key, body), edit_comment(key, body),
        add_label(key, label), create_label(project, label, colour), move_issue(key, project),
        create_project(project, title, body)
}

#[test]
fn each_rule_is_told_once_with_its_tools() {
    assert_eq!(found::<Server>("sink_without_authorize").len(), 11);
    assert_eq!(found::<Server>("unbounded_argument").len(), 33);
    let report = report::<Server>();
    let (_, findings) = report.split_once("## 5. Excess privilege").unwrap();
    let rows: Vec<_> = findings.lines().filter(|line| line.starts_with("| ")).skip(1).collect();
    let [authorize, length] = rows[..] else { panic!("{findings}") };
    assert_eq!(authorize.matches('`').count(), 2 * (11 + 3), "{authorize}");
    assert_has(length, "`create_issue` (`project`, `title`, `body`)");
}

#[test]
fn the_first_screen_has_what_matters() {
    let report = report::<Server>();
    let (summary, _) = report.split_once("## 1. Inventory").unwrap();
    assert_has(summary, "- **high**, `add_comment`, `add_label`, `assign` and 8 more:");
    assert!(!summary.contains("length") && summary.lines().count() < 25, "{summary}");
}

#[test]
fn a_nested_argument_takes_one_line_of_its_cell() {
    #[input]
    struct Address {
        name: String,
        street: String,
        city: String,
        zip: String,
        country: String,
    }
    #[input]
    struct Order {
        billing: Address,
        #[arg(destination)]
        shipping: Address,
        returns: Vec<Address>,
    }
    #[tool(permissions = "write", irreversible = false, external_data = false)]
    fn place(order: Order, rush: bool) {}
    #[agent(permissions = "write", tools(place))]
    struct Clerk;

    let report = report::<Clerk>();
    assert_has(
        &report,
        "| `order`: object; 19 parts below; **destination** `order.shipping`<br>`rush`: true or false |",
    );
    assert_has(&report, "\n- `order.returns[].zip`: text\n");
}
