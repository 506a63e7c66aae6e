//! A committer may write to the world's own table, and no reader sees that before the step ends.

use cascade::{Schema, TickOptions, TickStatus, prelude::*};
use cascade_tests::schema;

#[fact(bag)]
struct Bump;

/// Each has the number of the steps that have written it: by `&mut`, by returning, and with an index.
#[output]
struct Edited(u32);
#[output]
struct Returned(u32);
#[output]
struct Indexed(#[index] u32);

/// How many steps are over.
#[fact(set)]
struct Look(u32);
#[fact(set)]
struct Peek(u32);
#[fact]
struct Breed;

/// Their committers come before and after the others.
#[output]
struct Ahead;
#[output]
struct Zealous;

#[cascade::feature]
mod bumps {
    use super::*;

    #[reducer(on = Look)]
    fn bump(me: Entity, look: &Look, then: Then<Look>) -> (Bump, Peek) {
        (look.0 < 2).then(|| then.emit(me, Look(look.0 + 1)));
        (Bump, Peek(look.0))
    }

    #[committer(on = Bump)]
    fn edit(edited: &mut Edited) {
        edited.0 += 1;
    }

    #[committer]
    fn replace(returned: &Returned, _: &Bump) -> Returned {
        Returned(returned.0 + 1)
    }

    #[committer(on = Bump)]
    fn index(indexed: &mut Indexed) {
        indexed.0 += 1;
    }
}

fn check(state: State<'_>, steps: u32) {
    let all = state.query::<(&Edited, &Returned, &Indexed)>();
    assert_eq!(Vec::from_iter(all.iter().map(|(a, b, c)| [a.0, b.0, c.0])), [[steps; 3]; 3]);
    assert_eq!(state.index(Indexed::BY_VALUE).get(&steps).count(), 3);
}

#[committer(on = Peek)]
fn ahead(_: &mut Ahead, peek: &Peek, state: State) {
    check(state, peek.0);
}

#[committer(on = Peek)]
fn with_state(_: &mut Zealous, peek: &Peek, state: State) {
    check(state, peek.0);
}

#[committer]
fn with_references(peek: &Peek, edited: &Edited, returned: Option<&Returned>, indexed: &Indexed) -> Zealous {
    assert_eq!([edited.0, returned.unwrap().0, indexed.0], [peek.0; 3]);
    Zealous
}

#[committer]
fn with_state_of(peek: &Peek, edited: StateOf<Edited>, indexed: StateOf<Indexed>) -> Zealous {
    assert_eq!(edited.iter().filter(|(_, edited)| edited.0 == peek.0).count(), 3);
    assert_eq!(indexed.index(Indexed::BY_VALUE).get(&peek.0).count(), 3);
    Zealous
}

#[modifier(Peek)]
fn modify(peek: Peek, state: State) -> Peek {
    check(state, peek.0);
    peek
}

#[veto(Peek)]
fn veto(peek: &Peek, state: State) -> bool {
    check(state, peek.0);
    false
}

#[reducer(on_change = Edited)]
fn look_back(edited: &Edited, previous: Previous<Edited>, other: Previous<Returned>) {
    assert_eq!([previous.get().map(|it| it.0), other.get().map(|it| it.0)], [edited.0.checked_sub(1); 2]);
}

/// The newborn has `Edited` alone, so `check` does not count it.
#[reducer(on = Breed)]
fn breed(spawn: Spawn<Edited>, bump: Emit<Bump>) {
    bump.emit(spawn.spawn(Edited(7)), Bump);
}

/// Suspends the tick after each amount of work in turn.
fn play(schema: Schema, breeds: bool) {
    for work in 1..80 {
        let mut sim = Simulation::new(schema.clone());
        let all = [(); 3].map(|()| sim.spawn((Edited(0), Returned(0), Indexed(0), Ahead, Zealous)));
        sim.tick().unwrap();
        sim.emit_all(all.map(|entity| (entity, Look(0))));
        sim.emit_all(breeds.then_some((Entity::GLOBAL, Breed)));
        while sim.tick_with(&TickOptions::new().work_budget(work)).unwrap().status == TickStatus::Suspended {
            check(sim.state(), 0);
            assert_eq!(sim.state().query::<&Edited>().count(), 3);
        }
        check(sim.state(), 3);
        assert_eq!(sim.state().query::<&Edited>().iter().nth(3).map(|edited| edited.0), breeds.then_some(8));
    }
}

#[test]
fn other_committers_see_the_values_from_before_the_step() {
    play(schema!(bumps, Breed, ahead, Zealous), false);
    play(schema!(bumps, Breed, Ahead, with_state), false);
    play(schema!(bumps, Breed, Ahead, with_references), false);
    play(schema!(bumps, Breed, Ahead, with_state_of), false);
}

#[test]
fn so_do_modifiers_vetoes_and_previous() {
    play(schema!(bumps, Breed, Ahead, Zealous, modify, veto), false);
    play(schema!(bumps, Breed, Ahead, Zealous, look_back), false);
}

#[test]
fn a_newborn_changes_none_of_that() {
    play(schema!(bumps, breed, Ahead, Zealous), true);
    play(schema!(bumps, breed, Ahead, with_state), true);
}
