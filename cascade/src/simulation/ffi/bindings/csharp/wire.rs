//! The C# that writes and reads each type.

use super::Code;
use crate::simulation::ffi::{
    bindings::{join, lines},
    layout::Type,
};

const INLINED: &str = "[MethodImpl(MethodImplOptions.AggressiveInlining)]\n        ";

/// The functions that write and read the types that have a fixed width and no parts.
pub(super) fn numbers(code: &Code<'_>) -> String {
    let mut bodies = vec![
        (Type::Number('u', 8), "writer.Take(1)[0] = value".into(), "reader.Take(1)[0]".into()),
        (
            Type::Number('i', 8),
            "Write_u8(writer, unchecked((byte)value))".into(),
            "unchecked((sbyte)Read_u8(ref reader))".into(),
        ),
        (Type::Bool, "Write_u8(writer, value ? (byte)1 : (byte)0)".into(), "Read_u8(ref reader) != 0".into()),
        (Type::Entity, "Write_u64(writer, value.Bits)".into(), "Entity.FromBits(Read_u64(ref reader))".into()),
    ];
    for bits in [16, 32, 64] {
        for (letter, name) in [('u', "UInt"), ('i', "Int")] {
            let write = format!("BinaryPrimitives.Write{name}{bits}LittleEndian(writer.Take({}), value)", bits / 8);
            let read = format!("BinaryPrimitives.Read{name}{bits}LittleEndian(reader.Take({}))", bits / 8);
            bodies.push((Type::Number(letter, bits), write, read));
        }
    }
    for (bits, name) in [(32, "Single"), (64, "Double")] {
        let write = format!("Write_i{bits}(writer, BitConverter.{name}ToInt{bits}Bits(value))");
        bodies.push((
            Type::Number('f', bits),
            write,
            format!("BitConverter.Int{bits}BitsTo{name}(Read_i{bits}(ref reader))"),
        ));
    }
    join(bodies, "\n\n        ", |(of, write, read)| {
        code.functions(&of, INLINED, &format!("{write};"), &format!("return {read};"))
    })
}

impl Code<'_> {
    pub fn wire(&self) -> String {
        let functions = join(self.layout.compound_types(), "\n\n        ", |of| {
            let (write, read) = self.bodies(&of);
            self.functions(&of, if matches!(of, Type::List(_) | Type::Array(..)) { "" } else { INLINED }, &write, &read)
        });
        format!(
            "using System;\nusing System.Runtime.CompilerServices;\n\n\
             namespace $NAMESPACE\n{{\n    static partial class Wire\n    {{\n        {functions}\n    }}\n}}\n"
        )
    }

    fn functions(&self, of: &Type, attribute: &str, write: &str, read: &str) -> String {
        let (name, word) = (self.name(of), self.names.word(of));
        format!(
            "{attribute}internal static void Write_{word}(Writer writer, {name} value)
        {{
            {write}
        }}

        {attribute}internal static {name} Read_{word}(ref Reader reader)
        {{
            {read}
        }}"
        )
    }

    fn write(&self, of: &Type, value: &str) -> String {
        format!("Write_{}(writer, {value});", self.names.word(of))
    }

    fn read(&self, of: &Type) -> String {
        format!("Read_{}(ref reader)", self.names.word(of))
    }

    /// The statements that write the type, and those that read it.
    fn bodies(&self, of: &Type) -> (String, String) {
        let name = self.name(of);
        let statements = |statements: &[&str]| lines(statements, 3, |&statement| statement.into());
        match of {
            Type::Defined(place) => self.definition_bodies(*place, &name),
            Type::Option(inner) => {
                let (value, read) = match **inner {
                    Type::String | Type::List(_) => ("value", self.read(inner)),
                    Type::Option(_) => {
                        ("value.Value.Item1", format!("new ValueTuple<{}>({})", self.name(inner), self.read(inner)))
                    }
                    _ => ("value.Value", self.read(inner)),
                };
                let test = if value == "value" { "value != null" } else { "value.HasValue" };
                (
                    statements(&[&self.write(&Type::Bool, test), &format!("if ({test}) {}", self.write(inner, value))]),
                    format!("return Read_bool(ref reader) ? {read} : default({name});"),
                )
            }
            Type::List(item) => (
                statements(&[
                    "Write_i32(writer, value?.Length ?? 0);",
                    &format!("if (value != null) foreach (var item in value) {}", self.write(item, "item")),
                ]),
                statements(&[
                    &format!("var value = NewList<{}>(Read_i32(ref reader));", self.name(item)),
                    &format!("for (int i = 0; i < value.Length; i++) value[i] = {};", self.read(item)),
                    "return value;",
                ]),
            ),
            Type::Array(item, length) => (
                format!("for (int i = 0; i < {length}; i++) {}", self.write(item, "value[i]")),
                format!("return new {name}({});", join(0..*length, ", ", |_| self.read(item))),
            ),
            Type::Tuple(parts) => (
                lines((1..).zip(parts), 3, |(position, part)| self.write(part, &format!("value.Item{position}"))),
                format!("return ({});", join(parts, ", ", |part| self.read(part))),
            ),
            Type::Bool | Type::Number(..) | Type::String | Type::Entity => {
                unreachable!("`Bytes.cs` has the simple types")
            }
        }
    }

    fn definition_bodies(&self, place: usize, name: &str) -> (String, String) {
        let definition = &self.layout.definitions[place];
        let (mut write, mut read) = (Vec::new(), vec![format!("var value = default({name});")]);
        match &self.kinds[place] {
            Some(kind) => {
                write.push("Write_i32(writer, (int)value.Kind);".into());
                read.push(format!("value.Kind = ({kind})Read_i32(ref reader);"));
            }
            None if definition.is_enum => {
                return ("Write_i32(writer, (int)value);".into(), format!("return ({name})Read_i32(ref reader);"));
            }
            None => {}
        }
        for variant in 0..definition.variants.len() {
            let test = if definition.is_enum { format!("if ((int)value.Kind == {variant}) ") } else { String::new() };
            for member in self.members(place, variant) {
                write.push(format!("{test}{}", self.write(member.of, &format!("value.{}", member.name))));
                read.push(format!("{test}value.{} = {};", member.name, self.read(member.of)));
            }
        }
        read.push("return value;".into());
        (lines(write, 3, |line| line), lines(read, 3, |line| line))
    }
}
