//! Identities for the arguments of generic facts.

use std::fmt;

use super::{
    Site,
    site::{key_of, mix},
};
use crate::{Entity, Value, ValueHasher, base::each};

/// A type that can be an argument of a generic fact, output, event, rule or feature.
///
/// The linker runs at compile time, where a plain type has no identity. This trait gives it one,
/// so that `Damage<Fire>` and `Damage<Ice>` are two facts.
///
/// ```
/// # use cascade::prelude::*;
/// #[derive(Named)]
/// struct Fire;
///
/// #[fact]
/// struct Damage<Element: Named>(u32, std::marker::PhantomData<Element>);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the argument of a generic fact, output or event",
    label = "has no name at compile time",
    note = "add `#[derive(cascade::Named)]` to `{Self}`"
)]
pub trait Named: 'static {
    #[doc(hidden)]
    const NAME: Name;
}

impl Site {
    /// The site of a generic rule or feature, with the generic argument `T` mixed into its key.
    #[doc(hidden)]
    pub const fn with_argument<T: Named>(self) -> Self {
        Self { key: mix(self.key, T::NAME.site.key), ..self }
    }
}

/// A type's name with its generic arguments, or the value of a const argument.
#[derive(Clone, Copy)]
pub struct Name {
    pub(crate) site: Site,
    pub(crate) arguments: &'static [Name],
    /// The value, if this is a const argument.
    pub(crate) constant: Option<i128>,
    /// The name that replaces the type's own in saves and in the state hash.
    pinned: Option<&'static str>,
    pub(crate) version: u32,
}

impl Name {
    /// The name of the type declared at `site`.
    pub const fn new(site: Site) -> Self {
        Self { site, arguments: &[], constant: None, pinned: None, version: 1 }
    }

    /// Adds the generic arguments, and mixes their keys into this name's key.
    pub const fn with_arguments(mut self, arguments: &'static [Name]) -> Self {
        each!(argument in arguments => { self.site.key = mix(self.site.key, argument.site.key) });
        Self { arguments, ..self }
    }

    /// Sets the option `name`.
    pub const fn pinned(self, name: &'static str) -> Self {
        Self { pinned: Some(name), ..self }
    }

    /// Sets the option `version`.
    pub const fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// The name of a const argument.
    pub const fn constant(value: i128) -> Self {
        let mut name = Self::builtin("");
        name.site.key = mix(mix(name.site.key, (value >> 64) as u64), value as u64);
        name.constant = Some(value);
        name
    }

    const fn builtin(path: &'static str) -> Self {
        Self::new(Site { path, file: "", line: 0, key: key_of(path.as_bytes(), 0) })
    }

    /// The pinned name, or else the name without its path. Neither has the arguments.
    pub(crate) const fn stable_head(&self) -> &'static str {
        match self.pinned {
            Some(name) => name,
            None => self.site.name(),
        }
    }

    /// A hash of the stable name, for the linker.
    pub(crate) const fn stable_key(&self) -> u64 {
        let mut key = key_of(self.stable_head().as_bytes(), 0);
        if let Some(value) = self.constant {
            key = key_of(&value.to_le_bytes(), key);
        }
        each!(argument in self.arguments => { key = mix(key, argument.stable_key()) });
        key
    }

    /// Feeds the stable name to the state hash.
    pub(crate) fn hash_stable(&self, hasher: &mut ValueHasher) {
        hasher.write_bytes(self.stable_head().as_bytes());
        self.constant.into_iter().for_each(|value| value.hash_value(hasher));
        self.arguments.iter().for_each(|argument| argument.hash_stable(hasher));
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(crate::schema::Message::new().name(self).as_str())
    }
}

/// Prints the pinned name, or else the name without its path, and then any generic arguments.
#[cfg(feature = "serde")]
pub(super) struct StableName<'a>(pub &'a Name);

#[cfg(feature = "serde")]
impl fmt::Display for StableName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.stable_head())?;
        self.0.constant.into_iter().try_for_each(|value| write!(f, "{value}"))?;
        for (position, argument) in self.0.arguments.iter().enumerate() {
            write!(f, "{}{}", if position == 0 { "<" } else { ", " }, Self(argument))?;
        }
        f.write_str(if self.0.arguments.is_empty() { "" } else { ">" })
    }
}

macro_rules! named {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Named for $type {
            const NAME: Name = Name::builtin(stringify!($type));
        }
    )*};
}

named!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
named!(f32, f64, bool, char, (), String, Entity);
