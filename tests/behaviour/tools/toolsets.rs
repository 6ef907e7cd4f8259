use std::sync::{Arc, Mutex};

use guarded_tools::{
    Agent, CallInfo, Decision, Reason, Session, Status, agent, block_on, capability,
};

use self::billing::Billing;

#[capability(permissions = "none")]
pub struct User {
    is_staff: bool,
}

mod billing {
    use guarded_tools::{ToolError, tool, toolset};

    use super::*;

    #[derive(Default)]
    pub struct Billing {
        pub refunds: Mutex<Vec<u32>>,
    }

    #[toolset(ambient = "network")]
    impl Billing {
        const MOST: u32 = 5_000;
        const SUMMARY: &str = "Add up the refunds.";

        /// Refund an order.
        #[tool(permissions = "pay:billing", irreversible = true, external_data = false,
               authorize = Self::may_refund, preview = describe)]
        pub async fn refund(
            &self,
            #[arg(min = 1, max = Self::MOST)] cents: u32,
            #[context] _: &User,
            #[context] _: &CallInfo,
        ) -> Result<(), ToolError> {
            self.refunds.lock().unwrap().push(cents);
            Ok(())
        }

        async fn may_refund(&self, user: &User, _: &CallInfo, input: &BillingRefundInput) -> bool {
            user.is_staff && !self.refunds.lock().unwrap().contains(&input.cents)
        }

        #[tool(name = "refund-total", description = Self::SUMMARY, permissions = "read:billing",
               irreversible = false, external_data = false, ambient = "files")]
        pub fn total(&self) -> u32 {
            self.refunds.lock().unwrap().iter().sum()
        }

        #[cfg(any())]
        #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
        pub fn r#type(&self, _missing: NoSuchType) {}

        #[cfg(not(any()))]
        #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
        pub fn r#type<'a>(&'a self, label: &'a str) -> &'a str {
            label
        }

        #[tool(permissions = "delete:billing", irreversible = true, external_data = false)]
        fn private_and_never_listed(&self) {}
    }

    fn describe(billing: &Billing, _: &User, _: &CallInfo, input: &BillingRefundInput) -> String {
        format!("Refund {} after {}", input.cents, billing.total())
    }
}

#[agent(
    permissions = "read:billing, pay:billing",
    irreversible = true,
    tools(billing.refund, billing.total, billing.r#type, #[cfg(any())] billing.missing),
    allow_permits(refund = "finance sets the budget")
)]
struct Support {
    billing: Arc<Billing>,
    user: User,
}

#[agent(permissions = "read:billing", tools(0.total))]
struct Viewer(Billing);

fn support(is_staff: bool) -> (Session<Support>, Arc<Billing>) {
    let billing = Arc::new(Billing::default());
    let session = Session::builder(Support { billing: billing.clone(), user: User { is_staff } });
    (session.approver(async |_| Decision::approve()).build(), billing)
}

#[test]
fn a_method_runs_on_the_value_in_the_agents_field() {
    let (session, billing) = support(true);
    assert_eq!(block_on(session.call("refund", r#"{"cents":40}"#)).status(), Status::Done);
    assert_eq!(*billing.refunds.lock().unwrap(), [40]);
    assert_eq!(block_on(session.call("refund-total", "{}")).text(), "40");
    assert_eq!(block_on(session.call("type", r#"{"label":"card"}"#)).text(), "card");
}

#[test]
fn authorize_sees_self_and_the_context() {
    for (is_staff, expected) in [(false, &[][..]), (true, &[40])] {
        let (session, billing) = support(is_staff);
        let _ = block_on(session.call("refund", r#"{"cents":40}"#));
        let again = block_on(session.call("refund", r#"{"cents":40}"#));
        assert_eq!(again.reason(), Some(Reason::NotAuthorized));
        assert_eq!(*billing.refunds.lock().unwrap(), expected);
    }
}

#[test]
fn an_irreversible_method_waits_and_its_preview_sees_self() {
    let billing = Arc::new(Billing { refunds: Mutex::new(vec![7]) });
    let session = Session::new(Support { billing: billing.clone(), user: User { is_staff: true } });
    let outcome = block_on(session.call("refund", r#"{"cents":40}"#));
    assert_eq!(outcome.approval().unwrap().preview(), Some("Refund 40 after 7"));
    assert_eq!(*billing.refunds.lock().unwrap(), [7]);
}

#[test]
fn rules_and_descriptions_can_name_self() {
    let tools = Support::tools();
    assert_eq!(tools[0].input_schema()["properties"]["cents"]["maximum"], 5_000);
    assert_eq!(tools[0].description(), "Refund an order.");
    assert_eq!(tools[1].description(), "Add up the refunds.");
}

#[test]
fn an_agent_has_only_the_methods_that_it_lists() {
    let session = Session::new(Viewer(Billing::default()));
    let outcome = block_on(session.call("refund", r#"{"cents":40}"#));
    assert_eq!(outcome.reason(), Some(Reason::UnknownTool));
    assert_eq!(block_on(session.call("refund-total", "{}")).text(), "0");
}

mod without_importing_tool {
    use super::{Session, agent, block_on};

    struct Cell<T>(T);

    #[guarded_tools::toolset]
    impl Cell<u8> {
        #[tool(permissions = "none", irreversible = false, external_data = false)]
        fn get(&self) -> u8 {
            self.0
        }
    }

    #[guarded_tools::toolset(imported = true)]
    impl Cell<u8> {
        #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
        fn plus(&self, other: u8) -> u8 {
            self.0.saturating_add(other)
        }
    }

    #[test]
    fn a_type_can_have_arguments_and_several_blocks() {
        #[agent(permissions = "none", tools(cell.get, cell.plus))]
        struct Counter {
            cell: Cell<u8>,
        }

        let session = Session::new(Counter { cell: Cell(4) });
        assert_eq!(block_on(session.call("get", "{}")).text(), "4");
        assert_eq!(block_on(session.call("plus", r#"{"other":3}"#)).text(), "7");
    }
}

#[derive(Default)]
struct Shell(Mutex<Vec<String>>);

#[guarded_tools::toolset]
impl Shell {
    #[tool(permissions = "execute:shell", irreversible = false, external_data = false)]
    fn run(&self, #[arg(trim)] command: String) {
        self.0.lock().unwrap().push(command);
    }

    fn is_read_only(input: &ShellRunInput) -> bool {
        input.command == "ls"
    }
}

#[test]
fn a_methods_waiver_covers_the_validated_calls_that_meet_its_condition() {
    #[agent(
        permissions = "execute:shell",
        external_data = true,
        autonomous = true,
        tools(shell.run),
        accept_risk(shell.run = "these only read" if Shell::is_read_only)
    )]
    struct Coder {
        shell: Arc<Shell>,
    }

    let shell = Arc::new(Shell::default());
    let session = Session::builder(Coder { shell: shell.clone() }).assume_external_data().build();
    assert_eq!(block_on(session.call("run", r#"{"command":" ls "}"#)).status(), Status::Done);
    assert_eq!(block_on(session.call("run", r#"{"command":"rm"}"#)).status(), Status::Refused);
    assert_eq!(*shell.0.lock().unwrap(), ["ls"]);
}
