//! Facts from bytes and from JSON, and what a client may send.

use cascade::{
    Guardrails, Refusal, SaveFormat,
    prelude::*,
    remote::{InputError, Limits, Protocol, encode_input},
};
use cascade_tests::{Note, assert_mentions, notes, schema};
use serde::{Deserialize, Serialize};

use crate::Link;

pub const FORMATS: [SaveFormat; 2] = [SaveFormat::Binary, SaveFormat::Json];

#[fact(bag, name = "Order", version = 2)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Attack { target: Entity, power: f32 },
    Say(String),
    All(#[value(partial_eq)] Vec<Command>),
}

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Pass;

#[fact(bag)]
#[derive(Serialize, Deserialize)]
struct Cheat(u8);

#[fact]
struct WithoutSerde;

#[output]
#[derive(Serialize, Deserialize)]
struct Owner(Entity);

#[reducer(on = Command)]
fn obey(me: Entity, command: &Command, note: Publish<Note>) {
    note.publish(me, Note(format!("{command:?} on {me}")));
}

#[reducer(on = Cheat)]
fn cheat(me: Entity, cheat: &Cheat, note: Publish<Note>) {
    note.publish(me, Note(format!("cheat {}", cheat.0)));
}

fn game() -> cascade::Builder {
    Simulation::builder(schema!(obey, cheat, Pass, WithoutSerde, Owner))
}

/// A client, its viewer, a unit of the viewer's and a stranger's.
fn army_of(game: cascade::Builder, limits: Limits) -> (Link, [Entity; 3]) {
    let mut sim = game.build().unwrap();
    let protocol = Protocol::builder(sim.schema())
        .input::<Pass>()
        .input_if(|viewer, unit, _: &Command, state| state.get::<Owner>(unit).is_some_and(|owner| owner.0 == viewer));
    let player = sim.spawn(());
    let units = [player, Entity::GLOBAL].map(|owner| sim.spawn(Owner(owner)));
    (Link::new(&protocol.limits(limits).build().unwrap(), sim, player), [player, units[0], units[1]])
}

pub fn army(limits: Limits) -> (Link, [Entity; 3]) {
    army_of(game(), limits)
}

impl Link {
    pub fn receive(&mut self, message: impl AsRef<[u8]>) -> Result<(), InputError> {
        self.server.receive(&mut self.sim, self.client, message.as_ref())
    }

    fn send<F: cascade::Fact + Serialize>(
        &mut self,
        entity: Entity,
        fact: F,
        format: SaveFormat,
    ) -> Result<(), InputError> {
        self.receive(encode_input(entity, &fact, format).unwrap())
    }
}

