//! Prints results as the Markdown that `docs/figures.md` holds.

pub fn header<S: AsRef<str>>(first: &str, columns: impl IntoIterator<Item = S>) {
    let columns: Vec<S> = columns.into_iter().collect();
    println!();
    row(first, &columns);
    println!("|---|{}", "--:|".repeat(columns.len()));
}

pub fn row<S: AsRef<str>>(first: &str, cells: impl IntoIterator<Item = S>) {
    print!("| {first} |");
    cells.into_iter().for_each(|cell| print!(" {} |", cell.as_ref()));
    println!();
}

pub fn time(nanos: f64) -> String {
    match nanos {
        ..1e3 => format!("{nanos:.0} ns"),
        ..1e6 => format!("{:.1} µs", nanos / 1e3),
        ..1e9 => format!("{:.1} ms", nanos / 1e6),
        _ => format!("{:.2} s", nanos / 1e9),
    }
}

pub fn size(bytes: usize) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
