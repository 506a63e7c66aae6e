//! A game that puts a fragile value in each place where the engine keeps one.

pub use rules::*;

#[cascade::schema(rules)]
pub struct Game;

#[cascade::feature]
pub mod rules {
    use cascade::prelude::*;
    use serde::{Deserialize, Serialize};

    use crate::fragile::Fragile;

    /// Puts a number in a place. It is not fragile itself, so blame must find it behind the value.
    #[fact(bag)]
    #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
    pub enum Put {
        Plain(u32),
        Team(u32),
        Name(u32),
        Spot(u32),
        Reacted(u32),
        Watched(u32),
        Edited(u32),
        /// In a second step, after another value.
        Twice(u32),
        Event(u32),
        Timer(u32),
        Stack(u32),
        Newborn(u32),
    }

    #[output]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Plain(pub Fragile);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Team(#[index] pub Fragile);

    #[output]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Name(#[index(unique)] pub Fragile);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Spot(#[index(spatial, cell = 4)] pub Fragile);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Reacted(pub Fragile);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Watched(pub Fragile);

    #[output]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Edited(pub Fragile);

    /// The sum of the numbers that reactions, changes, timers and stacks have brought.
    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Heard(pub u32);

    #[event]
    pub struct Shout(pub Fragile);

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    pub struct Ring(pub Fragile);

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    pub struct Answer;

    /// Two on one entity conflict.
    #[fact(set)]
    #[derive(Serialize, Deserialize)]
    pub struct Claim(pub Fragile);

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    struct Hear(u32);

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    struct Edit(u32);

    macro_rules! last {
        ($puts:ident, $Place:ident) => {
            $puts
                .iter()
                .filter_map(|put| if let Put::$Place(it) = *put { Some($Place(Fragile::new(it))) } else { None })
                .last()
        };
    }

    #[committer]
    fn plain(puts: Facts<Put>) -> Commit<Plain> {
        last!(puts, Plain).map_or(Commit::Keep, Commit::Set)
    }

    #[committer]
    fn team(puts: Facts<Put>) -> Commit<Team> {
        last!(puts, Team).map_or(Commit::Keep, Commit::Set)
    }

    #[committer]
    fn name(puts: Facts<Put>) -> Commit<Name> {
        last!(puts, Name).map_or(Commit::Keep, Commit::Set)
    }

    #[committer]
    fn spot(puts: Facts<Put>) -> Commit<Spot> {
        last!(puts, Spot).map_or(Commit::Keep, Commit::Set)
    }

    #[committer]
    fn reacted(puts: Facts<Put>) -> Commit<Reacted> {
        last!(puts, Reacted).map_or(Commit::Keep, Commit::Set)
    }

    #[committer]
    fn watched(puts: Facts<Put>) -> Commit<Watched> {
        last!(puts, Watched).map_or(Commit::Keep, Commit::Set)
    }

    #[committer(on = Edit)]
    fn edit(edited: &mut Edited, edit: &Edit) {
        edited.0 = Fragile::new(edit.0);
    }

    #[committer(on = Hear)]
    fn hear(heard: &mut Heard, hear: &Hear) {
        heard.0 += hear.0;
    }

    #[reducer(on = Put)]
    fn send_edits(put: &Put, entity: Entity, now: Emit<Edit>, then: Then<Edit>) {
        match *put {
            Put::Edited(number) => now.emit(entity, Edit(number)),
            Put::Twice(number) => [0, number].into_iter().for_each(|number| then.emit(entity, Edit(number))),
            _ => {}
        }
    }

    #[reducer(on = Put)]
    fn send_others(
        put: &Put,
        entity: Entity,
        shout: Publish<Shout>,
        later: Later<Ring>,
        spawn: Spawn<(Team, Name, Spot)>,
    ) {
        let new = Fragile::new;
        match *put {
            Put::Event(number) => shout.publish(entity, Shout(new(number))),
            Put::Timer(number) => _ = later.after(2, entity, Ring(new(number))),
            Put::Newborn(number) => _ = spawn.spawn((Team(new(number)), Name(new(number)), Spot(new(number)))),
            _ => {}
        }
    }

    #[reducer(on = Put)]
    fn ask(put: &Put, entity: Entity, wait: Wait<Answer>, then: Then<Ring>) {
        if let Put::Stack(number) = *put {
            wait.on(entity);
            then.emit(entity, Ring(Fragile::new(number)));
        }
    }

    #[modifier(Ring)]
    fn amplify(ring: Ring) -> Ring {
        Ring(Fragile::new(ring.0.number + 1_000))
    }

    #[reducer(on = Ring)]
    fn hear_ring(ring: &Ring) -> Hear {
        Hear(ring.0.number)
    }

    #[reducer(on = Answer)]
    fn hear_answer() -> Hear {
        Hear(1)
    }

    #[reducer(on = Claim)]
    fn settle_claim(entity: Entity, then: Emit<Settle>) {
        then.emit(entity, Settle);
    }

    #[fact(set)]
    #[derive(Serialize, Deserialize)]
    struct Settle;

    #[reducer(on = Settle)]
    fn hear_claim(claim: &Claim) -> Hear {
        Hear(claim.0.number)
    }

    #[reducer(on = Mutation<Reacted>)]
    fn hear_reaction(mutation: &Mutation<Reacted>) -> Option<Hear> {
        Some(Hear(mutation.next()?.0.number))
    }

    #[reducer(on_change = Watched)]
    fn hear_change(previous: Previous<Watched>) -> Option<Hear> {
        Some(Hear(previous.get()?.0.number))
    }
}