#[test]
fn the_host_emits_any_fact_by_its_stable_name() {
    let mut sim = game().build().unwrap();
    sim.emit_encoded(br##" {"value": 7, "on": "#global", "fact": "Cheat"}"##).unwrap();
    sim.emit_encoded(&encode_input(Entity::GLOBAL, &Command::Say("hi".into()), SaveFormat::Binary).unwrap()).unwrap();
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["cheat 7", "Say(\"hi\") on #global"]);
    for name in ["Command", "WithoutSerde", "Owner"] {
        let message = format!(r##"{{"fact": "{name}", "on": "#1"}}"##);
        assert_eq!(sim.emit_encoded(message.as_bytes()), Err(InputError::UnknownFact(name.into())));
    }
}

#[test]
fn the_two_forms_are_as_the_manual_says() {
    let unit = Entity::from_bits(1 << 32 | 2).unwrap();
    let json = encode_input(unit, &Command::Attack { target: unit, power: 0.5 }, SaveFormat::Json).unwrap();
    let expected = r##"{"fact":"Order","on":"#2v1","value":{"Attack":{"target":"#2v1","power":0.5}},"version":2}"##;
    assert_eq!(str::from_utf8(&json), Ok(expected));
    assert_eq!(
        encode_input(unit, &Cheat(9), SaveFormat::Binary).unwrap(),
        b"\x83\xa4fact\xa5Cheat\xa2on\x92\x02\x01\xa5value\x09"
    );
}

#[test]
fn a_client_may_send_only_listed_facts_on_the_entities_that_they_allow() {
    for format in FORMATS {
        let (mut link, [player, own, foreign]) = army(Limits::default());
        let not_allowed = |name: &str, entity| Err(InputError::NotAllowed { name: name.into(), entity });
        let order = Command::Attack { target: foreign, power: 0.1 };
        assert_eq!(link.send(player, Pass, format), Ok(()));
        assert_eq!(link.send(own, Pass, format), not_allowed("Pass", own));
        assert_eq!(link.send(own, order.clone(), format), Ok(()));
        assert_eq!(link.send(foreign, order, format), not_allowed("Order", foreign));
        assert_eq!(link.send(player, Cheat(1), format), Err(InputError::NotListed("Cheat".into())));
        assert_eq!(link.send(player, Destroy, format), Err(InputError::NotListed("Destroy".into())));
        link.sim.tick().unwrap();
        assert_eq!(notes(&link.sim), ["Attack { target: #3, power: 0.1 } on #2"]);

        link.server.disconnect(link.client);
        link.server.connect(player);
        assert_eq!(link.send(player, Pass, format), Err(InputError::Disconnected));
    }
}

#[test]
fn each_limit_lets_through_exactly_what_it_says() {
    for format in FORMATS {
        let (mut link, [player, own, _]) = army(Limits { input_depth: 4, inputs_per_update: 3, ..Limits::default() });
        let nested = |inner| Command::All(vec![Command::All(inner)]);
        assert_eq!(link.send(own, nested(vec![]), format), Ok(()));
        assert_eq!(link.send(own, nested(vec![Command::Say(String::new())]), format), Err(InputError::TooDeep(4)));
        assert_eq!(link.send(player, Pass, format), Ok(()));
        assert_eq!(link.send(player, Pass, format), Err(InputError::TooMany(3)));
        let (other, pass) = (link.server.connect(player), encode_input(player, &Pass, format).unwrap());
        assert_eq!(link.server.receive(&mut link.sim, other, &pass), Ok(()));
        link.sync();
        assert_eq!(link.receive(&pass), Ok(()));

        let limited = |input_bytes| army(Limits { input_bytes, ..Limits::default() }).0.receive(&pass);
        assert_eq!([pass.len(), pass.len() - 1].map(limited), [Ok(()), Err(InputError::TooLarge(pass.len() - 1))]);
    }
}

#[test]
fn a_bad_message_is_refused_with_its_cause() {
    let (mut link, _) = army(Limits::default());
    let order = |value: &str| format!(r##"{{"fact": "Order", "version": 2, "on": "#2", "value": {value}}}"##);
    for (message, cause) in [
        ("", "its bytes end too early"),
        ("{", "EOF"),
        ("[1]", "found a list, expected a map"),
        (r#"{"fact": "Pass"}"#, "both `fact` and `on`"),
        (r#"{"fact": "Pass", "on": "me"}"#, "in `on`: \"me\" is not an entity"),
        (r##"{"fact": "Pass", "on": "#1", "on": "#2"}"##, "in `on`: the key is there twice"),
        (r##"{"fact": "Pass", "on": "#1", "as": "#2"}"##, "in `as`: unknown field"),
        (r##"{"fact": "Order", "on": "#2"}"##, "version 1 of `Order`, and the game 2"),
        (&order(r##"{"Attack": {"target": "#3"}}"##), "missing field `power`"),
        (&order(r##"{"Attack": {"target": "#3", "power": 1, "more": 1}}"##), "in `Attack.more`: unknown field"),
        (&order(r#"{"All": [{"Say": 3}]}"#), "in `All[0].Say`: invalid type"),
        (&"[".repeat(2000).chars().chain("]".repeat(2000).chars()).collect::<String>(), "nested more than 16 deep"),
    ] {
        assert_mentions(link.receive(message).unwrap_err(), &[cause]);
    }
    assert_eq!(link.sim.tick().unwrap().accepted, 0);
}

#[test]
fn an_input_passes_the_middleware_and_the_guardrail() {
    let game = game().guardrails(Guardrails { queued_inputs: 1, ..Guardrails::default() });
    let game = game.middleware(|input, next| next.emit(input.entity(), Cheat(4)));
    let (mut link, [player, ..]) = army_of(game, Limits::default());
    link.send(player, Pass, SaveFormat::Json).unwrap();
    assert!(matches!(link.send(player, Pass, SaveFormat::Json), Err(InputError::Refused(Refusal::Guardrail { .. }))));
    link.sim.tick().unwrap();
    assert_eq!(notes(&link.sim), ["cheat 4"]);
}
