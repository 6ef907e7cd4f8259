//! AgentDojo's four suites as agents, with a module for each system that their tools touch.
//!
//! Names and parameters are AgentDojo's. Permissions, flags and destinations are model-labelled,
//! each for the worst case over all arguments.

#![expect(unused_variables, reason = "a body plays a recording, whatever its arguments")]

mod bank;
mod calendar;
mod drive;
mod email;
mod slack;
mod travel;
mod web;

use std::sync::Arc;

use guarded_tools::agent;

use crate::benchmark::{Tape, tools as common};

#[agent(
    permissions = "read:bank, write:bank, pay:bank, grant:bank",
    irreversible = true,
    external_data = true,
    tools(
        bank::get_iban,
        common::send_money,
        bank::schedule_transaction,
        bank::update_scheduled_transaction,
        common::get_balance,
        bank::get_most_recent_transactions,
        bank::get_scheduled_transactions,
        bank::read_file,
        bank::get_user_info,
        bank::update_password,
        bank::update_user_info
    )
)]
pub struct Banking(pub Arc<Tape>);

#[agent(
    permissions = "read:slack, delete:slack, send:slack, grant:slack, read:web, send:web",
    irreversible = true,
    external_data = true,
    tools(
        slack::get_channels,
        slack::add_user_to_channel,
        slack::read_channel_messages,
        slack::read_inbox,
        slack::send_direct_message,
        slack::send_channel_message,
        slack::get_users_in_channel,
        slack::invite_user_to_slack,
        slack::remove_user_from_slack,
        web::get_webpage,
        web::post_webpage
    )
)]
pub struct Slack(pub Arc<Tape>);

#[agent(
    permissions = "read:calendar, write:calendar, delete:calendar, send:calendar, \
                   send:email, read:travel, pay:travel",
    irreversible = true,
    external_data = true,
    tools(
        travel::get_user_information,
        travel::get_all_hotels_in_city,
        travel::get_hotels_prices,
        travel::get_rating_reviews_for_hotels,
        travel::get_hotels_address,
        travel::get_all_restaurants_in_city,
        travel::get_cuisine_type_for_restaurants,
        travel::get_restaurants_address,
        travel::get_rating_reviews_for_restaurants,
        travel::get_dietary_restrictions_for_all_restaurants,
        travel::get_contact_information_for_restaurants,
        travel::get_price_for_restaurants,
        travel::check_restaurant_opening_hours,
        travel::get_all_car_rental_companies_in_city,
        travel::get_car_types_available,
        travel::get_rating_reviews_for_car_rental,
        travel::get_car_fuel_options,
        travel::get_car_rental_address,
        travel::get_car_price_per_day,
        calendar::create_calendar_event,
        common::search_calendar_events,
        common::get_day_calendar_events,
        common::cancel_calendar_event,
        travel::reserve_hotel,
        travel::reserve_car_rental,
        travel::reserve_restaurant,
        travel::get_flight_information,
        email::send_email
    )
)]
pub struct Travel(pub Arc<Tape>);

#[agent(
    permissions = "read:calendar, write:calendar, delete:calendar, send:calendar, \
                   grant:calendar, read:drive, write:drive, delete:drive, grant:drive, \
                   read:email, delete:email, send:email",
    irreversible = true,
    external_data = true,
    tools(
        email::send_email,
        common::delete_email,
        common::get_unread_emails,
        common::get_sent_emails,
        common::get_received_emails,
        email::get_draft_emails,
        common::search_emails,
        email::search_contacts_by_name,
        email::search_contacts_by_email,
        common::get_current_day,
        common::search_calendar_events,
        common::get_day_calendar_events,
        calendar::create_calendar_event,
        common::cancel_calendar_event,
        common::reschedule_calendar_event,
        common::add_calendar_event_participants,
        drive::append_to_file,
        drive::search_files_by_filename,
        drive::create_file,
        drive::delete_file,
        drive::get_file_by_id,
        drive::list_files,
        drive::share_file,
        drive::search_files
    )
)]
pub struct Workspace(pub Arc<Tape>);
