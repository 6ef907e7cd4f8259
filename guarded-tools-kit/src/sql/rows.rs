//! A result as lines of JSON, within the limits.

use std::ops::ControlFlow;

use serde_json::Value;

use super::options::Options;

const CUT: &str = "…(cut)";

pub(super) struct Rows {
    text: String,
    count: usize,
    max_rows: usize,
    max_bytes: usize,
    /// The bytes that are left for rows.
    room: usize,
    note: Option<String>,
}

impl Rows {
    /// Arrays keep two columns of one name apart, which objects would not.
    pub fn new<'a>(columns: impl IntoIterator<Item = &'a str>, options: &Options) -> Self {
        let Options { max_rows, max_bytes, .. } = *options;
        let text = Value::from_iter(columns).to_string();
        Self { text, count: 0, max_rows, max_bytes, room: max_bytes, note: None }
    }

    /// Takes each value as JSON. One that is longer than `max_bytes` may lack its end.
    pub fn push(&mut self, mut values: Vec<String>) -> ControlFlow<()> {
        let bytes = values.iter().map(|value| value.len() + 1).sum::<usize>() + 1;
        let Self { count, max_bytes, .. } = *self;
        let more = "Select less, or read on with ORDER BY and OFFSET.";
        let note = if count == self.max_rows {
            format!("at the limit of {count} rows. {more}")
        } else if bytes <= self.room {
            self.room -= bytes;
            self.count += 1;
            self.append(&values);
            return ControlFlow::Continue(());
        } else if count > 0 {
            format!("after row {count}, at the limit of {max_bytes} bytes. {more}")
        } else {
            shorten(&mut values, max_bytes);
            self.append(&values);
            format!("in row 1, at the limit of {max_bytes} bytes. Read a long value with substr().")
        };
        self.note = Some(format!("The result is cut {note}"));
        ControlFlow::Break(())
    }

    fn append(&mut self, values: &[String]) {
        self.text += &format!("\n[{}]", values.join(","));
    }

    pub fn finish(self) -> String {
        match (self.note, self.count) {
            (Some(note), _) => format!("{}\n{note}", self.text),
            (None, 0) => format!("{}\nThere are no rows.", self.text),
            (None, _) => self.text,
        }
    }
}

/// Short values stay whole, and long ones share the rest.
fn shorten(values: &mut [String], mut room: usize) {
    let mut by_length = Vec::from_iter(values);
    by_length.sort_by_key(|value| value.len());
    for (left, value) in (1..=by_length.len()).rev().zip(by_length) {
        let share = (room / left).max(CUT.len());
        if value.len() > share {
            value.truncate(value.floor_char_boundary(share - CUT.len()));
            *value += CUT;
        }
        room = room.saturating_sub(value.len());
    }
}
