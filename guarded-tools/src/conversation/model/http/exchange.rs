//! One request, with its retries.

use std::time::Duration;

use backon::Retryable;
use bytes::Bytes;
use reqwest::{Client, Response, Url};

use super::endpoint::Endpoint;
use super::fields::Fields;
use super::receive;
use super::retry::{Retry, back_off};
use super::settings::{Environment, Settings, invalid};
use crate::sys::http;
use crate::{Error, ErrorKind, Reply};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ERROR_BYTES: usize = 1 << 16;

pub(super) struct Exchange {
    settings: Settings,
    endpoint: Endpoint,
    fields: Fields,
    client: Client,
}

impl Exchange {
    pub fn new(settings: &Settings, environment: Environment) -> Result<Self, Error> {
        let (endpoint, fields) = (Endpoint::new(settings, environment)?, Fields::new(settings)?);
        let client = http::client(&endpoint.url).and_then(|builder| {
            // A proxy's loopback is not this machine's.
            let builder = if is_loopback(&endpoint.url) { builder.no_proxy() } else { builder };
            Ok(builder.connect_timeout(CONNECT_TIMEOUT).read_timeout(settings.silence()).build()?)
        });
        let client = client.map_err(|error| invalid("cannot set up HTTP").caused_by(error))?;
        Ok(Self { settings: settings.clone(), endpoint, fields, client })
    }

    /// Once a response has begun, nothing is tried again: its text may be on a screen.
    pub async fn run(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Reply, Error> {
        let Settings { provider, streams, retries, .. } = self.settings;
        let body = Bytes::from(self.fields.add_to(body)?);
        let response = (|| self.post(body.clone()))
            .retry(back_off(retries))
            .sleep(tokio::time::sleep)
            .adjust(|(_, retry), planned| retry.wait(planned))
            .await
            .map_err(|(error, _)| error)?;

        // Some servers answer whole although they were asked for a stream.
        let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok());
        let reply = match streams && !kind.is_some_and(|kind| kind.starts_with("application/json"))
        {
            true => receive::streamed(provider, response, on_text).await,
            false => receive::whole(provider, response).await.inspect(|it| on_text(it.text())),
        };
        reply.map_err(|error| error.reworded(|message| self.endpoint.redact(message)))
    }

    async fn post(&self, body: Bytes) -> Result<Response, (Error, Retry)> {
        let Endpoint { url, headers, .. } = &self.endpoint;
        let request = self.client.post(url.clone()).headers(headers.clone()).body(body);
        let response = request.send().await.map_err(|error| {
            let how =
                if error.is_timeout() { "did not answer in time" } else { "cannot be reached" };
            let message = format!("the model at {} {how}", self.endpoint.origin());
            let error =
                Error::new(ErrorKind::ModelUnavailable, message).caused_by(error.without_url());
            (error, Retry::WithBackOff)
        })?;
        if response.status().is_success() {
            return Ok(response);
        }
        let retry = Retry::of(response.status(), response.headers());
        Err((self.refusal(response).await, retry))
    }

    async fn refusal(&self, response: Response) -> Error {
        let (origin, status) = (self.endpoint.origin(), response.status().as_u16());
        if response.status().is_redirection() {
            return invalid(format!(
                "{origin} answered {status}, and a redirect is never followed; set the base URL to \
                 the API's own address"
            ));
        }
        let body = receive::bytes(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        let body = self.endpoint.redact(&String::from_utf8_lossy(&body));
        let error = self.settings.provider.failure(status, &body);
        let advice = match error.kind() {
            ErrorKind::InvalidKey => format!(" ({})", self.endpoint.key_advice),
            _ => String::new(),
        };
        error.reworded(|said| {
            self.endpoint.redact(&format!("{origin} answered {status}: {said}{advice}"))
        })
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}
