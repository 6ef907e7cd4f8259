const CAPACITY: usize = 1024;

/// A compile error's text, joined at compile time, where there is no `format!`.
#[derive(Debug)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub(crate) const fn new(parts: &[&str]) -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }.and(parts)
    }

    /// Appends the parts that fit. They go in whole, so the text stays UTF-8.
    pub(crate) const fn and(mut self, parts: &[&str]) -> Self {
        const_for!(part in parts => {
            let (_, free) = self.bytes.split_at_mut(self.len);
            if let Some((room, _)) = free.split_at_mut_checked(part.len()) {
                room.copy_from_slice(part.as_bytes());
                self.len += part.len();
            }
        });
        self
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
