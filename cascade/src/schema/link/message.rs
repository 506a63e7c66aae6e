//! Text built without a heap, for errors at compile time.

use super::each;
use crate::schema::{Name, Site, TypeInfo};

const CAPACITY: usize = 8192;

/// A message. What does not fit is left out, a whole piece at a time.
pub(crate) struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub const fn new() -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }
    }

    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    /// Stops compilation with this message, at the caller.
    #[track_caller]
    pub const fn fail(&self) -> ! {
        panic!("{}", self.as_str())
    }

    pub const fn text(&mut self, text: &str) -> &mut Self {
        if self.len + text.len() <= CAPACITY {
            each!(byte in text.as_bytes() => {
                self.bytes[self.len] = *byte;
                self.len += 1;
            });
        }
        self
    }

    pub const fn number(&mut self, number: i128) -> &mut Self {
        if number < 0 {
            self.text("-");
        }
        if number / 10 != 0 {
            self.number((number / 10).abs());
        }
        let digit = (number % 10).unsigned_abs() as usize;
        self.text("0123456789".split_at(digit).1.split_at(1).0)
    }

    /// Appends a name, such as `Damage<Fire, 3>`.
    pub const fn name(&mut self, name: &Name) -> &mut Self {
        if let Some(value) = name.constant {
            return self.number(value);
        }
        self.text(name.site.name());
        each!(index in 0, name.arguments.len() => {
            self.text(if index == 0 { "<" } else { ", " }).name(&name.arguments[index]);
        });
        self.text(if name.arguments.is_empty() { "" } else { ">" })
    }

    /// Appends a type's name in backticks, such as `` `Damage` ``.
    pub const fn of(&mut self, info: &TypeInfo) -> &mut Self {
        self.text("`").name(&info.name).text("`")
    }

    /// Appends a site, such as `` `game::combat::hit` (src/combat.rs:12) ``.
    pub const fn site(&mut self, site: &Site) -> &mut Self {
        self.text("`").text(site.path).text("` (").text(site.file).text(":");
        self.number(site.line as i128).text(")")
    }
}
