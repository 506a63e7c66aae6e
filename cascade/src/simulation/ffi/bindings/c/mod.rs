//! The C header.

use heck::ToShoutySnakeCase;

use super::{
    fill, join, lines,
    names::{Scope, TypeNames, capitalized, snake_case},
};
use crate::simulation::ffi::{
    layout::{Definition, Field, Layout, Role, Type},
    protocol::{Member, Operation, Status},
};

/// The keywords of C and C++, and the macros of common platforms, that could be a field's name.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit \
    continue decltype default delete do double dynamic_cast else enum errno explicit export extern false far float for \
    friend goto hyper i386 if imaginary inline int interface linux long mutable namespace near new noexcept noreturn \
    not not_eq nullptr operator or or_eq pascal private protected public register reinterpret_cast requires restrict \
    return short signed size_t sizeof small static static_assert static_cast stderr stdin stdout struct switch template \
    this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual void \
    volatile wchar_t while xor xor_eq";

pub(super) fn header(library: &str, layout: &Layout) -> String {
    let header = Header { layout, names: TypeNames::new(layout, &mut Scope::reserving([])) };
    let parts = Vec::from_iter(layout.compound_types().iter().map(|of| header.parts(of)));
    let each = |text: fn(&Parts) -> String| join(&parts, "", text);
    let members = |members: &[Member], prefix: &str| {
        lines(members, 1, |it| format!("$UPPER_{prefix}{}, /* {} */", it.name.to_shouty_snake_case(), it.text))
    };
    let (parameter, setup) = match &layout.setup {
        Some(of) => (
            format!(", {} setup", header.name(of)),
            format!("$LIB_write_{}(&sim->arguments, &setup);", header.names.word(of)),
        ),
        None => Default::default(),
    };
    let accessors = layout.definitions.iter().enumerate().filter_map(|(place, definition)| {
        let (role, number) = definition.role?;
        let (input, entries) = (include_str!("input.h"), include_str!("entries.h"));
        let templates: &[&str] = match role {
            Role::Fact => &[&input.replace("$VERB", "emit")],
            Role::Output => &[&input.replace("$VERB", "overwrite"), entries, include_str!("output.h")],
            Role::Event => &[entries, include_str!("event.h")],
        };
        let word = header.names.word(&Type::Defined(place));
        Some(fill(&templates.join("\n"), &[("$TYPE", &word), ("$NUMBER", &number.to_string())]))
    });
    fill(
        concat!(include_str!("bytes.h"), include_str!("simulation.h")),
        &[
            ("$STATUSES", &members(Status::MEMBERS, "")),
            ("$OPERATIONS", &members(Operation::MEMBERS, "DO_")),
            ("$DECLARATIONS", &each(|it| it.declaration.clone())),
            ("$DEFINITIONS", &each(|it| it.definition.clone())),
            ("$PROTOTYPES", &each(|it| format!("{};\n{};\n", it.write.0, it.read.0))),
            (
                "$FUNCTIONS",
                &each(|it| join([&it.write, &it.read], "", |(head, body)| format!("{head} {{\n    {body}\n}}\n\n"))),
            ),
            ("$ACCESSORS", &join(accessors, "\n", |text| text)),
            ("$SETUP_PARAMETER", &parameter),
            ("$WRITE_SETUP", &setup),
            ("$FINGERPRINT", &format!("{:#018x}", layout.fingerprint)),
            ("$UPPER", &library.to_uppercase()),
            ("$LIB", library),
        ],
    )
}

struct Header<'a> {
    layout: &'a Layout,
    names: TypeNames,
}

/// The header's text for one type. `write` and `read` are each a function's head and body.
struct Parts {
    declaration: String,
    definition: String,
    write: (String, String),
    read: (String, String),
}

/// A struct's members, and the statements that write and read them.
struct Bodies {
    members: String,
    write: String,
    read: String,
}

