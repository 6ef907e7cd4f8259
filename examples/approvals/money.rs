//! Amounts as people read and type them.

pub fn decimal(cents: i64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

pub fn euros(cents: i64) -> String {
    format!("{} EUR", decimal(cents))
}

/// Reads "60", "60.5", "60,50" or "€ 60" as cents. "1,000" could mean two amounts, so it is none.
pub fn parse(typed: &str) -> Option<i64> {
    let typed = typed.to_lowercase();
    let without_unit = |unit| typed.trim().strip_suffix(unit).or(typed.trim().strip_prefix(unit));
    let number = ["€", "euros", "euro", "eur"].into_iter().find_map(without_unit);
    let number = number.unwrap_or(&typed).trim();
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}");
    let is_amount =
        !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()) && fraction.len() <= 2;
    format!("{whole}{fraction:0<2}").parse().ok().filter(|_| is_amount)
}

#[test]
fn an_amount_is_read_as_it_is_typed_or_not_at_all() {
    for typed in ["60.50", "60,5", " 060.5\u{a0}", "€60.50", "60,50 €", "EUR 60.5", "60.50 Euros"]
    {
        assert_eq!(parse(typed), Some(6050), "{typed}");
    }
    assert_eq!(["60", "60.", ".5", "0"].map(parse), [6000, 6000, 50, 0].map(Some));
    let huge = "9".repeat(30);
    for typed in ["", ".", "€", "-5", "+5", "1,000", "1.000,00", "6 0", "1e2", "$5", "5.é", &huge]
    {
        assert_eq!(parse(typed), None, "{typed}");
    }
}
