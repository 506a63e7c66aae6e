//! A derived rule may read its own output on other entities.

use cascade::{Cause, prelude::*};
use cascade_tests::{assert_mentions, blamed, schema, simulation};

use crate::game::*;

/// Each hangs on the next, so that slot order is the worst.
fn chain(sim: &mut Simulation, len: u64) -> Vec<Entity> {
    let next = |number: u64| Parent(Entity::from_bits(number + 2).unwrap());
    Vec::from_iter((0..len).map(|number| sim.spawn((Base(1), next(number)))))
}

#[test]
fn a_very_deep_chain_costs_no_stack_and_two_calls_a_link() {
    let mut sim = Simulation::builder(schema!(tree)).tracing(true).build().unwrap();
    let links = chain(&mut sim, 100_000);
    assert!(sim.tick().unwrap().calls <= 200_000);
    assert_eq!(sim.get(links[0]), Some(&Placed(100_000)));

    sim.emit(links[99_999], Train(2));
    assert_eq!(sim.tick().unwrap().calls, 100_001);
    assert_mentions(
        sim.why::<Placed>(links[0]).unwrap(),
        &["Placed(100000) -> Placed(100001)", "a chain of", "Train(2)"],
    );
}

#[test]
fn a_chain_can_be_turned_around_in_one_step() {
    let mut sim = simulation!(tree);
    let links = chain(&mut sim, 1_000);
    sim.tick().unwrap();
    sim.emit(links[0], Hang(None));
    sim.emit_all(links.windows(2).map(|pair| (pair[1], Hang(Some(pair[0])))));
    assert!(sim.tick().unwrap().calls <= 3_001);
    assert_eq!([0, 999].map(|it| sim.get::<Placed>(links[it]).unwrap().0), [1, 1_000]);
}

#[output]
struct Inputs(Vec<Entity>);

#[output]
#[derive(Debug, PartialEq)]
struct Sum(i32);

#[derived]
fn sum(base: &Base, inputs: &Inputs, sums: StateOf<Sum>) -> Sum {
    let of = |&input: &Entity| sums.get(input).unwrap_or_else(|| std::panic::resume_unwind(Box::new("none yet"))).0;
    Sum(inputs.0.iter().map(of).fold(base.0, i32::wrapping_add))
}

#[test]
fn a_change_that_fans_out_and_in_calls_each_that_it_reaches_once() {
    let mut sim = simulation!(sum, train);
    let top = sim.spawn((Base(1), Inputs(Vec::new())));
    let mut layer = vec![top];
    for width in [30, 30, 30, 1] {
        layer = Vec::from_iter((0..width).map(|_| sim.spawn((Base(0), Inputs(layer.clone())))));
    }
    // The panics of calls that read too early count for nothing.
    sim.tick().unwrap();
    sim.emit(top, Train(2));
    assert_eq!((sim.tick().unwrap().calls, sim.get(layer[0])), (1 + 92, Some(&Sum(2 * 27_000))));
}

#[test]
fn a_loop_in_the_data_names_its_entities_and_blames_the_input_that_closes_it() {
    let mut sim = simulation!(tree);
    let links = chain(&mut sim, 5);
    sim.tick().unwrap();
    sim.emit(links[0], Train(7));
    sim.emit(links[3], Train(2));
    sim.emit(links[4], Hang(Some(links[2])));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Loop { entities, .. } if *entities == links[2..]), "{error}");
    assert_mentions(&error, &["`Placed` is derived from itself, in a loop of #3 #4 #5"]);
    assert_eq!(blamed(&error), ["Hang(Some(#3))"]);
    sim.tick().unwrap();
    assert_eq!(sim.get(links[0]), Some(&Placed(12)));
}

#[test]
fn to_read_all_of_its_own_output_is_a_loop() {
    #[derived]
    fn count(_: &Base, all: StateOf<Crowd>) -> Crowd {
        Crowd(all.iter().count())
    }

    let mut sim = simulation!(count);
    let entity = sim.spawn(Base(1));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Loop { entities, .. } if *entities == [entity]), "{error}");
    sim.tick().unwrap();
}

#[test]
fn a_try_that_is_dropped_between_two_waves_leaves_no_call_for_the_next() {
    #[output]
    struct Step(i32, Option<Entity>);
    #[output]
    struct Height(i32);

    #[derived]
    fn height(step: &Step, heights: StateOf<Height>) -> Height {
        Height(step.0 + step.1.and_then(|below| heights.get(below)).map_or(0, |below| below.0))
    }

    let mut sim = cascade_tests::simulation!(height);
    let [lower, apart] = [(); 2].map(|()| sim.spawn(Step(1, None)));
    sim.spawn(Step(1, Some(lower)));
    sim.tick().unwrap();
    let before = sim.snapshot().unwrap();
    sim.overwrite(lower, Step(2, None));
    let slice = sim.tick_with(&cascade::TickOptions::new().work_budget(1)).unwrap();
    assert_eq!((slice.status, slice.calls), (cascade::TickStatus::Suspended, 1));

    sim.restore(&before).unwrap();
    sim.overwrite(apart, Step(3, None));
    assert_eq!(sim.tick().unwrap().calls, 1);
}
