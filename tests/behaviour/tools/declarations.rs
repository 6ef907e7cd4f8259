use std::sync::Arc;

use guarded_tools::{Agent, CallInfo, DataScope, Session, Verb, agent, block_on, capability, tool};

#[capability(permissions = "none")]
struct Login;

#[capability(permissions = "read:mail:inbox", external_data = false, data_scope = "session")]
struct Inbox(u32);

#[capability(permissions = "read:mail", external_data = false)]
trait Archive: Send + Sync {
    fn size(&self) -> u32;
}

impl Archive for u32 {
    fn size(&self) -> u32 {
        *self
    }
}

/// Count the unread messages.
///
///   Indented.
#[tool(permissions = "read:mail:inbox", irreversible = false, external_data = false)]
fn unread(
    #[context] _: &Login,
    extra: u32,
    #[context] inbox: &Inbox,
    #[context] _: &CallInfo,
) -> u32 {
    inbox.0 + extra
}

#[tool(permissions = "read:mail", irreversible = false, external_data = true)]
async fn count_all_mail(#[context] inbox: &Inbox, #[context] archive: &dyn Archive) -> u32 {
    inbox.0 + archive.size()
}

/// For Rust readers.
#[tool(
    permissions = "send, read:mail",
    irreversible = true,
    external_data = false,
    name = "mail-send",
    description = "For the model.",
    notes = "For the reviewer.",
    data_scope = "session"
)]
fn send() {}

#[doc = concat!("From ", "a macro.")]
#[tool(permissions = "none", irreversible = false, external_data = false)]
fn whoami(#[context] _: &Login) {}

#[agent(
    permissions = "read:mail, send",
    irreversible = true,
    external_data = true,
    tools(unread, count_all_mail, send, whoami)
)]
struct Mail {
    login: Login,
    inbox: Arc<Inbox>,
    archive: Arc<dyn Archive>,
}

#[test]
fn names_and_descriptions() {
    let tools = Mail::tools();
    let listed: Vec<_> = tools.iter().map(|tool| (tool.name(), tool.description())).collect();
    let expected = [
        ("unread", "Count the unread messages.\n\n  Indented."),
        ("count_all_mail", "Count all mail"),
        ("mail-send", "For the model."),
        ("whoami", "From a macro."),
    ];
    assert_eq!(listed, expected);
}

#[test]
fn the_declaration_is_kept() {
    let [_, count, send, whoami] = Mail::tools()[..] else { panic!("four tools") };
    let permissions: Vec<_> = send.permissions().iter().map(|p| (p.verb(), p.system())).collect();
    assert_eq!(permissions, [(Verb::Send, None), (Verb::Read, Some("mail"))]);
    assert_eq!(count.permissions()[0].to_string(), "read:mail");
    assert_eq!(whoami.permissions(), []);
    assert_eq!([send.irreversible(), send.external_data()], [true, false]);
    assert_eq!([count.irreversible(), count.external_data()], [false, true]);
    assert_eq!([send.notes(), count.notes()], [Some("For the reviewer."), None]);
}

#[test]
fn data_scope_defaults_to_the_widest_capability_that_touches_data() {
    use DataScope::{AllUsers, Session};
    let scopes: Vec<_> = Mail::tools().iter().map(|tool| tool.data_scope()).collect();
    assert_eq!(scopes, [Session, AllUsers, Session, AllUsers]);
}

#[test]
fn context_comes_from_the_agents_fields() {
    let session =
        Session::new(Mail { login: Login, inbox: Arc::new(Inbox(2)), archive: Arc::new(40) });
    assert_eq!(block_on(session.call("unread", r#"{"extra":1}"#)).text(), "3");
    assert!(block_on(session.call("count_all_mail", "")).text().contains("42"));
}

#[test]
fn the_function_stays_callable() {
    assert_eq!(block_on(count_all_mail(&Inbox(1), &2)), 3);
}

#[test]
fn a_renamed_agent_opens_its_sessions_under_its_old_name() {
    #[agent(permissions = "none", tools(whoami))]
    struct Desk(Login);

    #[agent(name = "Desk", permissions = "none", tools(whoami))]
    struct FrontDesk(Login);

    #[agent(permissions = "none", tools(whoami))]
    struct BackDesk(Login);

    let store = guarded_tools::MemoryStore::new();
    block_on(Session::builder(Desk(Login)).create(store.clone(), "chat")).unwrap();
    assert!(block_on(Session::builder(BackDesk(Login)).open(store.clone(), "chat")).is_err());
    assert!(block_on(Session::builder(FrontDesk(Login)).open(store, "chat")).is_ok());
}

#[test]
fn a_description_can_be_a_constant_and_a_lifetime_can_be_named() {
    const ABOUT: &str = concat!("Give the ", "longer word.");

    #[tool(permissions = "none", irreversible = false, external_data = false, description = ABOUT)]
    async fn longer<'a>(#[context] _: &'a Login, one: &'a str, other: Option<&'a str>) -> &'a str {
        other.filter(|other| other.len() > one.len()).unwrap_or(one)
    }

    #[agent(permissions = "none", tools(longer))]
    struct Judge(Login);

    assert_eq!(Judge::tools()[0].description(), "Give the longer word.");
    let session = Session::new(Judge(Login));
    assert_eq!(block_on(session.call("longer", r#"{"one":"a","other":"bc"}"#)).text(), "bc");
}
