//! The rule graph in the languages of Mermaid and Graphviz.

use std::fmt::{self, Write};

use super::Schema;
use crate::schema::{Kind, RuleKind, TypeInfo, Usage};

/// How one language writes a graph. A node is named by its kind and number, as `f0` or `r3`.
pub(super) struct Language {
    opening: &'static str,
    closing: &'static str,
    /// What goes before and after the label of a fact, an output, an event and a rule.
    shapes: [[&'static str; 2]; 4],
    /// Writes an edge from one node to another, with a label unless that is empty.
    edge: fn(&str, &str, &str) -> String,
    escape: fn(char) -> String,
}

pub(super) const MERMAID: Language = Language {
    opening: "flowchart LR\n",
    closing: "",
    shapes: [["([\"", "\"])"], ["[(\"", "\")]"], [">\"", "\"]"], ["[\"", "\"]"]],
    edge: |from, to, label| match label {
        "" => format!("{from} --> {to}"),
        _ => format!("{from} -. {label} .-> {to}"),
    },
    // Labels are HTML and Markdown here, so `Damage<Fire>` would lose its argument.
    escape: |c| if c.is_alphanumeric() || ": ,".contains(c) { c.into() } else { format!("#{};", c as u32) },
};

pub(super) const DOT: Language = Language {
    opening: "digraph schema {\n  rankdir=LR\n",
    closing: "}\n",
    shapes: [
        [" [label=\"", "\", shape=ellipse]"],
        [" [label=\"", "\", shape=cylinder]"],
        [" [label=\"", "\", shape=note]"],
        [" [label=\"", "\", shape=box]"],
    ],
    edge: |from, to, label| match label {
        "" => format!("{from} -> {to}"),
        _ => format!("{from} -> {to} [label=\"{label}\", style=dashed]"),
    },
    escape: |c| if "\"\\".contains(c) { format!("\\{c}") } else { c.into() },
};

pub(super) fn write(schema: &Schema, out: &mut impl Write, language: &Language) -> fmt::Result {
    let node = |id: &str, label: &str, shape: usize| {
        let [before, after] = language.shapes[shape];
        format!("  {id}{before}{}{after}\n", label.chars().map(language.escape).collect::<String>())
    };
    out.write_str(language.opening)?;
    for info in schema.shown_types() {
        let (id, shape) = node_of(schema, info);
        out.write_str(&node(&id, &info.name.to_string(), shape))?;
    }
    for (number, rule) in schema.rules.iter().enumerate() {
        let id = format!("r{number}");
        out.write_str(&node(&id, rule.rule.site.path, 3))?;
        for (usage, info) in schema.edges_of(rule) {
            let other = node_of(schema, info).0;
            let label = match usage {
                Usage::Trigger if rule.kind == RuleKind::Veto => "veto",
                Usage::Trigger | Usage::Modify if rule.kind == RuleKind::Modifier => "modify",
                Usage::Change => "change",
                Usage::Then => "then",
                Usage::Wait => "wait",
                _ if usage.is_fact_param() && rule.kind != RuleKind::Committer => "read",
                Usage::Holds | Usage::MayHold => "read",
                Usage::Unless => "unless",
                Usage::Missing => "missing",
                Usage::Later => "later",
                Usage::Spawn => "spawn",
                _ => "",
            };
            let (from, to) = if usage.writes() { (&id, &other) } else { (&other, &id) };
            writeln!(out, "  {}", (language.edge)(from, to, label))?;
        }
    }
    out.write_str(language.closing)
}

/// A type's node and the index of its shape.
fn node_of(schema: &Schema, info: &TypeInfo) -> (String, usize) {
    let (letter, shape) = match info.kind {
        Kind::Output(_) => ('o', 1),
        Kind::Event => ('e', 2),
        _ => ('f', 0),
    };
    (format!("{letter}{}", schema.number_of(info).expect("the type is linked")), shape)
}
