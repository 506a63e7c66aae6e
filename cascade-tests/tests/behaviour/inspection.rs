//! A schema shows its tables, its graph and what looks unintended.

use std::marker::PhantomData;

use cascade::{Lint, Schema, prelude::*};
use cascade_tests::{assert_mentions, schema};

#[derive(Named)]
struct Fire;

#[fact]
struct Ignite;

#[fact]
struct Wet;

#[fact(set)]
struct Damage<Element: Named>(PhantomData<Element>);

#[output]
struct Health;

#[event]
struct Scream;

#[reducer(on = Ignite)]
fn spread(_: Emit<Ignite>, _: Emit<Damage<Fire>>) {}

#[reduce_when(Ignite, Damage<Fire>, unless = Wet)]
fn scream(_: &Health, _: Publish<Scream>) {}

#[committer]
fn wound(_: Facts<Damage<Fire>>) -> Health {
    Health
}

fn fire() -> Schema {
    schema!(spread, scream, wound)
}

/// Without this module's path before each rule.
fn short(text: impl ToString) -> String {
    text.to_string().replace(concat!(module_path!(), "::"), "")
}

#[test]
fn the_text_has_the_dispatch_map_and_the_schedule() {
    assert_eq!(short(fire()), include_str!("inspection/fire.txt"));
}

#[test]
fn the_text_names_each_use_once_and_an_any_as_one() {
    #[reduce_when(any(Ignite, Wet), Damage<Fire>)]
    fn hiss(_: &Health, _: Option<&Health>, _: Publish<Scream>) {}

    let line = "join hiss: joins Ignite or Wet, joins Damage<Fire>, reads Health, publishes Scream\n";
    let text = short(schema!(hiss));
    assert!(text.contains(line), "{text}");
}

#[test]
fn the_graph_in_mermaid() {
    assert_eq!(short(fire().mermaid()), include_str!("inspection/fire.mmd"));
}

#[test]
fn the_graph_in_dot() {
    assert_eq!(short(fire().dot()), include_str!("inspection/fire.dot"));
}

#[test]
fn an_odd_name_stays_text_in_a_graph() {
    #[fact]
    struct Étage<T: Named, const N: i8>(PhantomData<T>);

    // `end` is a keyword in Mermaid, and `node` in DOT.
    #[reducer(on = Étage<(), -1>)]
    fn end() {}

    #[reducer(on = Ignite)]
    fn node() {}

    let schema = schema!(end, node);
    assert_mentions(short(schema.dot()), &[r#"label="node""#, r#"label="Étage<(), -1>""#]);
    assert_mentions(short(schema.mermaid()), &[r#"["end"]"#, r#"["Étage#60;#40;#41;, #45;1#62;"]"#]);
}

fn unread(schema: &Schema) -> Vec<String> {
    let name = |lint| match lint {
        Lint::UnreadFact { name, .. } => name,
        other => panic!("{other}"),
    };
    schema.lints().into_iter().map(name).collect()
}

#[test]
fn lints_list_the_facts_that_nothing_reads() {
    #[veto(Wet)]
    fn dry() -> bool {
        true
    }

    assert_eq!(fire().lints(), []);
    assert_eq!(unread(&schema!(spread)), ["Damage<Fire>"]);
    assert_eq!(unread(&schema!(dry)), ["Wet"], "to drop a fact is no use of it");
    assert_mentions(&schema!(Wet).lints()[0], &["nothing reads the fact `Wet`", "inspection.rs:"]);
}

#[test]
fn texts_and_graphs_speak_of_the_output_and_the_wait() {
    #[reducer(on_change = Health)]
    fn pray(_: Previous<Health>, _: Wait<Wet>, _: Then<Ignite>) {}

    let schema = schema!(pray);
    let uses = "reducer pray: is triggered by a change of Health, reads Health, waits for Wet, then emits Ignite\n";
    assert_mentions(short(&schema), &["a change of Health wakes pray", uses]);
    assert_mentions(schema.mermaid(), &["o0 -. change .-> r0", "-. wait .-> r0"]);
    for text in [schema.to_string(), schema.mermaid(), schema.dot()] {
        assert!(!text.contains("Changed") && !text.contains("Waiting"), "{text}");
    }
}
