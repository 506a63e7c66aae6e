//! Two clients and a server, over WebSockets on 127.0.0.1.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, TryRecvError},
    thread,
};

use cards::{
    data::{Anim, Content, Piles},
    duel::{
        self, Client, Host,
        rules::{Phase, start},
        views::{Counts, Hand, Unit},
    },
    referee::Refused,
    rules::{
        actions::{Action, legal},
        health::Health,
    },
};
use cascade::prelude::*;

/// Runs a server while `play` runs, and gives its game.
fn serve(seed: u64, play: impl FnOnce(u16)) -> Simulation {
    let host = Host::new(&Content::load(), seed).unwrap();
    // The sender is dropped after a panic too.
    let (port, (running, is_running)) = (host.port().unwrap(), mpsc::channel::<()>());
    let server = thread::spawn(move || host.run(|| is_running.try_recv() == Err(TryRecvError::Disconnected)));
    play(port);
    drop(running);
    server.join().unwrap().unwrap()
}

fn catch_up(client: &mut Client, tick: u64) {
    while client.replica.tick_number() < tick {
        assert_eq!(client.receive().unwrap(), None);
    }
}

/// Checks that the client knows its own cards, and of the other's only their number.
fn check(client: &Client, sim: &Simulation) {
    let replica = &client.replica;
    let health = replica.state().query::<(Entity, &Unit)>().iter().map(|(entity, unit)| (entity, unit.health));
    assert!(health.eq(sim.state().query::<(Entity, &Health)>().iter().map(|(entity, health)| (entity, health.now))));
    for (hero, piles) in sim.state().query::<(Entity, &Piles)>() {
        assert_eq!(replica.get::<Counts>(hero).unwrap().hand, piles.hand.len());
        assert_eq!(replica.get::<Hand>(hero).map(|hand| &hand.0), (hero == client.hero()).then_some(&piles.hand));
        assert_eq!(replica.get(hero) == Some(&Phase::Discarding), sim.state().is_waiting(hero));
    }
}

#[test]
fn two_clients_play_to_the_end_through_reconnects() {
    let (content, mut rng, mut covered) = (Content::load(), fastrand::Rng::with_seed(1), BTreeSet::new());
    // The same game in this process says what the clients should know.
    let (mut sim, heroes) = start(&content, 5).unwrap();
    let mut served = serve(5, |port| {
        let mut clients = [0, 1].map(|seat| Client::join(port, seat).unwrap());
        while let Some(seat) = clients.iter().position(|client| client.phase().is_some_and(|it| it != Phase::Resting)) {
            let actions = legal(sim.state(), &content, heroes[seat]);
            let choice = actions[rng.usize(..actions.len())];
            covered.extend(matches!(choice, Action::Choose(_)).then_some("a discard"));
            sim.emit(heroes[seat], choice);
            sim.tick().unwrap();
            clients[seat].send(choice).unwrap();
            for index in [seat, 1 - seat] {
                let client = &mut clients[index];
                if index != seat && sim.tick_number() % 7 == 0 {
                    // It never reads the message of this tick.
                    client.reconnect().unwrap();
                    covered.extend(client.replica.mutations::<Counts>().next().map(|_| "a missed change"));
                } else {
                    catch_up(client, sim.tick_number());
                    let is_told = |&(unit, anim): &_| unit == heroes[index] || !matches!(anim, &Anim::Drew(_));
                    assert!(client.replica.events::<Anim>().eq(sim.events::<Anim>().filter(is_told)));
                }
                check(client, &sim);
            }
        }
    });
    assert_eq!(covered, ["a discard", "a missed change"].into());
    assert!(heroes.iter().any(|&hero| !sim.is_alive(hero)));
    assert_eq!(served.state_hash(), sim.state_hash());
}

#[test]
fn a_move_out_of_turn_or_against_the_rules_is_refused() {
    serve(0, |port| {
        let [mut first, mut second] = [0, 1].map(|seat| Client::join(port, seat).unwrap());
        second.send(Action::End).unwrap();
        assert_eq!(second.receive().unwrap().as_deref(), Some("the client may not send this `Action` on #2"));

        first.send(Action::Play(99, second.hero())).unwrap();
        let refusals = [&mut first, &mut second].map(|client| {
            catch_up(client, 3);
            client.replica.events::<Refused>().count()
        });
        assert_eq!((refusals, first.phase()), ([1, 0], Some(Phase::Playing)));
        assert!(Client::join(port, 2).is_err());
    });
}

#[test]
fn two_players_type_their_moves() {
    serve(0, |port| {
        let texts = thread::scope(|scope| {
            let seats = [(0, "x\n9\n0\ne\n"), (1, "e\n")].map(|it| (it, Client::join(port, it.0).unwrap()));
            let players = seats.map(|((seat, lines), mut client)| {
                scope.spawn(move || {
                    let mut text = Vec::new();
                    duel::play(&mut client, &Content::load(), lines.as_bytes(), &mut text).unwrap();
                    if seat == 0 {
                        // The other waits for its turn, and finds its input ended only then.
                        client.send(Action::End).unwrap();
                    }
                    String::from_utf8(text).unwrap()
                })
            });
            players.map(|player| player.join().unwrap())
        });
        for part in ["That is no move.", "The rules do not allow that.", "card 4: ", "hero of seat 0 plays "] {
            assert!(texts[0].contains(part), "no {part:?} in:\n{}", texts[0]);
        }
        assert!(texts[1].contains("seat 1 draws ") && !texts[1].contains("seat 0 draws "), "{}", texts[1]);
    });
}
