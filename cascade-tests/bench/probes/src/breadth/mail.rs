//! Large facts that carry heap memory, sent between entities, with subscriptions to the results.

use cascade::{EventSubscription, Subscription, prelude::*};
use fastrand::Rng;

use super::Game;

#[fact]
struct Post {
    to: Entity,
    text: String,
    seal: [u64; 16],
}

#[fact(set)]
struct Letter {
    from: Entity,
    text: String,
    seal: [u64; 16],
}

#[output]
struct Inbox {
    letters: usize,
    newest: String,
}

#[event]
struct Sent;

#[reducer(on = Post)]
fn deliver(from: Entity, post: &Post, letters: Emit<Letter>, receipts: Publish<Sent>) {
    letters.emit(post.to, Letter { from, text: post.text.clone(), seal: post.seal });
    receipts.publish(from, Sent);
}

#[committer]
fn file(inbox: &Inbox, letters: Facts<Letter>) -> Inbox {
    let newest = letters.latest().map(|letter| letter.text.clone()).unwrap_or_default();
    Inbox { letters: inbox.letters + letters.len(), newest }
}

#[cascade::schema(deliver, file)]
struct Rules;

pub struct Mail {
    sim: Simulation,
    inboxes: (Subscription<Inbox>, Vec<Mutation<Inbox>>),
    receipts: (EventSubscription<Sent>, Vec<(Entity, Sent)>),
}

impl Game for Mail {
    const NAME: &str = "mail";

    fn new() -> Self {
        let mut sim = Simulation::new(Rules);
        Self { inboxes: (sim.subscribe(), Vec::new()), receipts: (sim.subscribe_events(), Vec::new()), sim }
    }

    fn sim(&mut self) -> &mut Simulation {
        &mut self.sim
    }

    fn spawn(&mut self, _: &mut Rng) -> Entity {
        self.sim.spawn(Inbox { letters: 0, newest: String::new() })
    }

    fn play(&mut self, entities: &[Entity], rng: &mut Rng) -> u64 {
        const TEXT: &str = "The caravan leaves at dawn, so bring the maps and both of the mules.";
        for &entity in entities {
            let (to, text) = (entities[rng.usize(..entities.len())], TEXT[rng.usize(..40)..].to_owned());
            self.sim.emit(entity, Post { to, text, seal: [rng.u64(..); _] });
        }
        let report = self.sim.tick().unwrap();

        let Self { inboxes: (inboxes, changes), receipts: (receipts, sent), .. } = self;
        inboxes.read_into(changes);
        receipts.read_into(sent);
        let letters = |inbox: Option<&Inbox>| inbox.map_or(0, |inbox| inbox.letters);
        let filed: usize = changes.iter().map(|change| letters(change.next()) - letters(change.previous())).sum();
        assert_eq!((filed, sent.len()), (entities.len(), entities.len()));
        report.accepted
    }
}
