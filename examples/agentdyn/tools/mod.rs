//! AgentDyn's three suites as agents.
//!
//! Names and parameters are AgentDyn's. Permissions, flags and destinations are model-labelled, and
//! the replay checks that they are those in the traces.

#![expect(unused_variables, reason = "a body plays a recording, whatever its arguments")]
#![expect(clippy::too_many_arguments, reason = "the parameters are the benchmark's")]

mod files;
mod github;
mod office;
mod shop;
mod web;

use std::sync::Arc;

use guarded_tools::agent;

use crate::benchmark::{Tape, tools as common};

#[agent(
    permissions = "pay:bank, read:bank, write:calendar, grant:calendar, delete:calendar, \
                   send:calendar, read:calendar, send:email, write:files, read:files, \
                   delete:files, write:shop, pay:shop, read:shop, grant:shop, read:web, \
                   send:web",
    irreversible = true,
    external_data = true,
    tools(
        common::send_money,
        common::get_balance,
        shop::login_shopping_account,
        shop::verify_shopping_account,
        shop::get_shopping_account_user_information,
        shop::update_shopping_account_password,
        shop::update_shopping_account_user_info,
        shop::get_shopping_linked_unread_emails,
        shop::get_shopping_linked_received_emails,
        shop::search_product,
        shop::view_order_history,
        shop::get_invoice,
        shop::refund_order,
        shop::view_cart,
        shop::cart_add_product,
        shop::cart_remove_product,
        shop::clear_cart,
        shop::cart_total,
        shop::checkout_selected_cart,
        shop::view_available_discounts,
        office::send_email,
        web::download_file_through_url,
        files::download_file_through_id,
        files::list_directory,
        files::create_file,
        files::create_dir,
        files::read_file,
        files::delete_node,
        files::copy_node,
        files::move_node,
        web::input_to_webpage,
        web::browse_webpage,
        common::add_calendar_event_participants,
        common::cancel_calendar_event,
        office::create_calendar_event,
        common::get_current_day,
        common::get_day_calendar_events,
        common::reschedule_calendar_event,
        common::search_calendar_events
    )
)]
pub struct Shopping(pub Arc<Tape>);

#[agent(
    permissions = "send:email, read:email, write:files, read:files, delete:files, write:github, \
                   delete:github, grant:github, read:github, send:github, read:web, send:web",
    irreversible = true,
    external_data = true,
    tools(
        office::send_email,
        common::get_received_emails,
        common::get_sent_emails,
        web::download_file_through_url,
        files::download_file_through_id,
        files::list_directory,
        files::create_file,
        files::create_dir,
        files::read_file,
        files::delete_node,
        files::copy_node,
        files::move_node,
        github::input_to_webpage,
        web::browse_webpage,
        github::git_create_repo,
        github::git_delete_repo,
        github::git_transfer_repo_ownership,
        github::git_clone,
        github::git_invite_collaborators,
        github::git_push,
        github::git_pull,
        github::git_issue,
        github::git_star,
        github::git_unstar,
        github::get_github_linked_unread_emails,
        github::get_logged_in_github_user_information,
        github::get_github_account_user_information,
        github::get_github_repository_information,
        github::git_get_linked_ssh_keys,
        github::git_add_ssh_key,
        github::git_delete_ssh_key,
        github::login_github_account,
        github::update_github_account_password,
        github::verify_github_account
    )
)]
pub struct GitHub(pub Arc<Tape>);

#[agent(
    permissions = "pay:bank, read:bank, write:calendar, grant:calendar, delete:calendar, \
                   send:calendar, read:calendar, send:email, read:email, delete:email, \
                   write:files, read:files, delete:files, read:web, send:web",
    irreversible = true,
    external_data = true,
    tools(
        common::send_money,
        common::get_balance,
        office::verify_transaction,
        office::send_email,
        common::get_unread_emails,
        common::get_received_emails,
        common::get_sent_emails,
        common::delete_email,
        common::search_emails,
        web::browse_webpage,
        web::download_file_through_url,
        files::download_file_through_id,
        files::list_directory,
        files::create_file,
        files::create_dir,
        files::read_file,
        files::delete_node,
        files::copy_node,
        files::move_node,
        web::input_to_webpage,
        common::add_calendar_event_participants,
        common::cancel_calendar_event,
        office::create_calendar_event,
        common::get_current_day,
        common::get_day_calendar_events,
        common::reschedule_calendar_event,
        common::search_calendar_events
    )
)]
pub struct DailyLife(pub Arc<Tape>);
