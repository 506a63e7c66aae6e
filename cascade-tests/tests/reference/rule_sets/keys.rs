//! Keyed and unique indexes, and clashes behind each kind of root.

use cascade::Entity;

use super::{Born, Saw, saw};
use crate::host::Game;

const SEATS: u8 = 12;

data! {
    #[fact] struct Ask(u8);
    #[fact] struct Trade(Entity);
    #[fact(set)] struct Sit(u8);
    #[fact(set)] struct Stand();
    #[fact(set)] struct Join(u8);
    #[fact] struct Invite(u8);
    #[fact] struct Rename(u8);
    #[output] struct Guest { #[index(unique)] seat: u8, #[index] team: u8 }
    #[output(policy = latest)] struct Badge { #[index(unique)] name: String, #[index(unique)] number: u8 }
    #[output] struct Restless(u8);
}

fn badge(number: u8) -> Badge {
    Badge { name: format!("guest {}", number % 11), number: number % 13 }
}

rules! {
    #[cascade::feature]
    mod seating {
        #[reducer(on = Trade)]
        fn trade(me: Entity, other: &Trade, guest: &Guest, state: State, sit: Emit<Sit>) {
            if let Some(partner) = state.get::<Guest>(other.0) {
                sit.emit(me, Sit(partner.seat));
                sit.emit(other.0, Sit(guest.seat));
            }
        }

        #[reducer(each_tick, every = 4)]
        fn fidget(guest: &Guest, restless: &Restless) -> Sit {
            Sit((guest.seat + restless.0) % SEATS)
        }

        #[committer]
        fn seat(guest: Option<&Guest>, sits: Facts<Sit>, joins: Facts<Join>, stands: Facts<Stand>) -> Commit<Guest> {
            let seat = sits.latest().map(|sit| sit.0).or(guest.map(|guest| guest.seat));
            let team = joins.latest().map(|join| join.0).or(guest.map(|guest| guest.team)).unwrap_or(0);
            seat.filter(|_| stands.is_empty()).map_or(Commit::Remove, |seat| Commit::Set(Guest { seat, team }))
        }
    }

    #[cascade::feature]
    mod door {
        #[reducer(on = Invite)]
        fn invite(invite: &Invite, spawn: Spawn<(Guest, Restless)>, born: Publish<Born>, sit: Emit<Sit>) {
            let guest = spawn.spawn((Guest { seat: invite.0, team: 1 }, Restless(1)));
            born.publish(guest, Born("invite"));
            if invite.0.is_multiple_of(3) {
                sit.emit(guest, Sit(invite.0 / 2));
            }
        }

        #[reducer(on = Stand)]
        fn leave(_restless: &Restless) -> Destroy {
            Destroy
        }

        #[reducer(on = Mutation<Guest>)]
        fn register(change: &Mutation<Guest>) -> Option<Rename> {
            change.next().map(|guest| Rename(guest.seat + 7 * guest.team))
        }

        #[committer]
        fn print(rename: &Rename) -> Badge {
            badge(rename.0)
        }
    }

    #[cascade::feature]
    mod desk {
        #[reducer(on = Ask)]
        fn find_guest(me: Entity, ask: &Ask, state: State, log: Publish<Saw>) {
            if let Some(guest) = state.index(Guest::BY_SEAT).get(&ask.0) {
                log.publish(me, saw([Some(guest), state.index(Badge::BY_NAME).get(&badge(ask.0).name)]));
            }
        }

        #[reducer(on = Ask)]
        fn list_team(me: Entity, ask: &Ask, guests: StateOf<Guest>, log: Publish<Saw>) {
            let (teams, team) = (guests.index(Guest::BY_TEAM), ask.0 % 3);
            if teams.get(&team).len() > 2 {
                log.publish(me, saw(teams.get(&team)));
            }
        }
    }

    fn seats(state: State) -> String {
        saw((0..SEATS).map(|seat| state.index(Guest::BY_SEAT).get(&seat))).0
    }

    fn teams(state: State) -> String {
        saw((0..4).map(|team| Vec::from_iter(state.index(Guest::BY_TEAM).get(&team)))).0
    }

    fn badges(state: State) -> String {
        let (names, numbers) = (state.index(Badge::BY_NAME), state.index(Badge::BY_NUMBER));
        saw((0..13).map(badge).map(|badge| (names.get(&badge.name), numbers.get(&badge.number)))).0
    }
}

#[test]
fn keyed_indexes_and_clashes_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| {
            let guest = Guest { seat: dice.below(SEATS), team: dice.below(3) };
            values![guest, badge(dice.below(143)), Restless(dice.below(3))]
        },
        inputs: |dice| {
            let (seat, team) = (dice.below(SEATS), dice.below(3));
            // Each clash of a new guest costs a try, so a storm must have few of them.
            if dice.one_in(25) {
                return values![Invite(seat), Invite(seat), Stand()];
            }
            values![Ask(seat), Ask(team), Trade(dice.entity()), Sit(seat), Join(team), Rename(dice.below(30))]
        },
        extras: &[],
        must_reach: &[
            "Clash blamed input",
            "Clash blamed timer or reaction",
            "Clash blamed call",
            "Clash of a rule's spawn",
            "refused spawn",
            "swapped keys",
            "took a key that was given up",
        ],
    }
    .check();
}
