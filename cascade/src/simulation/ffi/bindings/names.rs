//! Makes Rust's names valid and distinct in another language.

use hashbrown::{HashMap, HashSet};
use heck::{ToSnakeCase, ToUpperCamelCase};

use super::join;
use crate::simulation::ffi::layout::{Layout, Type};

/// The names that are taken in one place.
pub(super) struct Scope(HashSet<String>);

impl Scope {
    pub fn reserving<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(str::to_owned).collect())
    }

    /// Takes the name, with as many `_` after it as make it distinct.
    pub fn claim(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// A name that begins with a capital and has no `_`. No C# keyword or generated helper has such a name.
pub(super) fn capitalized(name: &str) -> String {
    let is_fit = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
    let name = if is_fit { name.to_owned() } else { name.to_upper_camel_case() };
    if name.starts_with(char::is_uppercase) { name } else { format!("N{name}") }
}

pub(super) fn snake_case(name: &str) -> String {
    let name = name.to_snake_case();
    if name.starts_with(char::is_alphabetic) { name } else { format!("n{name}") }
}

/// Joins a type's name and those of its arguments, each with the last `modules` modules of its path. With 0,
/// `game::Hit<game::Fire>` is `HitFire`.
fn flattened(path: &str, modules: usize) -> String {
    let words = path.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    let words = words.flat_map(|word| {
        let segments = Vec::from_iter(word.split("::"));
        segments[(segments.len() - 1).saturating_sub(modules)..].to_vec()
    });
    let is_number = |word: &str| word.starts_with(|letter: char| letter.is_ascii_digit());
    join(
        words.filter(|word| !word.is_empty()),
        "",
        |word| if is_number(word) { word.into() } else { capitalized(word) },
    )
}

/// The name of each definition in one language.
pub(super) struct TypeNames(Vec<String>);

impl TypeNames {
    /// A type whose name is shared or taken gets its module's name as a prefix. A fact, output or event keeps its plain
    /// name if it shares that only with the type of a field.
    pub fn new(layout: &Layout, scope: &mut Scope) -> Self {
        let mut names = Vec::from_iter(layout.definitions.iter().map(|it| flattened(it.path, 0)));
        for modules in [1, usize::MAX] {
            let mut namesakes = HashMap::<_, Vec<_>>::new();
            for (name, definition) in names.iter().zip(&layout.definitions) {
                namesakes.entry(name.clone()).or_default().push(definition);
            }
            for (name, definition) in names.iter_mut().zip(&layout.definitions) {
                let rivals = namesakes[&*name].iter().filter(|it| it.role.is_some() || definition.role.is_none());
                if rivals.count() > 1 || scope.0.contains(name) {
                    *name = flattened(definition.path, modules);
                }
            }
        }
        Self(names.into_iter().map(|name| scope.claim(name)).collect())
    }

    /// One word for any type, such as `list_option_Stack`.
    pub fn word(&self, of: &Type) -> String {
        match of {
            Type::Bool => "bool".into(),
            Type::Number(letter, bits) => format!("{letter}{bits}"),
            Type::String => "string".into(),
            Type::Entity => "entity".into(),
            Type::Defined(place) => self.0[*place].clone(),
            Type::Option(inner) => format!("option_{}", self.word(inner)),
            Type::List(item) => format!("list_{}", self.word(item)),
            Type::Array(item, length) => format!("array{length}_{}", self.word(item)),
            Type::Tuple(parts) => format!("tuple{}_{}", parts.len(), join(parts, "_", |part| self.word(part))),
        }
    }
}
