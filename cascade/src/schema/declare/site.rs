//! Where something was declared, and the key that the linker knows it by.

use std::fmt;

/// Where a rule, a type or a feature is declared: its path, file and line. Errors and explanations name rules by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub(crate) path: &'static str,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    /// Stands in for a `TypeId`, which constants cannot compare. It is never 0, and it decides no
    /// order, since it changes with the line. Every use is checked by `TypeId` at run time.
    pub(crate) key: u64,
}

impl Site {
    /// `salt` tells two versions of one crate apart.
    #[doc(hidden)]
    pub const fn new(path: &'static str, file: &'static str, line: u32, salt: u32) -> Self {
        Self { path, file, line, key: key_of(path.as_bytes(), (salt as u64) << 32 | line as u64) }
    }

    /// The path without the crate's name.
    pub(crate) const fn path_in_crate(&self) -> &'static [u8] {
        let mut rest = self.path.as_bytes();
        loop {
            match rest {
                [b':', _, tail @ ..] => return tail,
                [_, tail @ ..] => rest = tail,
                [] => return rest,
            }
        }
    }

    /// The path from the crate's root, such as `game::movement::plan`.
    pub const fn path(&self) -> &'static str {
        self.path
    }

    /// The last segment of the path.
    pub const fn name(&self) -> &'static str {
        last_segment(self.path)
    }

    pub(crate) const fn is_in_module_of(&self, other: &Self) -> bool {
        let module = self.path.len() - self.name().len();
        let mut is_same = module == other.path.len() - other.name().len();
        crate::base::each!(at in 0, module => { is_same = is_same && self.path.as_bytes()[at] == other.path.as_bytes()[at] });
        is_same
    }

    pub(crate) const fn is_in_crate_of(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (self.path.as_bytes(), other.path.as_bytes());
        loop {
            match (ours, theirs) {
                ([b':', ..], [b':', ..]) => return true,
                ([a, left @ ..], [b, right @ ..]) if *a == *b => (ours, theirs) = (left, right),
                _ => return false,
            }
        }
    }

    /// The source file, as `file!()` gives it.
    pub const fn file(&self) -> &'static str {
        self.file
    }

    /// The line in that file.
    pub const fn line(&self) -> u32 {
        self.line
    }
}

/// Prints the path and `file:line`.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({}:{})", self.path, self.file, self.line)
    }
}

const fn last_segment(path: &str) -> &str {
    let mut start = path.len();
    while start > 0 && path.as_bytes()[start - 1] != b':' {
        start -= 1;
    }
    path.split_at(start).1
}

pub(crate) const fn mix(key: u64, word: u64) -> u64 {
    let product = (key ^ word ^ 0xa076_1d64_78bd_642f) as u128 * 0xe703_7ed1_a0b4_28db;
    (product >> 64) as u64 ^ product as u64 | 1 << 63
}

/// Takes eight bytes a step, because the compiler interprets this for every declaration.
pub(crate) const fn key_of(mut bytes: &[u8], seed: u64) -> u64 {
    let mut key = mix(0, seed);
    while let [a, b, c, d, e, f, g, h, ref rest @ ..] = *bytes {
        key = mix(key, u64::from_le_bytes([a, b, c, d, e, f, g, h]));
        bytes = rest;
    }
    let mut word = 0;
    while let [byte, ref rest @ ..] = *bytes {
        word = word << 8 | byte as u64;
        bytes = rest;
    }
    mix(key, word)
}
