//! The permits of one decision, with those in its `also`.

use super::decision::Decision;
use super::permit::{Permit, PermitInfo};
use super::request::ApprovalRequest;
use crate::rules::Arguments;

pub(crate) struct Given {
    by: Option<String>,
    permits: Vec<(Permit, PermitInfo)>,
    edits: Vec<(ApprovalRequest, Arguments)>,
}

impl Given {
    pub fn new(whole: &Decision) -> Self {
        Self { by: whole.answer.by.clone(), permits: Vec::new(), edits: Vec::new() }
    }

    /// Adds the permits of `part`, which is the decision itself or one in its `also`.
    pub fn grant<E>(
        &mut self,
        part: &Decision,
        check: impl Fn(&Permit) -> Result<PermitInfo, E>,
    ) -> Result<(), E> {
        for permit in &part.permits {
            let permit = permit.or_by(part.answer.by.as_deref().or(self.by.as_deref()));
            let granted = check(&permit)?;
            self.permits.push((permit, granted));
        }
        Ok(())
    }

    pub fn edit(&mut self, request: &ApprovalRequest, edited: Arguments) {
        self.edits.push((request.clone(), edited));
    }

    /// The permits, if each agrees with every edit.
    pub fn permits(self) -> Result<Vec<PermitInfo>, &'static str> {
        for (request, edited) in &self.edits {
            if self.permits.iter().any(|(permit, info)| permit.undoes_edit(info, request, edited)) {
                return Err(
                    "`Permit::like` is for the model's arguments, and an edit does not fit it",
                );
            }
        }
        Ok(self.permits.into_iter().map(|(_, granted)| granted).collect())
    }
}
