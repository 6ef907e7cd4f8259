//! The permits that stand in a session.

use crate::approval::PermitInfo;
use crate::digest::Digest;
use crate::rules::{Allowance, Arguments};

const MAX_PERMITS: usize = 256;

/// Oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Permits(pub Vec<PermitInfo>);

/// A call that would ask a human, as a permit judges it.
#[derive(Clone)]
pub(crate) struct PermitClaim {
    pub tool: &'static str,
    pub declaration: Digest,
    /// What [`PermitInfo::stands`] takes.
    pub agent: Option<&'static str>,
    pub arguments: Arguments,
    /// A permit that is bound to a preview fits only that one.
    pub preview: Option<String>,
    /// The digests under which a decline of this call would be remembered.
    pub declined_as: Vec<Digest>,
    pub now: u64,
}

/// A permit that a call fits, and what would be left of it.
pub(super) struct Fit {
    position: usize,
    rest: Allowance,
}

impl Permits {
    /// Adds all of these permits, or none.
    pub fn add(&mut self, permits: &[PermitInfo], now: u64) -> Result<(), String> {
        if permits.is_empty() {
            return Ok(());
        }
        self.0.retain(|permit| permit.expires_at_ms > now);
        if self.0.len() + permits.len() > MAX_PERMITS {
            return Err(format!("at most {MAX_PERMITS} permits can stand; revoke some"));
        }
        self.0.extend_from_slice(permits);
        Ok(())
    }

    pub fn revoke(&mut self, id: &str) -> Option<PermitInfo> {
        self.0.extract_if(.., |permit| permit.id == id).next()
    }

    #[inline]
    pub fn has_one_for(&self, tool: &str) -> bool {
        self.0.iter().any(|permit| permit.tool() == tool)
    }

    pub(super) fn fit(&self, call: &PermitClaim) -> Option<Fit> {
        self.0.iter().enumerate().find_map(|(position, permit)| {
            let preview = permit.allowance.preview.as_deref();
            let stands = permit.tool() == call.tool
                && permit.stands(call.declaration, call.agent, call.now)
                && (preview.is_none() || preview == call.preview.as_deref());
            let rest = stands.then(|| permit.allowance.after(&call.arguments))?;
            Some(Fit { position, rest: rest.ok()? })
        })
    }

    /// Counts the use, and gives the permit as it is afterwards.
    pub(super) fn spend(&mut self, Fit { position, rest }: Fit) -> PermitInfo {
        self.0[position].allowance = rest;
        match self.0[position].uses_left() {
            Some(0) => self.0.remove(position),
            _ => self.0[position].clone(),
        }
    }
}
