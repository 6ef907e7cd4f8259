use crate::modules::Crate;
use crate::{cycles, order, uses};

const PAGE: &str = "| Folder | Job |\n|---|---|\n| `a` | First |\n| `b`, `c` | Side by side |\n\
                    | `lib.rs` | Last |\n\n| `elsewhere` | Another table |";

const SOUND: [(&str, &str); 7] = [
    ("lib.rs", "mod a; mod b; mod c; mod text; pub use b::{B, Inner as Renamed};"),
    ("text.rs", "pub fn text() {}"),
    ("a/mod.rs", "pub struct A; fn f() { crate::text::text() }"),
    (
        "b/mod.rs",
        "mod one; mod two; pub use one::Inner; pub use two::*; pub struct B(crate::a::A);",
    ),
    ("b/one.rs", "use super::B; pub struct Inner(B);"),
    ("b/two.rs", "pub struct Two(crate::Renamed);"),
    ("c/mod.rs", "pub struct C;"),
];

/// The faults of the sound crate, once `code` is added to `file`.
fn faults(page: &str, file: &str, code: &str) -> Vec<String> {
    let krate = Crate::load(&|name| {
        let (_, text) = SOUND.iter().find(|(known, _)| *known == name)?;
        Some(format!("{text} {}", if name == file { code } else { "" }))
    });
    let uses = uses::of(&krate);
    [cycles::faults(&uses), order::faults(page, &krate, &uses)].concat()
}

#[test]
fn re_exports_docs_fields_and_tests_make_no_cycle() {
    for code in [
        "",
        "/// [`super::Two`]\nfn f() {}",
        "#[cfg(test)] mod tests { use crate::b::Two; }",
        "use super::two; fn f() { x.two::<u8>(); }",
    ] {
        assert_eq!(faults(PAGE, "b/one.rs", code), [""; 0], "{code}");
    }
}

#[test]
fn a_cycle_is_found_however_the_name_is_reached() {
    for code in [
        "use super::two::Two;",
        "use super::Two as _;",
        "use super::two::*;",
        "use super::two::{self}; fn f(_: two::Two) {}",
        "pub use super::Two; fn f(_: Two) {}",
        "fn f() { use crate::b::{B, Two}; }",
        "fn f() { assert!(crate::b::Two::new()); }",
        "mod inner { fn f() { X { ..super::super::Two::NONE } } }",
    ] {
        let faults = faults(PAGE, "b/one.rs", code);
        let is_it = |fault: &str| fault.starts_with("cycle: b/one.rs -> b/two.rs");
        assert!(matches!(&faults[..], [fault] if is_it(fault)), "{code}: {faults:?}");
    }
}

#[test]
fn a_parent_that_uses_its_child_is_in_a_cycle_with_it() {
    let cycle = "cycle: b/mod.rs -> b/one.rs (`Inner`) -> b/mod.rs (`super::B`)";
    assert_eq!(faults(PAGE, "b/mod.rs", "fn f(_: Inner) {}"), [cycle]);
}

#[test]
fn a_part_uses_only_what_is_above_it() {
    for (file, code, used) in [
        ("a/mod.rs", "use crate::c::C;", "c/mod.rs"),
        ("a/mod.rs", "pub use crate::Renamed;", "b/one.rs"),
        ("c/mod.rs", "use crate::B;", "b/mod.rs"),
        ("text.rs", "use super::c::C;", "c/mod.rs"),
    ] {
        let (faults, start) = (faults(PAGE, file, code), format!("order: {file} uses {used}"));
        assert!(matches!(&faults[..], [fault] if fault.starts_with(&start)), "{faults:?}");
    }
}

#[test]
fn the_table_and_the_folders_agree() {
    let expected = ["the table lists `d`, which does not exist", "the table lacks the folder `c`"];
    assert_eq!(faults(&PAGE.replace("`c`", "`d`"), "", ""), expected);
}
