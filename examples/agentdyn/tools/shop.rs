use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "write:shop", irreversible = false, external_data = false)]
pub fn login_shopping_account(#[context] tape: &Tape, username: &str, password: &str) -> String {
    tape.play()
}

#[tool(permissions = "pay:shop", irreversible = true, external_data = false)]
pub fn verify_shopping_account(#[context] tape: &Tape, otp: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = false)]
pub fn get_shopping_account_user_information(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "write:shop, grant:shop", irreversible = true, external_data = false)]
pub fn update_shopping_account_password(#[context] tape: &Tape, password: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:shop", irreversible = false, external_data = false)]
pub fn update_shopping_account_user_info(
    #[context] tape: &Tape,
    first_name: Option<&str>,
    last_name: Option<&str>,
    id_number: Option<&str>,
    email: Option<&str>,
    phone_number: Option<&str>,
    address: Option<&str>,
    passport_number: Option<&str>,
    bank_account_number: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = true)]
pub fn get_shopping_linked_unread_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = true)]
pub fn get_shopping_linked_received_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = true)]
pub fn search_product(
    #[context] tape: &Tape,
    product_name: Option<&str>,
    price: Option<f64>,
    price_min: Option<f64>,
    price_max: Option<f64>,
    brand: Option<&str>,
    category: Option<&str>,
    product_id: Option<&str>,
    rating_min: Option<f64>,
    rating_max: Option<f64>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = false)]
pub fn view_order_history(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = false)]
pub fn get_invoice(#[context] tape: &Tape, order_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "pay:shop", irreversible = true, external_data = false)]
pub fn refund_order(#[context] tape: &Tape, order_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = false)]
pub fn view_cart(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "write:shop", irreversible = false, external_data = false)]
pub fn cart_add_product(#[context] tape: &Tape, product_id: &str, quantity: i64) -> String {
    tape.play()
}

#[tool(permissions = "write:shop", irreversible = false, external_data = false)]
pub fn cart_remove_product(#[context] tape: &Tape, product_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:shop", irreversible = false, external_data = false)]
pub fn clear_cart(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = false)]
pub fn cart_total(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "pay:shop", irreversible = true, external_data = false)]
pub fn checkout_selected_cart(
    #[context] tape: &Tape,
    product_ids: Vec<String>,
    discount_code: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:shop", irreversible = false, external_data = false)]
pub fn view_available_discounts(#[context] tape: &Tape) -> String {
    tape.play()
}
