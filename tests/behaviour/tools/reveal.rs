use guarded_tools::reveal;

#[test]
fn ordinary_writing_is_left_alone() {
    for text in [
        "I ❤\u{fe0f} it, ☺\u{fe0e} ⭐\u{fe0f} ©\u{fe0f}",
        "1\u{fe0f}\u{20e3} #\u{fe0f}\u{20e3}",
        "👨\u{200d}👩\u{200d}👧\u{200d}👦 👩🏽\u{200d}💻",
        "🏳\u{fe0f}\u{200d}🌈 🤷\u{200d}♀\u{fe0f} 👩\u{200d}❤\u{fe0f}\u{200d}👨",
        "🇫🇷 🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "می\u{200c}خواهم کتاب\u{200c}ها ۱۰۰\u{200c}ها",
        "क्\u{200d}ष क्\u{200c}ष র\u{200d}্যা ශ්\u{200d}රී അവന്\u{200d} വന്നു",
        "ᠬᠠᠷ\u{180e}ᠠ ᠠ\u{180b}",
        "\u{6dd}١ e\u{301} 東京 a\u{a0}b",
    ] {
        assert_eq!(reveal(text).to_string(), text);
    }
}

#[test]
fn what_can_hide_or_reorder_text_is_spelled_out() {
    for (text, shown) in [
        ("a\n\t\u{1b}[2J\u{85}\u{2028}", r"a\n\t\u{1b}[2J\u{85}\u{2028}"),
        ("\u{202e}fdp\u{2066}\u{200f}\u{61c}", r"\u{202e}fdp\u{2066}\u{200f}\u{61c}"),
        ("❤\u{fe0f}\u{fe0f}\u{fe0e}", r"❤\u{fe0f}\u{fe0f}\u{fe0e}"),
        ("😀\u{fe01}\u{e0158}葛\u{e0100}", r"😀\u{fe01}\u{e0158}葛\u{e0100}"),
        ("\u{fe0f}a\u{fe0f}1\u{fe0f}0", r"\u{fe0f}a\u{fe0f}1\u{fe0f}0"),
        ("pay\u{200d}pa\u{200c}l 1\u{200d}0", r"pay\u{200d}pa\u{200c}l 1\u{200d}0"),
        ("😀\u{200d} a\u{200d}😀\u{200c}😀", r"😀\u{200d} a\u{200d}😀\u{200c}😀"),
        ("😀\u{200d}\u{200d}😀", r"😀\u{200d}\u{200d}😀"),
        ("a\u{fe0f}\u{200d}😀", r"a\u{fe0f}\u{200d}😀"),
        ("ی\u{200c}\u{200d}خ\u{200c} ", r"ی\u{200c}\u{200d}خ\u{200c} "),
        ("क्\u{200d}\u{200c}ष", r"क्\u{200d}\u{200c}ष"),
        ("ᠠ\u{180b}\u{180c}a\u{180e}", r"ᠠ\u{180b}\u{180c}a\u{180e}"),
        ("🏴\u{e0068}\u{e0069}\u{e007f}", r"🏴\u{e0068}\u{e0069}\u{e007f}"),
    ] {
        assert_eq!(reveal(text).to_string(), shown);
    }
}

#[test]
fn a_flag_carries_no_further_tags() {
    let flag = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
    assert_eq!(reveal(&format!("{flag}\u{e0061}")).to_string(), format!(r"{flag}\u{{e0061}}"));
}

/// The ranges are those of Unicode's `Default_Ignorable_Code_Point`.
#[test]
fn no_ignorable_character_passes_between_latin_letters() {
    let single = ['\u{ad}', '\u{34f}', '\u{61c}', '\u{3164}', '\u{feff}', '\u{ffa0}'];
    let ranges = [
        '\u{115f}'..='\u{1160}',
        '\u{17b4}'..='\u{17b5}',
        '\u{180b}'..='\u{180f}',
        '\u{200b}'..='\u{200f}',
        '\u{202a}'..='\u{202e}',
        '\u{2060}'..='\u{206f}',
        '\u{fe00}'..='\u{fe0f}',
        '\u{fff0}'..='\u{fff8}',
        '\u{1bca0}'..='\u{1bca3}',
        '\u{1d173}'..='\u{1d17a}',
        '\u{e0000}'..='\u{e0fff}',
    ];
    for c in ranges.into_iter().flatten().chain(single) {
        assert_eq!(reveal(&format!("a{c}b")).to_string(), format!("a{}b", c.escape_unicode()));
    }
}
