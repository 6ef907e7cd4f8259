//! A support agent that can refund an order, if an operator agrees.

use std::pin::Pin;
use std::sync::Arc;

use guarded_tools::{CallInfo, ToolError, agent, capability, tool};

use crate::money::euros;

pub type Reply<'a, T> = Pin<Box<dyn Future<Output = Result<T, ToolError>> + Send + 'a>>;

/// The latest email of a ticket's customer.
#[capability(permissions = "read:email", external_data = true, data_scope = "session")]
pub struct Inbox(pub String);

/// Read the customer's latest email.
#[tool(permissions = "read:email", irreversible = false, external_data = true)]
fn read_email(#[context] inbox: &Inbox) -> String {
    inbox.0.clone()
}

/// The one order that a ticket is about. The model cannot name another.
#[capability(
    permissions = "read:orders, pay:refunds",
    irreversible = true,
    external_data = false,
    data_scope = "session"
)]
pub trait Order: Send + Sync {
    fn number(&self) -> i64;

    /// The cents that have not been refunded yet.
    fn refundable(&self) -> Reply<'_, i64>;

    fn refund<'a>(&'a self, key: &'a str, refund: RefundInput) -> Reply<'a, ()>;
}

/// Refund all or part of this ticket's order.
#[tool(
    permissions = "read:orders, pay:refunds",
    irreversible = true,
    external_data = false,
    authorize = is_covered,
    preview = describe
)]
pub async fn refund(
    #[context] order: &dyn Order,
    #[context] call: &CallInfo,
    /// The amount, in euro cents.
    #[arg(min = 1, max = 100_000)]
    cents: i64,
    /// The email address of the account that gets the money.
    #[arg(trim, max_len = 254, pattern = r"[^@\s\x00]+@[^@\s\x00]+", destination)]
    pay_to: String,
    /// Why the refund is due, for the operator.
    #[arg(trim, min_len = 1, max_len = 500)]
    reason: String,
) -> Result<String, ToolError> {
    order.refund(call.id(), RefundInput { cents, pay_to, reason }).await?;
    Ok(format!("Refunded {}.", euros(cents)))
}

async fn is_covered(
    order: &dyn Order,
    _: &CallInfo,
    input: &RefundInput,
) -> Result<bool, ToolError> {
    Ok(input.cents <= order.refundable().await?)
}

fn describe(order: &dyn Order, _: &CallInfo, input: &RefundInput) -> String {
    format!("Refund {} of order {} to {}", euros(input.cents), order.number(), input.pay_to)
}

/// Handles one customer's ticket.
#[agent(
    permissions = "read:email, read:orders, pay:refunds",
    irreversible = true,
    external_data = true,
    tools(read_email, refund)
)]
pub struct Refunds {
    pub order: Arc<dyn Order>,
    pub inbox: Inbox,
}

#[test]
fn threat_model_is_current() {
    use guarded_tools::ThreatModel;

    ThreatModel::of::<Refunds>().assert_matches("../docs/threat-models/approvals.json");
    ThreatModel::of::<Refunds>().assert_matches("../docs/threat-models/approvals.md");
}
