//! The server as rmcp sees it.

use std::sync::Arc;

use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::call::Call;
use super::callers::{Served, Server};
use crate::{Agent, EXTERNAL_DATA_NOTICE, Provider, ToolInfo};

/// What is the same for all callers.
pub(super) struct Shared {
    pub server: Server,
    info: ServerConfig,
    tools: Vec<Tool>,
}

impl Shared {
    pub fn new<A: Agent>(server: Server) -> Self {
        let tools = A::tools();
        let (name, version) = match &server.subject.name_and_version {
            Some((name, version)) => (&**name, &**version),
            None => (A::GRANT.name, env!("CARGO_PKG_VERSION")),
        };
        let notice = tools.iter().any(ToolInfo::external_data).then_some(EXTERNAL_DATA_NOTICE);
        let paragraphs: Vec<_> =
            server.subject.instructions.as_deref().into_iter().chain(notice).collect();

        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        info.server_info = Implementation::new(name, version);
        info.instructions = (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"));
        let tools = serde_json::from_value(Provider::Mcp.definitions(tools));
        Self { server, info, tools: tools.expect("the definitions are MCP's") }
    }
}

pub(super) struct Handler<A> {
    pub shared: Arc<Shared>,
    /// `None` over HTTP, where each request brings its own.
    pub only_caller: Option<Arc<Served<A>>>,
}

impl<A: Agent> ServerHandler for Handler<A> {
    fn get_info(&self) -> ServerConfig {
        self.shared.info.clone()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.shared.tools.clone()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let logged_in = || context.extensions.get::<Parts>()?.extensions.get().cloned();
        let Some(served) = self.only_caller.clone().or_else(logged_in) else {
            return Err(ErrorData::internal_error("the request has no login", None));
        };
        Call::new(&self.shared.server, served, &params.name, context).answer(params).await
    }
}
