//! Reservations of keys.

use cascade::{
    SaveFormat,
    prelude::*,
    reservation::{
        self, Capacity, Denial, Granted, Holders, Key, KeyGranted, KeyLost, KeyRefused, Keyed, Keys, Loss, Lost, Mode,
        Refused, Release, ReleaseKey, Reserve, ReserveKey,
    },
};
use cascade_tests::{schema, simulation};
use fastrand::Rng as Dice;
use serde::{Deserialize, Serialize};

/// Its number is also its capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Named, Serialize, Deserialize)]
struct Shift(u32);

impl Key for Shift {
    fn capacity(&self) -> u32 {
        self.0
    }
}

/// An entity that is to behave as the shift of its number does.
#[output]
#[derive(Serialize, Deserialize)]
struct Room(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Answer {
    Granted,
    Refused(Denial),
    Lost(Loss),
}

#[event]
struct Told(u32, Answer);

#[cascade::feature(include = [reservation])]
mod rooms {
    use super::*;

    #[reducer(on = Granted)]
    fn granted(me: Entity, it: &Granted, rooms: StateOf<Room>, out: Publish<Told>) {
        out.publish(me, Told(rooms.get(it.target).unwrap().0, Answer::Granted));
    }

    #[reducer(on = Refused)]
    fn refused(me: Entity, it: &Refused, rooms: StateOf<Room>, out: Publish<Told>) {
        out.publish(me, Told(rooms.get(it.target).unwrap().0, Answer::Refused(it.reason)));
    }

    #[reducer(on = Lost)]
    fn lost(me: Entity, it: &Lost, rooms: StateOf<Room>, out: Publish<Told>) {
        out.publish(me, Told(rooms.get(it.target).unwrap().0, Answer::Lost(it.reason)));
    }
}

#[cascade::feature(include = [Keys<Shift>])]
mod shifts {
    use super::*;

    #[reducer(on = KeyGranted<Shift>)]
    fn granted(me: Entity, it: &KeyGranted<Shift>, out: Publish<Told>) {
        out.publish(me, Told(it.key.0, Answer::Granted));
    }

    #[reducer(on = KeyRefused<Shift>)]
    fn refused(me: Entity, it: &KeyRefused<Shift>, out: Publish<Told>) {
        out.publish(me, Told(it.key.0, Answer::Refused(it.reason)));
    }

    #[reducer(on = KeyLost<Shift>)]
    fn lost(me: Entity, it: &KeyLost<Shift>, out: Publish<Told>) {
        out.publish(me, Told(it.key.0, Answer::Lost(it.reason)));
    }
}

#[derived]
fn capacity(room: &Room) -> Capacity {
    Capacity(room.0)
}

/// It makes a newborn's `Destroy` wait a step, which must not hold up a key's newborn entity.
#[reducer(on = Destroy)]
fn demolish(_: &Capacity) {}

fn answers(sim: &Simulation) -> Vec<(Entity, u32, Answer)> {
    let mut answers = Vec::from_iter(sim.events::<Told>().map(|(owner, told)| (owner, told.0, told.1)));
    answers.sort_by_key(|&(owner, key, _)| (owner, key));
    answers
}

#[test]
fn keys_of_two_types_are_two_targets() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Named)]
    struct Floor(u32);

    impl Key for Floor {}

    let mut sim = simulation!(shifts, Keys<Floor>);
    let [ann, bob] = [(); 2].map(|()| sim.spawn(()));
    sim.emit(ann, ReserveKey::new(Floor(1), Mode::Exclusive));
    sim.emit(bob, ReserveKey::new(Shift(1), Mode::Exclusive));
    sim.tick().unwrap();
    assert_eq!(answers(&sim), [(bob, 1, Answer::Granted)]);
    assert!(Keyed::holders(sim.state(), &Floor(1)).map(|held| held.owner).eq([ann]));
}

#[test]
fn a_key_that_is_asked_for_while_its_entity_goes_has_one_holder() {
    #[fact]
    struct Hesitate;

    #[reducer(on = Hesitate)]
    fn hesitate(me: Entity, then: Then<ReserveKey<Shift>>) {
        (0..3).for_each(|_| then.emit(me, ReserveKey::new(Shift(0), Mode::Exclusive)));
    }

    let mut sim = simulation!(shifts, hesitate, capacity, demolish);
    let [ann, bob, cy] = [(); 3].map(|()| sim.spawn(()));
    sim.emit(ann, ReserveKey::new(Shift(0), Mode::Exclusive));
    sim.emit(ann, ReleaseKey(Shift(0)));
    sim.tick().unwrap();
    sim.emit_all([(bob, Hesitate), (cy, Hesitate)]);
    sim.tick().unwrap();
    let granted = answers(&sim).into_iter().filter(|answer| answer.2 == Answer::Granted);
    assert!(granted.map(|answer| answer.0).eq([bob; 3]));
    assert_eq!(sim.state().entity_count(), 4);
}

#[test]
fn at_random_a_key_is_reserved_as_an_entity_is_and_leaves_nothing_behind() {
    let mut seen = std::collections::HashSet::new();
    for seed in 0..30 {
        let mut dice = Dice::with_seed(seed);
        let mut plain = simulation!(rooms, capacity);
        let mut keyed =
            Simulation::builder(schema!(shifts, capacity, demolish)).saveable::<Keyed<Shift>>().build().unwrap();
        let owners = [(); 5].map(|()| (plain.spawn(()), keyed.spawn(())).0);
        let rooms = [0, 1, 2, 3].map(|number| plain.spawn(Room(number)));
        for tick in 0..80 {
            for _ in 0..dice.u8(..4) {
                let (owner, key) = (owners[dice.usize(..5)], Shift(dice.u32(..4)));
                let target = rooms[key.0 as usize];
                match dice.u8(..6) {
                    0 => [&mut plain, &mut keyed].into_iter().for_each(|sim| sim.emit(owner, Release::All)),
                    1 | 2 => {
                        plain.emit(owner, Release::Target(target));
                        keyed.emit(owner, ReleaseKey(key));
                    }
                    _ => {
                        let mode = [Mode::Exclusive, Mode::Shared, Mode::Units(1), Mode::Units(2)][dice.usize(..4)];
                        let (priority, ticks) = (dice.i32(0..3), dice.bool().then(|| dice.u32(..5)));
                        plain.emit(owner, Reserve { target, mode, priority, ticks });
                        keyed.emit(owner, ReserveKey { key, mode, priority, ticks });
                    }
                }
            }
            [&mut plain, &mut keyed].into_iter().for_each(|sim| _ = sim.tick().unwrap());
            assert_eq!(answers(&keyed), answers(&plain), "seed {seed}, tick {tick}");
            seen.extend(answers(&keyed).into_iter().map(|answer| answer.2));
            for (key, room) in (0..).zip(rooms) {
                let expected = plain.get::<Holders>(room).into_iter().flat_map(Holders::iter);
                assert!(Keyed::holders(keyed.state(), &Shift(key)).eq(expected), "seed {seed}, tick {tick}");
            }
            if dice.u8(..10) == 0 {
                let save = keyed.save(SaveFormat::Binary).unwrap();
                keyed.load(&save).unwrap();
            }
        }
        owners.into_iter().for_each(|owner| keyed.destroy(owner));
        (0..2).for_each(|_| _ = keyed.tick().unwrap());
        assert_eq!((keyed.state().entity_count(), keyed.timer_count()), (0, 0), "seed {seed}");
    }
    // A grant, three denials, an expiry, and a displacement by each owner.
    assert_eq!(seen.len(), 10);
}