impl Header<'_> {
    fn name(&self, of: &Type) -> String {
        match of {
            Type::Bool => "bool".into(),
            Type::Number('f', 32) => "float".into(),
            Type::Number('f', _) => "double".into(),
            Type::Number('u', bits) => format!("uint{bits}_t"),
            Type::Number(_, bits) => format!("int{bits}_t"),
            _ => format!("$LIB_{}", self.names.word(of)),
        }
    }

    fn write(&self, of: &Type, place: &str) -> String {
        format!("$LIB_write_{}(out, &{place});", self.names.word(of))
    }

    fn read(&self, of: &Type, place: &str) -> String {
        format!("$LIB_read_{}(in, &{place});", self.names.word(of))
    }

    fn parts(&self, of: &Type) -> Parts {
        let (name, word) = (self.name(of), self.names.word(of));
        let mut declaration = format!("typedef struct {name} {name};\n");
        let Bodies { members, write, read } = match of {
            Type::Defined(place) if self.layout.definitions[*place].is_bare_enum() => {
                declaration = enumeration(&name, &name, &self.layout.definitions[*place]);
                Bodies {
                    members: String::new(),
                    write: "$LIB_put(out, (uint32_t)*value, 4);".into(),
                    read: format!("*value = ({name})$LIB_take(in, 4);"),
                }
            }
            Type::Defined(place) if self.layout.definitions[*place].is_enum => {
                let kind = format!("$LIB_kind_{word}");
                declaration += &enumeration(&kind, &name, &self.layout.definitions[*place]);
                self.tagged_union(&kind, &self.layout.definitions[*place])
            }
            Type::Defined(place) => self.fields(self.layout.definitions[*place].fields(), "value->", 1),
            Type::Tuple(parts) => {
                let fields =
                    (1..).zip(parts).map(|(position, of)| Field { name: format!("item{position}"), of: of.clone() });
                self.fields(Vec::from_iter(fields).iter(), "value->", 1)
            }
            Type::Option(inner) => Bodies {
                members: format!("bool has_value;\n    {} value;", self.name(inner)),
                write: format!(
                    "$LIB_put(out, value->has_value, 1);\n    if (value->has_value) {}",
                    self.write(inner, "value->value")
                ),
                read: format!(
                    "value->has_value = $LIB_take(in, 1);\n    if (value->has_value) {}",
                    self.read(inner, "value->value")
                ),
            },
            Type::Array(item, length) => Bodies {
                members: format!("{} items[{length}];", self.name(item)),
                write: format!("for (size_t i = 0; i < {length}; i++) {}", self.write(item, "value->items[i]")),
                read: format!("for (size_t i = 0; i < {length}; i++) {}", self.read(item, "value->items[i]")),
            },
            Type::List(item) => self.list(item),
            Type::Bool | Type::Number(..) | Type::String | Type::Entity => {
                unreachable!("`bytes.h` has the simple types")
            }
        };
        Parts {
            declaration,
            definition: if members.is_empty() { members } else { format!("struct {name} {{\n    {members}\n}};\n\n") },
            write: (format!("static inline void $LIB_write_{word}($LIB_buffer *out, const {name} *value)"), write),
            read: (format!("static inline void $LIB_read_{word}($LIB_reader *in, {name} *value)"), read),
        }
    }

    fn list(&self, item: &Type) -> Bodies {
        let (name, write, read) = (self.name(item), self.write(item, "value->items[i]"), self.read(item, "items[i]"));
        Bodies {
            members: format!("const {name} *items;\n    size_t count;"),
            write: format!("$LIB_put(out, value->count, 4);\n    for (size_t i = 0; i < value->count; i++) {write}"),
            read: format!(
                "{name} *items = ({name} *)$LIB_take_list(in, sizeof *items, &value->count);\n    \
                 for (size_t i = 0; i < value->count; i++) {read}\n    value->items = items;"
            ),
        }
    }

    /// `owner` is what comes before a field's name in a statement.
    fn fields<'f>(&self, fields: impl Iterator<Item = &'f Field>, owner: &str, level: usize) -> Bodies {
        let mut scope = member_scope();
        let fields = Vec::from_iter(fields.map(|field| (scope.claim(snake_case(&field.name)), &field.of)));
        if fields.is_empty() {
            let members = "char unused; /* C has no empty struct. */".into();
            return Bodies { members, write: "(void)out, (void)value;".into(), read: "(void)in, (void)value;".into() };
        }
        Bodies {
            members: lines(&fields, level, |(name, of)| format!("{} {name};", self.name(of))),
            write: lines(&fields, level.min(2), |(name, of)| self.write(of, &format!("{owner}{name}"))),
            read: lines(&fields, level.min(2), |(name, of)| self.read(of, &format!("{owner}{name}"))),
        }
    }

    fn tagged_union(&self, kind: &str, definition: &Definition) -> Bodies {
        let (mut scope, mut variants) = (member_scope(), Vec::new());
        for (index, variant) in definition.variants.iter().enumerate().filter(|(_, it)| !it.fields.is_empty()) {
            let name = scope.claim(snake_case(variant.name));
            variants.push((index, self.fields(variant.fields.iter(), &format!("value->as.{name}."), 3), name));
        }
        let structs =
            lines(&variants, 2, |(_, it, name)| format!("struct {{\n            {}\n        }} {name};", it.members));
        let switch = |statements: fn(&Bodies) -> &str| {
            let cases = lines(&variants, 1, |(index, it, _)| {
                format!("case {index}:\n        {}\n        break;", statements(it))
            });
            format!("switch ((uint32_t)value->kind) {{\n    {cases}\n    }}")
        };
        Bodies {
            members: format!("{kind} kind;\n    union {{\n        {structs}\n    }} as;"),
            write: format!("$LIB_put(out, (uint32_t)value->kind, 4);\n    {}", switch(|it| &it.write)),
            read: format!("value->kind = ({kind})$LIB_take(in, 4);\n    {}", switch(|it| &it.read)),
        }
    }
}

fn member_scope() -> Scope {
    Scope::reserving(RESERVED.split_whitespace())
}

/// A C enum called `name`, whose constants begin with `prefix`.
fn enumeration(name: &str, prefix: &str, definition: &Definition) -> String {
    let mut scope = Scope::reserving([]);
    let constants = lines(&definition.variants, 1, |it| format!("{prefix}_{},", scope.claim(capitalized(it.name))));
    format!("typedef enum {name} {{\n    {constants}\n}} {name};\n")
}
