//! Inputs that wait for a budget, beside roots that never wait, and in ticks that fail.

use cascade::Entity;

use super::{Saw, digest, saw};
use crate::{
    host::{Extra, Game},
    model::Refused,
};

data! {
    #[fact] struct Order(#[priority] i8, u8);
    #[fact(bag)] struct Plea(#[priority] u8);
    #[fact] struct Chat(Entity);
    #[fact(bag)] struct Task(u8);
    #[output] struct Done(u8);
    #[output] struct Shield(u8);
}

rules! {
    #[cascade::feature]
    mod office {
        #[reducer(on = Order)]
        fn obey(me: Entity, order: &Order, log: Publish<Saw>) -> Task {
            log.publish(me, saw([order]));
            Task(order.1)
        }

        #[reducer(on = Plea)]
        fn hear(me: Entity, plea: &Plea, log: Publish<Saw>) {
            log.publish(me, saw([plea]));
        }

        #[reducer(on = Destroy)]
        fn mourn(me: Entity, destroy: &Destroy, log: Publish<Saw>) {
            log.publish(me, saw([destroy]));
        }

        #[reducer(on = Chat)]
        fn chat(chat: &Chat, task: Emit<Task>) {
            task.emit(chat.0, Task(7));
        }

        #[reducer(each_tick, every = 3)]
        fn tidy(done: &Done) -> Task {
            Task(done.0 % 3)
        }

        #[veto(Destroy)]
        fn protect(shield: &Shield) -> bool {
            shield.0 == 0
        }

        #[committer]
        fn work(tasks: Facts<Task>) -> Result<Done, Refused> {
            if tasks.len() == 3 { Err(Refused) } else { Ok(Done(digest(tasks.iter().map(|task| task.0)))) }
        }
    }
}

#[test]
fn input_budgets_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Done(dice.below(3)), Shield(dice.below(3))],
        inputs: |dice| {
            let order = Order(dice.below(5) as i8 - 2, dice.below(2));
            values![order, Plea(dice.below(3)), Chat(dice.entity()), Task(dice.below(3))]
        },
        extras: &[Extra::InputBudgets, Extra::Timers],
        must_reach: &[
            "Fifo unlike the other orders",
            "PriorityFirst unlike the other orders",
            "RelevantFirst unlike the other orders",
            "VisibleFirst unlike the other orders",
            "a unit over the budget",
            "several units of an entity under a budget",
            "inputs wait for the dead",
            "blamed input",
            "inputs of the spared",
        ],
    }
    .check();
}
