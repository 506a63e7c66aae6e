//! What `build` and the host's calls refuse.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cascade::{BuildError, Guardrail, Guardrails, Refusal, explain::Unexplained, prelude::*};
use cascade_tests::{assert_mentions, schema, simulation};

struct Gravity(i32);

#[fact]
struct Fall;

#[output]
#[derive(Debug, PartialEq)]
struct Speed(i32);

#[committer]
fn accelerate(_: &Fall, gravity: Res<Gravity>) -> Speed {
    Speed(gravity.0)
}

#[test]
fn a_missing_resource_names_the_rule_that_takes_it() {
    let error = Simulation::builder(schema!(accelerate)).resource(9_i32).build().unwrap_err();
    assert!(matches!(error, BuildError::MissingResource { rule, .. } if rule.name() == "accelerate"), "{error}");
    assert_mentions(error, &["Gravity>`", "building.rs:", ".resource(..)"]);
}

#[test]
#[should_panic = "Gravity>`: give one to `Simulation::builder"]
fn new_panics_where_build_would_fail() {
    simulation!(accelerate);
}

#[test]
fn a_later_resource_replaces_an_earlier_one() {
    let mut sim = Simulation::builder(schema!(accelerate)).resource(Gravity(1)).resource(Gravity(2)).build().unwrap();
    sim.emit(Entity::GLOBAL, Fall);
    sim.tick().unwrap();
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Speed(2)));
    assert_eq!(sim.try_resource_mut::<u8>(), Err(Refusal::NoResource("u8")));
}

#[test]
fn a_guardrail_must_be_in_range() {
    let build = |depth| Simulation::builder(schema!()).guardrails(Guardrails { depth, ..Guardrails::strict() }).build();
    let refused = Some(BuildError::GuardrailOutOfRange(Guardrail::Depth));
    let errors = [0, 1, Guardrails::MAX, Guardrails::MAX + 1].map(|depth| build(depth).err());
    assert_eq!(errors, [refused.clone(), None, None, refused]);
}

#[test]
fn a_global_output_must_be_in_the_schema() {
    let error = Simulation::builder(schema!(Fall)).global(Speed(0)).build().unwrap_err();
    assert_eq!(error, BuildError::Global(Refusal::UnknownType("Speed".into())));
}

#[test]
fn an_unknown_fact_or_output_is_refused() {
    let mut sim = simulation!();
    assert_eq!(sim.try_emit(Entity::GLOBAL, Fall), Err(Refusal::UnknownType("Fall".into())));
    assert_eq!(sim.try_spawn(Speed(0)), Err(Refusal::UnknownType("Speed".into())));
    assert_eq!(sim.state().entity_count(), 0);
}

#[test]
fn asking_about_an_unknown_type_is_refused() {
    #[event]
    struct Thud;

    let refusal = |ask: &dyn Fn(&mut Simulation)| {
        let panic = catch_unwind(AssertUnwindSafe(|| ask(&mut simulation!()))).unwrap_err();
        *panic.downcast::<String>().unwrap()
    };
    let unknown = |name: &str| Refusal::UnknownType(name.into()).to_string();
    let timer = simulation!(Fall).after(1, Entity::GLOBAL, Fall);
    assert_eq!(refusal(&|sim| _ = sim.mutations::<Speed>()), unknown("Speed"));
    assert_eq!(refusal(&|sim| _ = sim.subscribe::<Speed>()), unknown("Speed"));
    assert_eq!(refusal(&|sim| _ = sim.subscribe_from_state::<Speed>()), unknown("Speed"));
    assert_eq!(refusal(&|sim| _ = sim.events::<Thud>()), unknown("Thud"));
    assert_eq!(refusal(&|sim| _ = sim.subscribe_events::<Thud>()), unknown("Thud"));
    assert_eq!(refusal(&|sim| _ = sim.cancel(timer)), unknown("Fall"));
    assert_eq!(refusal(&|sim| _ = sim.due(timer)), unknown("Fall"));
    assert_eq!([schema!(), schema!(Thud)].map(|schema| schema.has_event::<Thud>()), [false, true]);

    let mut sim = Simulation::builder(schema!()).tracing(true).build().unwrap();
    sim.tick().unwrap();
    assert_eq!(sim.why::<Speed>(Entity::GLOBAL).err(), Some(Unexplained::UnknownOutput("Speed".into())));
}

#[test]
#[should_panic = "the schema does not know `Fall`"]
fn emitting_an_unknown_fact_is_never_silent() {
    simulation!(Speed).emit(Entity::GLOBAL, Fall);
}

trait Tag {
    type Twin;
}

/// Declares facts that share their path and line, which is all that the linker knows of a type.
macro_rules! twins {
    ($($tag:ty),*) => {$(
        const _: () = {
            #[fact]
            #[derive(Default)]
            pub struct Twin($tag);

            impl Tag for $tag {
                type Twin = Twin;
            }
        };
    )*};
}

twins!(u8, u64);

type Twin<T> = <T as Tag>::Twin;

#[reducer(on = Twin<u8>)]
fn narrow() {}

#[test]
fn a_schema_with_two_types_of_one_path_and_line_is_refused() {
    #[reducer(on = Twin<u64>)]
    fn wide() {}

    let error = Simulation::builder(schema!(narrow, wide)).build().unwrap_err();
    assert!(matches!(error, BuildError::ConfusedType { declaration, .. } if declaration.name() == "Twin"), "{error}");
}

#[test]
#[should_panic = "a type that it does not hold"]
fn an_input_is_never_taken_for_its_twin() {
    simulation!(narrow).emit(Entity::GLOBAL, Twin::<u64>::default());
}
