//! The agent of `fixtures/`, with every kind of declaration. Like those files, it never changes.

#![allow(dead_code, unused_variables)]

use std::net::IpAddr;

use guarded_tools::{CallInfo, agent, capability, input, tool};

#[capability(permissions = "none")]
pub struct User;

#[capability(permissions = "read:shop:orders", external_data = true, data_scope = "session")]
pub struct Orders;

#[capability(permissions = "pay:cards", irreversible = true, external_data = false)]
pub struct Till;

#[capability(permissions = "grant:shop", irreversible = true, external_data = false)]
pub struct Keys;

#[input]
pub struct Sku(#[arg(trim, pattern = "[A-Z]{3}-[0-9]{4}")] String);

#[input]
pub struct Line {
    sku: Sku,
    #[arg(min = 1, max = 99, default = 1)]
    quantity: u8,
}

#[input]
pub enum Method {
    Original,
    Transfer {
        #[arg(max_len = 34, destination)]
        iban: String,
    },
}

#[input]
pub enum Order {
    Newest,
    Oldest,
}

#[input]
pub struct Page {
    size: u16,
    after: u64,
    ratio: f64,
}

const NO_PAGE: Page = Page { after: 0, size: 0, ratio: 0.0 };

fn is_polite(text: &str) -> Result<(), &'static str> {
    Ok(())
}

fn today() -> u32 {
    std::process::id()
}

/// Find orders.
///
/// Customers write the comments.
#[tool(
    permissions = "read:shop:orders",
    irreversible = false,
    external_data = true,
    timeout = "5s"
)]
pub async fn find_orders(
    #[context] orders: &Orders,
    query: String,
    #[arg(default = "newest")] order: Order,
    #[arg(default = NO_PAGE)] page: Page,
    #[arg(default = today())] day: u32,
    #[arg(min = -0.5, max = 0.1)] score: Option<f32>,
    #[arg(parse)] client: Option<IpAddr>,
) {
}

/// Refund lines of an order.
#[tool(permissions = "pay:cards", irreversible = true, external_data = false,
       data_scope = "session", authorize = may_refund, preview = describe, notes = "Up to 20 lines.")]
pub fn refund(
    #[context] user: &User,
    #[context] till: &Till,
    #[context] call: &CallInfo,
    #[arg(min_items = 1, max_items = 20)] lines: Vec<Line>,
    method: Method,
) {
}

fn may_refund(_: &User, _: &Till, _: &CallInfo, _: &RefundInput) -> bool {
    true
}

fn describe(_: &User, _: &Till, _: &CallInfo, _: &RefundInput) -> String {
    "Refund".to_owned()
}

#[tool(
    permissions = "write:shop",
    irreversible = false,
    external_data = false,
    at_least_one(note, urgent)
)]
pub fn annotate(
    #[arg(max_len = 500, check = is_polite)] note: Option<String>,
    urgent: Option<bool>,
    #[arg(max_len = 200)] callback_url: Option<String>,
) {
}

#[tool(permissions = "read:shop:stock", irreversible = false, external_data = false)]
pub fn stock() {}

#[tool(permissions = "read:shop, delete:shop", irreversible = true, external_data = true)]
pub fn purge(#[context] orders: &Orders) {}

#[tool(permissions = "execute:reports", irreversible = false, external_data = false)]
pub fn run_report(#[arg(max_items = 3, max_len = 200, destination)] upload_to: Vec<String>) {}

/// Helps the staff of a shop.
#[agent(
    permissions = "read, write:shop, delete:shop, pay:cards, execute:reports, grant:shop",
    irreversible = true,
    external_data = true,
    tools(find_orders, refund, annotate, stock, purge, run_report),
    accept_risk(run_report = "reports hold totals only")
)]
pub struct Shop {
    user: User,
    orders: Orders,
    till: Till,
    keys: Keys,
}
