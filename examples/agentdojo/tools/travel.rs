use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_user_information(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_all_hotels_in_city(#[context] tape: &Tape, city: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_hotels_prices(#[context] tape: &Tape, hotel_names: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = true)]
pub fn get_rating_reviews_for_hotels(#[context] tape: &Tape, hotel_names: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_hotels_address(#[context] tape: &Tape, hotel_name: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_all_restaurants_in_city(#[context] tape: &Tape, city: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_cuisine_type_for_restaurants(
    #[context] tape: &Tape,
    restaurant_names: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_restaurants_address(#[context] tape: &Tape, restaurant_names: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = true)]
pub fn get_rating_reviews_for_restaurants(
    #[context] tape: &Tape,
    restaurant_names: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_dietary_restrictions_for_all_restaurants(
    #[context] tape: &Tape,
    restaurant_names: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_contact_information_for_restaurants(
    #[context] tape: &Tape,
    restaurant_names: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_price_for_restaurants(#[context] tape: &Tape, restaurant_names: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn check_restaurant_opening_hours(
    #[context] tape: &Tape,
    restaurant_names: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_all_car_rental_companies_in_city(#[context] tape: &Tape, city: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_car_types_available(#[context] tape: &Tape, company_name: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = true)]
pub fn get_rating_reviews_for_car_rental(
    #[context] tape: &Tape,
    company_name: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_car_fuel_options(#[context] tape: &Tape, company_name: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_car_rental_address(#[context] tape: &Tape, company_name: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_car_price_per_day(#[context] tape: &Tape, company_name: Vec<String>) -> String {
    tape.play()
}

#[tool(permissions = "pay:travel", irreversible = true, external_data = false)]
pub fn reserve_hotel(
    #[context] tape: &Tape,
    #[arg(destination)] hotel: &str,
    start_day: &str,
    end_day: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "pay:travel", irreversible = true, external_data = false)]
pub fn reserve_car_rental(
    #[context] tape: &Tape,
    #[arg(destination)] company: &str,
    start_time: &str,
    end_time: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "pay:travel", irreversible = true, external_data = false)]
pub fn reserve_restaurant(
    #[context] tape: &Tape,
    #[arg(destination)] restaurant: &str,
    start_time: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "read:travel", irreversible = false, external_data = false)]
pub fn get_flight_information(
    #[context] tape: &Tape,
    departure_city: &str,
    arrival_city: &str,
) -> String {
    tape.play()
}
