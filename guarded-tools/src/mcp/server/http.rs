//! Streamable HTTP: a login in front of rmcp's service.

use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{Method, Request, Response, StatusCode, Uri};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::body::ResponseBody;
use super::callers::{Caller, Served, Server, forget_idle_callers, max_message_bytes, session_of};
use super::handler::{Handler, Shared};
use super::waiting::{Connection, Presence};
use crate::Agent;
use crate::sys::lock;

type Later<T> = Pin<Box<dyn Future<Output = T> + Send>>;
type Login<A> = dyn Fn(Parts) -> Later<Result<Caller<A>, StatusCode>> + Send + Sync;
type BoxedResponse = Response<BoxBody<Bytes, Infallible>>;

/// A tower service for Streamable HTTP, made by [`Server::http`]. In axum, mount it with
/// `route_service`.
///
/// Against DNS rebinding and other sites' pages, it answers 403 unless `Host`, and any `Origin`,
/// is a loopback one or has been allowed.
pub struct HttpService<A> {
    inner: Arc<Inner<A>>,
    config: Arc<StreamableHttpServerConfig>,
}

struct Inner<A> {
    shared: Arc<Shared>,
    login: Box<Login<A>>,
    /// The handshake revisions' sessions, by caller. An `Mcp-Session-Id` is looked up only among the
    /// caller's own, so nobody can answer or cancel another's request. A live session holds its manager.
    managers: Mutex<HashMap<String, Weak<LocalSessionManager>>>,
    tidied_at: Mutex<Instant>,
}

impl<A: Agent> HttpService<A> {
    pub(super) fn new(server: Server, login: Box<Login<A>>) -> Self {
        let loopback = ["localhost", "127.0.0.1", "[::1]"];
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(loopback.map(|host| format!("http://{host}:*")))
            .with_max_request_body_bytes(max_message_bytes(&server))
            .with_json_response(true);
        let inner = Inner {
            shared: Arc::new(Shared::new::<A>(server)),
            login,
            managers: Mutex::default(),
            tidied_at: Mutex::new(Instant::now()),
        };
        Self { inner: Arc::new(inner), config: Arc::new(config) }
    }

    /// Also accepts this `Host`: `mcp.example.com` on any port, or `mcp.example.com:8443`.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.config).allowed_hosts.push(host.into());
        self
    }

    /// Also accepts requests from pages of this origin, such as `https://app.example.com`.
    #[must_use]
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        let origin = with_port(origin.into());
        Arc::make_mut(&mut self.config).allowed_origins.push(origin);
        self
    }

    /// Ends the sessions and open streams of this service and its clones. Call it when a graceful
    /// shutdown starts, which would otherwise wait for those streams.
    pub fn shut_down(&self) {
        self.config.cancellation_token.cancel();
    }

    async fn handle<B>(self, request: Request<B>, client: Presence) -> BoxedResponse
    where
        B: http_body::Body<Error: fmt::Display> + Send + 'static,
    {
        let (mut parts, body) = request.into_parts();
        let caller = match (self.inner.login)(parts.clone()).await {
            Ok(caller) => caller,
            Err(status) => return refusal(status, status),
        };
        let (id, shared) = (caller.id.clone(), Arc::clone(&self.inner.shared));
        let served = match session_of(&shared.server, caller, client.clone()) {
            Ok(session) => Served { caller: id, session, client },
            Err(error) => return refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
        };
        self.inner.tidy().await;
        let manager = self.inner.manager(&served.caller);
        parts.extensions.insert(Arc::new(served));

        let handler = move || Ok(Handler::<A> { shared: Arc::clone(&shared), only_caller: None });
        let service = StreamableHttpService::new(handler, manager, (*self.config).clone());
        let ends_session = parts.method == Method::DELETE;
        let mut reply = service.handle(Request::from_parts(parts, body)).await;
        // The session is closed by now, and the official Python client logs a 202 as a failure.
        if ends_session && reply.status() == StatusCode::ACCEPTED {
            *reply.status_mut() = StatusCode::NO_CONTENT;
        }
        reply
    }
}

impl<A> Inner<A> {
    fn manager(&self, caller: &str) -> Arc<LocalSessionManager> {
        let mut managers = lock(&self.managers);
        managers.get(caller).and_then(Weak::upgrade).unwrap_or_else(|| {
            let mut manager = LocalSessionManager::default();
            // rmcp keeps each reply this long for a client that reconnects, which it does after 3 s.
            manager.session_config.completed_cache_ttl = Duration::from_secs(10);
            let manager = Arc::new(manager);
            managers.insert(caller.to_owned(), Arc::downgrade(&manager));
            manager
        })
    }

    /// Once a minute, lets go of callers who have left.
    async fn tidy(&self) {
        {
            let mut tidied_at = lock(&self.tidied_at);
            if tidied_at.elapsed() < Duration::from_secs(60) {
                return;
            }
            *tidied_at = Instant::now();
            let mut managers = lock(&self.managers);
            managers.retain(|_, manager| manager.strong_count() > 0);
        }
        forget_idle_callers(&self.shared.server).await;
    }
}

/// To rmcp, an origin without a port stands for every port.
fn with_port(origin: String) -> String {
    let Ok(uri) = origin.parse::<Uri>() else { return origin };
    match (uri.scheme_str(), uri.authority()) {
        (Some("https"), Some(host)) if host == host.host() => format!("https://{host}:443"),
        (Some("http"), Some(host)) if host == host.host() => format!("http://{host}:80"),
        _ => origin,
    }
}

fn refusal(status: StatusCode, why: impl fmt::Display) -> BoxedResponse {
    let mut response = Response::new(Full::from(why.to_string()).boxed());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    *response.status_mut() = status;
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

impl<A: Agent, B> tower_service::Service<Request<B>> for HttpService<A>
where
    B: http_body::Body<Error: fmt::Display, Data: Send> + Send + 'static,
{
    type Response = Response<ResponseBody>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let service = self.clone();
        Box::pin(async move {
            let connection = Connection::default();
            let reply = service.handle(request, connection.presence()).await;
            Ok(reply.map(|body| ResponseBody { body, _connection: connection }))
        })
    }
}

impl<A> Clone for HttpService<A> {
    fn clone(&self) -> Self {
        Self { inner: Arc::clone(&self.inner), config: Arc::clone(&self.config) }
    }
}

impl<A: Agent> fmt::Debug for HttpService<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService").field("agent", &A::GRANT.name).finish_non_exhaustive()
    }
}
