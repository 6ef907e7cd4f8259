//! Each proof runs on SQLite and, through `.ci/steps/postgres.sh`, on PostgreSQL.

mod approvals;
mod database;
#[cfg(feature = "postgres")]
mod postgres;

mod replica;
mod sqlite;

/// Makes a test of each proof, for the `Database` that `$new` gives.
macro_rules! prove {
    (@each $attributes:tt $new:expr; $($name:ident)*) => {
        $(crate::prove! { @one $attributes $new; $name })*
    };
    (@one [$($attribute:tt)*] $new:expr; $name:ident) => {
        #[test]
        $($attribute)*
        fn $name() {
            crate::approvals::$name($new);
        }
    };
    ($new:expr $(, #[$attribute:meta])?) => {
        crate::prove! { @each [$(#[$attribute])?] $new;
            a_thousand_approvals_with_eight_racers_each_run_once
            replicas_that_start_at_once_create_the_table
            a_kill_while_pending_loses_no_request
            a_kill_after_the_claim_never_gives_a_second_effect
            a_kill_after_the_end_keeps_the_outcome
            nothing_runs_in_an_outage_and_the_request_outlasts_it
            an_outage_during_a_call_keeps_its_answer_and_stops_its_turn
            outages_among_racers_never_give_a_second_effect
            a_deploy_that_changes_the_tool_expires_its_request
        }
    };
}
use prove;
