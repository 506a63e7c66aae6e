//! Damaged messages, in both directions, are refused whole or read as some message. None causes a panic.

use cascade::{
    prelude::*,
    remote::{InputError, Limits, MessageError, Replica, encode_input},
};
use fastrand::Rng;

use crate::{
    game::*,
    inputs::{Command, FORMATS, Pass, army},
};

fn damage(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    const TELLING: &[u8] = b"\x00\x01\x02\x7f\x80\x91\xc7\xdb\xdd\xdf\xff[]{}\":,#-e9\\";
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = rng.usize(start..=bytes.len().min(start + 8));
        let one = start..bytes.len().min(start + 1);
        let (place, new) = match rng.u8(..6) {
            0 => (one, vec![rng.u8(..)]),
            1 => (one, vec![*rng.choice(TELLING).unwrap()]),
            2 => (one.clone(), bytes[one].iter().map(|byte| byte ^ 1 << rng.u8(..8)).collect()),
            3 => (start..end, Vec::new()),
            4 => (start..end, bytes[start..end].repeat(rng.usize(2..200))),
            _ => (start..bytes.len(), Vec::new()),
        };
        bytes.splice(place, new);
    }
    bytes
}

#[test]
fn inputs() {
    let (mut link, [player, own, _]) =
        army(Limits { inputs_per_update: u32::MAX, input_bytes: 1000, ..Limits::default() });
    let order = Command::All(vec![Command::Say("é\n".into()), Command::Attack { target: player, power: -1.5e3 }]);
    let seeds = FORMATS
        .map(|format| [encode_input(own, &order, format), encode_input(player, &Pass, format)].map(Result::unwrap));
    let (mut rng, mut kinds, mut accepted) = (Rng::with_seed(1), std::collections::HashSet::new(), 0);
    for _ in 0..60_000 {
        match link.receive(damage(rng.choice(seeds.as_flattened()).unwrap(), &mut rng)) {
            Ok(()) => accepted += 1,
            Err(error) => {
                assert!(error.to_string().len() < 1200, "{error}");
                kinds.insert(std::mem::discriminant::<InputError>(&error));
            }
        }
    }
    // All but those of the rate, the connection, the host's names and the queue.
    assert_eq!(kinds.len(), 7);
    assert!(accepted > 0 && link.sim.tick().unwrap().calls > 0);
}

/// All that the replica holds and has published.
fn contents(replica: &Replica) -> String {
    let state = replica.state();
    let values = state.query::<(Entity, Option<&Position>, Option<&Hand>, Option<&HandSize>, Option<&Stance>)>();
    let (values, moves) = (Vec::from_iter(values), Vec::from_iter(replica.mutations::<Position>()));
    assert!(
        values.iter().all(|values| !matches!(values, (entity, None, None, None, None) if *entity != Entity::GLOBAL))
    );
    format!("{values:?} {moves:?} {} {}", replica.events::<Took>().count(), replica.tick_number())
}

#[test]
fn messages() {
    let (mut link, [ada, bo]) = duel();
    link.sim.emit_all([(ada, Act::Draw(1)), (bo, Act::Breed)]);
    link.tick();
    let firsts = [(); 2].map(|()| {
        link.server.restart(link.client);
        link.sync()
    });
    link.sim.emit_all([(ada, Act::Draw(2)), (ada, Act::Walk { to: [1, 1] })]);
    link.sim.destroy(bo);
    link.sim.tick().unwrap();
    link.sim.spawn(body([2, 2], 2));
    let next = link.tick();

    let protocol = views().input::<Act>().limits(Limits { slots: 1 << 12, ..Limits::default() }).build().unwrap();
    let (mut rng, mut replica, mut counts) = (Rng::with_seed(2), Replica::new(&protocol), [0; 2]);
    replica.apply(&firsts[1]).unwrap();
    let positions = |replica: &Replica| format!("{:?}", Vec::from_iter(replica.state().query::<(Entity, &Position)>()));
    let whole = positions(&replica);
    for _ in 0..10_000 {
        // A repeated first message is refused, so two take turns. Either must mend what the damage has done.
        _ = replica.apply(&firsts[0]);
        replica.apply(&firsts[1]).unwrap();
        assert_eq!(positions(&replica), whole);
        let before = contents(&replica);
        match replica.apply(&damage(if rng.bool() { &next } else { &firsts[0] }, &mut rng)) {
            Ok(()) => counts[0] += usize::from(contents(&replica) != before),
            Err(error) => {
                assert_eq!(contents(&replica), before);
                counts[1] += usize::from(matches!(error, MessageError::Malformed(_)));
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
