use std::fmt;

use serde::{Deserialize, Serialize};

/// Declares a fieldless enum together with its wire names, so that the two cannot drift.
macro_rules! wire_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $wire:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $wire)] $variant,)*
        }

        impl $name {
            /// The name in JSON, in snake case.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $wire,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

wire_enum! {
    /// How a call ended, or that it has not yet.
    Status {
        /// The tool ran and succeeded.
        Done = "done",
        /// The tool, or one of its checks, did not succeed. A sink may have taken effect.
        Failed = "failed",
        /// The tool did not run.
        Refused = "refused",
        /// The call waits for a human, or behind a call that does.
        Pending = "pending",
        /// A human declined the call, its turn was interrupted, or an earlier sink did not succeed.
        Cancelled = "cancelled",
    }
}

// Of several input problems, the one declared first here leads.
wire_enum! {
    /// Why a call is not [`Status::Done`].
    Reason {
        /// The session has no tool of this name.
        UnknownTool = "unknown_tool",
        /// The arguments are too long or nested too deeply.
        TooLarge = "too_large",
        /// The arguments are not one complete JSON value.
        InvalidJson = "invalid_json",
        /// An object has a key that the tool does not declare.
        ForbiddenField = "forbidden_field",
        /// An object has the same key twice.
        DuplicateField = "duplicate_field",
        /// A required key is absent.
        MissingField = "missing_field",
        /// A value has another JSON type than the one declared.
        WrongType = "wrong_type",
        /// A string or a list is too short or too long.
        InvalidLength = "invalid_length",
        /// A value is out of range, or fails its `pattern`, `parse` or `check`.
        InvalidValue = "invalid_value",
        /// None of the tool's `at_least_one` arguments has a value.
        EmptyUpdate = "empty_update",
        /// The tool's `authorize` function said no, or failed.
        NotAuthorized = "not_authorized",
        /// The model has used all its calls since the user last spoke.
        StepLimit = "step_limit",
        /// The model sent a forbidden field again after a correction, so the tool is shut.
        HandedOff = "handed_off",
        /// The call waits for a human.
        ApprovalRequired = "approval_required",
        /// The call needs a human, and none can be asked.
        ApprovalUnavailable = "approval_unavailable",
        /// The request ran out of time, or the tool's declaration changed while it waited.
        ApprovalExpired = "approval_expired",
        /// A human said no.
        UserDeclined = "user_declined",
        /// The tool returned an error or panicked.
        ToolFailed = "tool_failed",
        /// The tool ran past its time limit.
        TimedOut = "timed_out",
        /// The tool started, and its end was never recorded.
        OutcomeUnknown = "outcome_unknown",
        /// The session's store could not be read or written, or the observer panicked on the start.
        StoreUnavailable = "store_unavailable",
        /// The host or a human stopped the turn before the call started.
        Interrupted = "interrupted",
        /// The call is a source or a sink, and the model has not declared its plan yet.
        PlanRequired = "plan_required",
        /// The call fits no step of the plan that has uses left.
        OutsidePlan = "outside_plan",
        /// The call is a sink, and an earlier sink of its turn was declined, refused or failed.
        EarlierCallFailed = "earlier_call_failed",
        /// The call is a sink, and an earlier one that nobody waits for any more is still running.
        EarlierCallRunning = "earlier_call_running",
    }
}
