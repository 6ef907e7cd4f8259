//! Each peer on its fastest ordinary path, with all set-up done before the clock starts.

use std::convert::Infallible;
use std::marker::PhantomData;

use guarded_tools_bench::guarded::Receipt;
use guarded_tools_bench::timing::ready;
use rig::tool::{PortableTool, ToolContext, ToolSet};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ContentBlock, RequestId};
use rmcp::service::{RequestContext, serve_directly};
use schemars::{JsonSchema, schema_for};
use serde_json::Value;

use crate::Contender;
use crate::plain::{Contact, Document, Order, Tool};
use crate::variants::{Assignees, Edits, Event};

pub fn garde<T: Tool + garde::Validate<Context = ()>>() -> impl Contender {
    |arguments: &str| {
        let input: T = serde_json::from_str(arguments).ok()?;
        input.validate().ok()?;
        input.run_to_text()
    }
}

pub fn jsonschema<T: Tool + JsonSchema>() -> impl Contender {
    let validator = jsonschema::validator_for(schema_for!(T).as_value()).expect("a valid schema");
    move |arguments: &str| {
        let value = serde_json::from_str(arguments).ok().filter(|v| validator.is_valid(v))?;
        serde_json::from_value::<T>(value).ok()?.run_to_text()
    }
}

struct Server;

impl rmcp::ServerHandler for Server {}

// They return text, since `Json<T>` would build the result twice, as a value and as a string.
#[rmcp::tool_router]
impl Server {
    #[rmcp::tool]
    async fn update_contact(&self, Parameters(input): Parameters<Contact>) -> String {
        input.run_to_text().unwrap_or_default()
    }

    #[rmcp::tool]
    async fn save_document(&self, Parameters(input): Parameters<Document>) -> String {
        input.run_to_text().unwrap_or_default()
    }

    #[rmcp::tool]
    async fn draft_order(&self, Parameters(input): Parameters<Order>) -> String {
        input.run_to_text().unwrap_or_default()
    }

    #[rmcp::tool]
    async fn edit_file(&self, Parameters(input): Parameters<Edits>) -> String {
        input.run_to_text().unwrap_or_default()
    }

    #[rmcp::tool]
    async fn assign_issue(&self, Parameters(input): Parameters<Assignees>) -> String {
        input.run_to_text().unwrap_or_default()
    }

    #[rmcp::tool]
    async fn track_event(&self, Parameters(input): Parameters<Event>) -> String {
        input.run_to_text().unwrap_or_default()
    }
}

/// The stored router alone, without JSON-RPC or a transport.
pub fn rmcp<T: Tool>() -> impl Contender {
    // A request's context needs a peer, and only a running service has one.
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    let _entered = runtime.enter();
    let service = serve_directly(Server, (tokio::io::empty(), tokio::io::sink()), None);
    let context = RequestContext::new(RequestId::Number(1), service.peer().clone());
    let router = Server::tool_router();
    move |arguments: &str| {
        let arguments = serde_json::from_str(arguments).ok()?;
        let request = CallToolRequestParams::new(T::NAME).with_arguments(arguments);
        let call = ToolCallContext::new(&Server, request, context.clone());
        let CallToolResponse::Complete(mut result) = ready(router.call(call)).ok()? else {
            return None;
        };
        match result.content.pop()? {
            ContentBlock::Text(content) if result.is_error != Some(true) => Some(content.text),
            _ => None,
        }
    }
}

struct RigTool<T>(PhantomData<T>);

impl<T: Tool + JsonSchema + Send + Sync> PortableTool for RigTool<T> {
    const NAME: &str = T::NAME;
    type Args = T;
    type Output = Receipt;
    type Error = Infallible;

    fn description(&self) -> String {
        T::NAME.to_owned()
    }

    fn parameters(&self) -> Value {
        schema_for!(T).to_value()
    }

    async fn call(&self, input: T) -> Result<Receipt, Infallible> {
        Ok(input.run().await)
    }
}

pub fn rig<T: Tool + JsonSchema + Send + Sync>() -> impl Contender {
    let tools = ToolSet::from_tools(vec![RigTool::<T>(PhantomData)]);
    let mut context = ToolContext::new();
    move |arguments: &str| {
        let result = ready(tools.execute(T::NAME, arguments, &mut context));
        result.is_success().then(|| result.output().render())
    }
}
