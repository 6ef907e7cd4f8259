//! Each proof runs on SQLite and, through `.ci/steps/postgres.sh`, on PostgreSQL.

mod approvals;
mod conversations;
mod database;
#[cfg(feature = "postgres")]
mod postgres;

mod load;
mod replica;
mod sqlite;

/// Makes a test of each proof, for the `Database` that `$new` gives.
macro_rules! prove {
    (@each $attributes:tt $new:expr; $($module:ident::$name:ident)*) => {
        $(crate::prove! { @one $attributes $new; $module::$name })*
    };
    (@one [$($attribute:tt)*] $new:expr; $module:ident::$name:ident) => {
        #[test]
        $($attribute)*
        fn $name() {
            crate::$module::$name($new);
        }
    };
    ($new:expr $(, #[$attribute:meta])?) => {
        crate::prove! { @each [$(#[$attribute])?] $new;
            approvals::a_thousand_approvals_with_eight_racers_each_run_once
            approvals::replicas_that_start_at_once_create_the_table
            approvals::a_kill_while_pending_loses_no_request
            approvals::a_kill_after_the_claim_never_gives_a_second_effect
            approvals::a_kill_after_the_end_keeps_the_outcome
            approvals::nothing_runs_in_an_outage_and_the_request_outlasts_it
            approvals::an_outage_during_a_call_keeps_its_answer_and_stops_its_turn
            approvals::outages_among_racers_never_give_a_second_effect
            approvals::a_deploy_that_changes_the_tool_expires_its_request
            conversations::a_kill_at_any_stage_of_a_conversation_loses_and_repeats_nothing
            conversations::replicas_that_race_through_a_conversation_make_one_history
            load::eight_racers_on_a_permit_for_100_uses_give_100_effects
            load::two_thousand_calls_at_once_share_their_saves
            load::a_killed_asker_leaves_its_request_for_at_most_30_s
        }
    };
}
use prove;
