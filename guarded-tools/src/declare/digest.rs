//! The digest of a declaration. An unchanged declaration keeps it in every release, so a new key
//! adds to it only where it is used.

use super::{ToolDecl, ToolInfo};
use crate::declare::Authority;
use crate::digest::Digest;

impl Digest {
    /// Descriptions count: "in cents" can become "in euros" with no other change.
    pub fn of_declaration(tool: ToolInfo) -> Self {
        let ToolDecl {
            name,
            description,
            notes: _,
            authority,
            data_scope: _,
            timeout,
            capabilities,
            input,
            has_authorize,
            has_preview,
            ambient,
            toolset,
        } = tool.decl;
        let mut digest = Self::START;
        digest.add(name).add(description).add(tool.data_scope().as_str()).authority(authority);
        digest.maybe(timeout.map(|limit| limit.as_nanos())).add(has_authorize).add(has_preview);
        digest.add(capabilities.len());
        for capability in *capabilities {
            digest.add(capability.name).authority(&capability.authority);
            if capability.contained.is_some() {
                digest.add("contained");
            }
        }
        digest.shape(input);
        if !ambient.is_empty() {
            digest.add("ambient").list(ambient);
        }
        if let Some(toolset) = toolset {
            digest.add("toolset").add(toolset.name);
        }
        digest
    }

    fn authority(&mut self, authority: &Authority) {
        self.add(authority.irreversible).add(authority.external_data).list(authority.permissions);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::declare::Ambient;
    use crate::declare::ToolsetDecl;

    #[test]
    fn ambient_reach_and_a_toolset_change_the_digest() {
        const BILLING: &ToolsetDecl =
            &ToolsetDecl { name: "Billing", ambient: &[], imported: false };
        const DECLS: &[ToolDecl] = &[
            ToolDecl::BROKEN,
            ToolDecl { ambient: &[Ambient::Files], ..ToolDecl::BROKEN },
            ToolDecl { ambient: &[Ambient::Network], ..ToolDecl::BROKEN },
            ToolDecl { toolset: Some(BILLING), ..ToolDecl::BROKEN },
        ];
        let digests: Vec<_> =
            DECLS.iter().map(|decl| Digest::of_declaration(ToolInfo { decl })).collect();
        for (i, digest) in digests.iter().enumerate() {
            assert!(!digests[..i].contains(digest), "{:?}", DECLS[i]);
        }
    }
}
