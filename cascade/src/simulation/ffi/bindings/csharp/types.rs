//! The game's types in C#. Each is a struct or an enum, so that making one creates no garbage.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;

use super::Code;
use crate::simulation::ffi::{
    bindings::{
        fill, join, lines,
        names::{Scope, capitalized},
    },
    layout::{Definition, Field, Type},
};

/// The names that a struct inherits or that its methods use. A member of the same name would hide them.
const RESERVED_MEMBERS: [&str; 8] =
    ["Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString", "Wire"];

/// Whether an enum becomes a struct. One of C#'s own enums can neither hold fields nor be an `IFact`.
pub(super) fn has_kind(definition: &Definition) -> bool {
    definition.is_enum && (definition.role.is_some() || !definition.is_bare_enum())
}

/// A field, with its C# names as a member and as a parameter.
pub(super) struct Member<'a> {
    pub name: String,
    parameter: String,
    pub of: &'a Type,
}

impl<'a> Code<'a> {
    pub fn types(&self) -> String {
        let lengths = self.layout.compound_types().into_iter().filter_map(|of| match of {
            Type::Array(_, length) => Some(length),
            _ => None,
        });
        let definitions = (0..self.layout.definitions.len()).map(|place| self.definition(place));
        let types = join(definitions.chain(BTreeSet::from_iter(lengths).into_iter().map(array)), "\n", |text| text);
        format!(
            "using System;\nusing System.Collections;\nusing System.Collections.Generic;\n\
             using System.Runtime.CompilerServices;\n\nnamespace $NAMESPACE\n{{\n{types}}}\n"
        )
    }

    /// The fields of one variant. An enum's fields are private, and named by their positions.
    pub fn members(&self, place: usize, variant: usize) -> Vec<Member<'a>> {
        let (definition, owner) = (&self.layout.definitions[place], self.names.word(&Type::Defined(place)));
        let mut names = Scope::reserving(RESERVED_MEMBERS.into_iter().chain([&*owner]));
        let mut parameters = Scope::reserving([]);
        let member = |(position, Field { name, of }): (usize, &'a Field)| Member {
            name: if definition.is_enum {
                format!("field{variant}_{position}")
            } else {
                names.claim(capitalized(name))
            },
            parameter: format!("@{}", parameters.claim(capitalized(name).to_lower_camel_case())),
            of,
        };
        definition.variants[variant].fields.iter().enumerate().map(member).collect()
    }

    fn definition(&self, place: usize) -> String {
        let (definition, name) = (&self.layout.definitions[place], self.names.word(&Type::Defined(place)));
        let path = fill(definition.path, &[("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")]);
        let summary = format!("    /// <summary><c>{path}</c> in Rust.</summary>\n");
        let (kinds, members, text) = match &self.kinds[place] {
            Some(kind) => self.variants(place, &name, kind),
            None if definition.is_enum => return summary + &enumeration(&name, &constants(definition)),
            None => self.fields(place, &name),
        };
        let (interface, number) = match definition.role {
            Some((role, number)) => {
                (format!("I{role:?}"), format!("readonly int ISchemaType.Number => {number};\n        "))
            }
            None => ("IValue".into(), String::new()),
        };
        let words = [
            ("$INTERFACE", &*interface),
            ("$MEMBERS", &members),
            ("$TEXT", &text),
            ("$NUMBER", &number),
            ("$TYPE", &name),
        ];
        kinds + &summary + &fill(include_str!("struct.cs"), &words)
    }

    /// Returns the code before the struct, the struct's members, and the expression that gives its text.
    fn fields(&self, place: usize, name: &str) -> (String, String, String) {
        let members = self.members(place, 0);
        if members.is_empty() {
            return (String::new(), String::new(), format!("\"{name}\""));
        }
        let fields = lines(&members, 2, |it| format!("public {} {};", self.name(it.of), it.name));
        let assignments = lines(&members, 3, |it| format!("this.{} = {};", it.name, it.parameter));
        let parameters = self.parameters(&members, "");
        let constructor = format!("public {name}({parameters})\n        {{\n            {assignments}\n        }}");
        let text = join(&members, ", ", |it| format!("{0} = {{Wire.Text({0})}}", it.name));
        (
            String::new(),
            format!("{fields}\n\n        {constructor}\n\n        "),
            format!("$\"{name} {{{{ {text} }}}}\""),
        )
    }

    /// Like [`fields`](Self::fields), for an enum.
    fn variants(&self, place: usize, name: &str, kind: &str) -> (String, String, String) {
        let constants = constants(&self.layout.definitions[place]);
        let mut scope = Scope::reserving(RESERVED_MEMBERS.into_iter().chain([name, kind, "Kind"]));
        let makers = Vec::from_iter(constants.iter().map(|constant| scope.claim(constant.clone())));
        let mut code = vec![format!("public {kind} Kind {{ get; internal set; }}")];
        let mut texts = String::new();
        for (variant, (constant, maker)) in constants.iter().zip(makers).enumerate() {
            let (members, constant) = (self.members(place, variant), format!("{kind}.{constant}"));
            if members.is_empty() {
                code.push(format!("public static {name} {maker} => new {name} {{ Kind = {constant} }};"));
                continue;
            }
            let fields = lines(&members, 2, |it| format!("internal {} {};", self.name(it.of), it.name));
            let given = join(&members, ", ", |it| format!("{} = {}", it.name, it.parameter));
            let taken = lines(&members, 3, |it| format!("{} = this.{};", it.parameter, it.name));
            let (inputs, outputs) = (self.parameters(&members, ""), self.parameters(&members, "out "));
            let test = scope.claim(format!("Is{maker}"));
            code.push(format!(
                "{fields}
        public static {name} {maker}({inputs}) => new {name} {{ Kind = {constant}, {given} }};

        public readonly bool {test}({outputs})
        {{
            {taken}
            return Kind == {constant};
        }}"
            ));
            let values = join(&members, ", ", |it| format!("{{Wire.Text({})}}", it.name));
            texts += &format!("Kind == {constant} ? $\"{maker}({values})\"\n            : ");
        }
        let members = code.join("\n\n        ") + "\n\n        ";
        (enumeration(kind, &constants) + "\n", members, texts + "Kind.ToString()")
    }

    fn parameters(&self, members: &[Member<'_>], modifier: &str) -> String {
        join(members, ", ", |it| format!("{modifier}{} {}", self.name(it.of), it.parameter))
    }
}

fn constants(definition: &Definition) -> Vec<String> {
    let mut scope = Scope::reserving([]);
    definition.variants.iter().map(|variant| scope.claim(capitalized(variant.name))).collect()
}

fn enumeration(name: &str, constants: &[String]) -> String {
    format!("    public enum {name}\n    {{\n        {}\n    }}\n", lines(constants, 2, |it| format!("{it},")))
}

fn array(length: usize) -> String {
    let each = |separator, text: fn(usize) -> String| join(0..length, separator, text);
    let words = [
        ("$FIELDS", &*each(", ", |index| format!("item{index}"))),
        ("$PARAMETERS", &each(", ", |index| format!("T item{index}"))),
        ("$ASSIGNMENTS", &each("\n            ", |index| format!("this.item{index} = item{index};"))),
        ("$GETTERS", &each("\n                ", |index| format!("{index} => item{index},"))),
        ("$SETTERS", &each("\n                    ", |index| format!("case {index}: item{index} = value; return;"))),
        ("$LENGTH", &length.to_string()),
    ];
    fill(include_str!("array.cs"), &words)
}
