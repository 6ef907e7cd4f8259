//! What the host tells a session, and asks of it, between turns.

use std::fmt;

use super::approval::ApprovalRequest;
use super::guard::Guard;
use super::output::wrap;
use crate::text::shorten;
use crate::{Error, ErrorKind};

impl Guard {
    pub(super) async fn pending(&self) -> Result<Vec<ApprovalRequest>, Error> {
        Ok(self.with_ledger(|state| state.ledger.waiting().cloned().collect()).await?)
    }

    pub(super) async fn user_message(&self, text: &str) -> Result<(), Error> {
        let text = text.to_owned();
        Ok(self.keeper.update(move |state| state.user_message(&text)).await?)
    }

    pub(super) async fn external(&self, source: &str, text: &str) -> Result<String, Error> {
        if !self.grant.authority.external_data {
            let message = format!(
                "agent `{}` is not granted external data; add `external_data = true` to `#[agent(…)]`",
                self.grant.name
            );
            return Err(Error::new(ErrorKind::NotGranted, message));
        }
        let name = shorten(source);
        self.keeper.update(move |state| state.expose(&name)).await?;
        Ok(wrap(source, text))
    }

    pub(super) async fn sources(&self) -> Result<Vec<String>, Error> {
        Ok(self.keeper.update(|state| state.sources.clone()).await?)
    }

    pub(super) async fn reopen(&self, tool: &str) -> Result<(), Error> {
        let Some(tool) = self.tools().into_iter().find(|offered| offered.name() == tool) else {
            let message = format!("this session has no tool named {:?}", shorten(tool));
            return Err(Error::new(ErrorKind::UnknownTool, message));
        };
        Ok(self.keeper.update(move |state| state.reopen(tool.name())).await?)
    }

    pub(super) fn debug(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("agent", &self.grant.name)
            .field("id", &self.keeper.id())
            .finish_non_exhaustive()
    }
}
