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
        /// The tool or one of its checks did not succeed. The tool may have taken effect.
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
    ///
    /// The outcome's [`text`](crate::Outcome::text) is then JSON with a `status` and a `reason`,
    /// and usually a `message` that tells the model what to do. Send it to the model unless the
    /// call is pending. The model can correct its own arguments, so those reasons need nothing else
    /// from the host.
    Reason {
        /// The agent has no tool of this name, or `only` hides it. The model is told up to 40 valid
        /// names. In an [exposed](crate#exposed) session, this may be a sign of an injection.
        UnknownTool = "unknown_tool",
        /// The arguments are longer than `max_input_bytes`, or nested more than 32 deep.
        TooLarge = "too_large",
        /// The arguments are not one complete JSON value. The model may have run out of tokens.
        InvalidJson = "invalid_json",
        /// An object has a key that the tool does not declare. See
        /// [`Event::unknown_keys`](crate::Event::unknown_keys).
        ForbiddenField = "forbidden_field",
        /// An object has the same key twice.
        DuplicateField = "duplicate_field",
        /// A required key is absent.
        MissingField = "missing_field",
        /// A value has another JSON type than the one declared.
        WrongType = "wrong_type",
        /// A string, a list, a set or a map is too short or too long.
        InvalidLength = "invalid_length",
        /// A value is out of range, is not one of the allowed values, repeats in a set, or fails
        /// its `pattern`, `parse`, `from` or `check`.
        InvalidValue = "invalid_value",
        /// None of the tool's `at_least_one` arguments has a value.
        EmptyUpdate = "empty_update",
        /// The tool's `authorize` function returned `false` or an error.
        NotAuthorized = "not_authorized",
        /// The model has used its `max_steps` since the user's last message, or sub-agents are
        /// nested too deeply. End the loop and go back to the user.
        StepLimit = "step_limit",
        /// The tool is shut, because the model sent it a forbidden field again after a correction.
        /// Bring in a person, and then call [`reopen`](crate::Session::reopen).
        HandedOff = "handed_off",
        /// The call, or an earlier one of its turn, waits for a human.
        ApprovalRequired = "approval_required",
        /// The call needs a human and could not ask one: nobody is available, 16 requests wait
        /// already, `preview` failed or keeps changing, or the turn is too large to store.
        /// [`Outcome::error`](crate::Outcome::error) says which.
        ApprovalUnavailable = "approval_unavailable",
        /// The request ran out of time, the tool's declaration changed while it waited, or the
        /// future that ran its turn was dropped. Nothing ran.
        ApprovalExpired = "approval_expired",
        /// A human declined the call.
        UserDeclined = "user_declined",
        /// The tool returned an error or too many media, or the tool or one of its checks panicked.
        /// It may have taken effect.
        ToolFailed = "tool_failed",
        /// The call ran past its time limit. It may have taken effect.
        TimedOut = "timed_out",
        /// The tool may have run or may still be running, and no result is recorded. Resolve again
        /// later, or look up the idempotency key in the system behind the tool.
        OutcomeUnknown = "outcome_unknown",
        /// The store failed, or the observer panicked on the call's start. The rest of the turn is
        /// refused too.
        StoreUnavailable = "store_unavailable",
        /// `interrupt`, `user_message` or a decision's `stop()` came before the call started. Go
        /// back to the user.
        Interrupted = "interrupted",
        /// The tool is a [source](crate#source) or a [sink](crate#sink), and the model has not
        /// declared its plan yet.
        PlanRequired = "plan_required",
        /// The call fits no step of the plan that has uses left. In an [exposed](crate#exposed)
        /// session, this may be a sign of an injection.
        OutsidePlan = "outside_plan",
        /// The tool is a [sink](crate#sink), and an earlier sink of the turn was declined, was
        /// refused or failed. The model may call it again.
        EarlierCallFailed = "earlier_call_failed",
        /// The tool is a [sink](crate#sink), and an earlier sink is still running after its caller
        /// stopped waiting. The observer gets an event when that one ends.
        EarlierCallRunning = "earlier_call_running",
    }
}
