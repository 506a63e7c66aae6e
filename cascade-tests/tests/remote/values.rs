//! Values of every shape reach a replica as they were.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use cascade::{
    Output,
    prelude::*,
    remote::{MessageError, OfViewer, Protocol, Replica},
};
use cascade_tests::{assert_mentions, schema};
use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned, ser::Error};

use crate::{Link, game::Team};

/// A client that has been shown `value` on entity 1, and the message.
fn shown<S: Output + Serialize + DeserializeOwned>(schema: cascade::Schema, value: S) -> (Link, Vec<u8>) {
    let protocol = Protocol::builder(&schema).public::<S>().build().unwrap();
    let mut link = Link::new(&protocol, Simulation::new(schema), Entity::GLOBAL);
    link.tick();
    link.sim.spawn(value);
    let message = link.tick();
    (link, message)
}

fn first() -> Entity {
    Entity::from_bits(1).unwrap()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
enum Loose {
    Number(u8),
    Owner { owner: Entity },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Inner {
    level: i64,
}

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Plain {
        text: String,
        float: f32,
        map: BTreeMap<u8, Option<Option<u128>>>,
    },
    Untagged(Vec<Loose>),
    Flat {
        #[serde(flatten)]
        inner: Inner,
    },
    Sparse {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        left: Vec<u8>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        right: Vec<u8>,
    },
    Nested(#[value(partial_eq)] Box<Shape>),
    End,
}

#[test]
fn serde_attributes_that_need_names_get_them() {
    let plain =
        Shape::Plain { text: "é".into(), float: 0.1, map: [(1, Some(None)), (2, Some(Some(u128::MAX)))].into() };
    for (value, name) in [
        (plain, None),
        (Shape::Untagged(vec![Loose::Number(3), Loose::Owner { owner: first() }]), Some("owner")),
        (Shape::Flat { inner: Inner { level: -4 } }, Some("level")),
        (Shape::Sparse { left: vec![], right: vec![1, 0] }, Some("right")),
        (Shape::Sparse { left: vec![1], right: vec![2] }, None),
    ] {
        let (link, message) = shown(schema!(Shape), value.clone());
        assert_eq!(link.replica.get(first()), Some(&value));
        let text = String::from_utf8_lossy(&message);
        assert_eq!(["text", "owner", "level", "right"].into_iter().find(|name| text.contains(name)), name);
    }
}

#[test]
fn a_message_cannot_overflow_the_stack() {
    let deep = (0..100).fold(Shape::End, |inner, _| Shape::Nested(Box::new(inner)));
    assert_eq!(shown(schema!(Shape), deep.clone()).0.replica.get(first()), Some(&deep));

    // The message ends with the variants `Nested` and `End`, and the end of its section.
    let (mut link, mut message) = shown(schema!(Shape), Shape::Nested(Box::new(Shape::End)));
    let end = message.split_off(message.len() - 5);
    assert_eq!(end[..3], [4, 5, 0]);
    message[1] += 1;
    message.extend([vec![4; 1_000_000], end].concat());
    assert_mentions(link.replica.apply(&message).unwrap_err(), &["`Shape` of #1", "nested too deeply"]);
}

#[test]
fn a_type_with_other_fields_is_refused_and_not_misread() {
    #[output(name = "Health")]
    #[derive(Serialize, Deserialize)]
    struct Old {
        now: u8,
        most: u8,
    }

    #[output(name = "Health")]
    #[derive(Serialize, Deserialize)]
    struct New {
        most: u8,
        now: u8,
    }

    let (mut link, _) = shown(schema!(Old), Old { now: 3, most: 9 });
    link.server.restart(link.client);
    let mut replica = Replica::new(&Protocol::builder(schema!(New)).public::<New>().build().unwrap());
    assert_eq!(replica.apply(&link.message()), Err(MessageError::Misread("New".into())));
}

static WRITES: AtomicUsize = AtomicUsize::new(0);

#[output]
#[derive(Serialize, Deserialize)]
struct Counted(#[serde(serialize_with = "count")] u8);

fn count<S: Serializer>(&number: &u8, to: S) -> Result<S::Ok, S::Error> {
    WRITES.fetch_add(1, Ordering::Relaxed);
    if number == 0 { Err(S::Error::custom("it is zero")) } else { to.serialize_u8(number) }
}

#[test]
fn a_value_is_encoded_once_for_all_clients_and_a_failure_is_reported() {
    let writes_for = |clients: usize| {
        let (mut link, _) = shown(schema!(Counted), Counted(1));
        (1..clients).for_each(|_| _ = link.server.connect(Entity::GLOBAL));
        link.sim.overwrite(first(), Counted(2));
        WRITES.store(0, Ordering::Relaxed);
        link.tick();
        (WRITES.load(Ordering::Relaxed), link)
    };
    let (writes, mut link) = writes_for(1);
    assert_eq!(writes_for(9).0, writes);

    link.sim.overwrite(first(), Counted(0));
    link.sim.tick().unwrap();
    assert_mentions(link.server.update(&mut link.sim).err().unwrap(), &["of #1", "it is zero"]);
}

/// Equal whatever its face.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Card(Option<u8>);

impl cascade::Value for Card {
    fn same(&self, _: &Self) -> bool {
        true
    }

    fn hash_value(&self, _: &mut cascade::ValueHasher) {}
}

#[output]
#[derive(Serialize, Deserialize)]
struct Badge(Card);

#[test]
fn a_lax_equality_shows_no_viewer_the_value_of_another() {
    fn badge(team: &Team, own: OfViewer<Team>) -> Badge {
        Badge(Card((team.0 == own.0).then_some(team.0)))
    }
    let mut sim = Simulation::new(schema!(Team));
    let protocol = Protocol::builder(sim.schema()).view(badge).build().unwrap();
    let [ada, bo] = [1, 2].map(|team| sim.spawn(Team(team)));
    let (mut link, mut replica) = (Link::new(&protocol, sim, ada), Replica::new(&protocol));
    link.server.connect(bo);
    for (team, face) in [(2, None), (1, Some(1))] {
        link.sim.overwrite(bo, Team(team));
        link.sim.tick().unwrap();
        replica.apply(link.server.update(&mut link.sim).unwrap().last().unwrap().1).unwrap();
        assert_eq!(replica.get::<Badge>(ada).unwrap().0.0, face);
    }
}
