//! Descriptions that lie, written with the items that only macros should name.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cascade::{__private as private, prelude::*};
use cascade_tests::{assert_mentions, simulation};
use private::{Data, Item, Kind, Rule, TypeInfo};

#[fact]
struct Say(String);

#[fact]
struct Ping(u64);

#[output]
struct Name(String);

#[committer]
fn rename(say: &Say) -> Name {
    Name(say.0.clone())
}

#[reducer(on = Ping)]
fn echo(ping: &Ping) -> Say {
    Say(ping.0.to_string())
}

#[track_caller]
fn assert_is_caught<R>(abuse: impl FnOnce() -> R) {
    let panic = catch_unwind(AssertUnwindSafe(|| drop(abuse()))).expect_err("it must panic");
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    assert_mentions(text.unwrap(), &["a type that it does not hold"]);
}

/// A number that claims to be a `Say`, or to be the output `Name`.
struct Impostor<const IS_OUTPUT: bool>(#[expect(dead_code, reason = "it would be read as a pointer")] u64);

impl<const IS_OUTPUT: bool> Data for Impostor<IS_OUTPUT> {
    const INFO: &'static TypeInfo = if IS_OUTPUT { Name::INFO } else { Say::INFO };
    type Class = private::IsOutput;
}

impl private::Fact for Impostor<false> {}

impl private::Output for Impostor<true> {
    fn unchanged(&self, _: &Self) -> bool {
        false
    }
}

#[test]
fn a_type_with_the_description_of_another_can_neither_write_nor_read_it() {
    let abuses: [fn(&mut Simulation, Entity); 8] = [
        |sim, cat| sim.emit(cat, Impostor::<false>(8)),
        |sim, cat| sim.emit_all([(cat, Impostor::<false>(8))]),
        |sim, cat| _ = sim.after(1, cat, Impostor::<false>(8)),
        |sim, _| _ = sim.spawn(Impostor::<true>(8)),
        |sim, cat| _ = sim.get::<Impostor<true>>(cat),
        |sim, _| _ = sim.mutations::<Impostor<true>>().count(),
        |sim, _| _ = sim.state().query::<&Impostor<true>>().iter().count(),
        |sim, _| _ = sim.subscribe_from_state::<Impostor<true>>(),
    ];
    for abuse in abuses {
        let mut sim = simulation!(rename);
        let cat = sim.spawn(Name("cat".into()));
        sim.tick().unwrap();
        assert_is_caught(|| abuse(&mut sim, cat));
    }
}

#[test]
fn a_fact_with_the_key_of_another_is_not_stored_as_that() {
    struct Twin;

    impl Data for Twin {
        const INFO: &'static TypeInfo = &TypeInfo {
            name: Say::INFO.name,
            kind: Kind::Bag,
            shape: private::Shape::of_enum::<Self>(private::OwnOps::NONE, false),
            codec: None,
        };
        type Class = private::IsFact;
    }

    impl private::Fact for Twin {}

    impl private::FieldType<private::Generated> for Twin {
        fn same(&self, _: &Self) -> bool {
            true
        }

        fn hash(&self, _: &mut private::ValueHasher) {}

        fn duplicate(&self) -> Self {
            Self
        }

        fn debug(&self, f: &mut private::Formatter<'_>) -> private::FmtResult {
            f.write_str("Twin")
        }
    }

    assert_is_caught(|| simulation!(rename).emit(Entity::GLOBAL, Twin));
    assert_is_caught(|| simulation!(rename).after(1, Entity::GLOBAL, Twin));
}

#[test]
fn a_rule_with_the_loop_of_another_fails_its_tick() {
    #[reducer(on = Say)]
    fn count(say: &Say) -> Ping {
        Ping(say.0.len() as u64)
    }

    const fn rule(item: Item<'static>) -> &'static Rule {
        let Item::Rule(rule) = item else { panic!("it is a rule") };
        rule
    }

    enum Forged {}

    impl Forged {
        const __CASCADE_FEATURE_OR_ITEM: Item<'static> = Item::Rule(&Rule {
            run: rule(count::__CASCADE_FEATURE_OR_ITEM).run,
            ..*rule(echo::__CASCADE_FEATURE_OR_ITEM)
        });
    }

    let mut sim = simulation!(Forged, rename);
    sim.emit(Entity::GLOBAL, Ping(8));
    assert_mentions(sim.tick().unwrap_err(), &["a type that it does not hold"]);
}
