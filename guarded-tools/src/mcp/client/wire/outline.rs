//! Follows the structure of JSON text that comes in pieces, in constant memory.

const MAX_TOP_BYTES: usize = 4096;
const MAX_STRING_BYTES: usize = 64;

#[derive(Default)]
pub struct Outline {
    in_string: bool,
    is_escaped: bool,
    depth: usize,
    values: usize,
    /// The outermost object, with `0` for each list or object in it, and its strings cut.
    top: Vec<u8>,
    string_start: usize,
}

impl Outline {
    pub fn feed(&mut self, piece: &[u8]) {
        for &byte in piece {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => {
                    self.in_string = !self.in_string;
                    self.keep(byte);
                    self.string_start = self.top.len();
                }
                b'\\' if self.in_string => self.is_escaped = true,
                _ if self.in_string => {
                    let has_room = self.top.len() - self.string_start < MAX_STRING_BYTES;
                    if has_room && byte.is_ascii_graphic() {
                        self.keep(byte);
                    }
                }
                b'[' | b'{' => {
                    self.keep(if self.depth == 0 { byte } else { b'0' });
                    (self.depth, self.values) = (self.depth + 1, self.values + 1);
                }
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                b',' => {
                    self.keep(byte);
                    self.values += 1;
                }
                _ if byte.is_ascii_graphic() => self.keep(byte),
                _ => {}
            }
        }
    }

    /// The values inside lists and objects. An empty list or object counts as having one.
    pub fn values(&self) -> usize {
        self.values
    }

    /// The outermost keys as an object, which names the request that a broken reply answers.
    pub fn top(&self) -> String {
        let quote = if self.in_string && self.depth == 1 { "\"" } else { "" };
        format!("{}{quote}}}", String::from_utf8_lossy(&self.top).trim_end_matches(','))
    }

    fn keep(&mut self, byte: u8) {
        if self.depth <= 1 && self.top.len() < MAX_TOP_BYTES {
            self.top.push(byte);
        }
    }
}
