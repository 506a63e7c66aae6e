//! Stacks that wait, the answers and deaths that resume them, and their failures.

use cascade::Entity;

use super::{Saw, panic_if, saw};
use crate::{
    host::{Extra, Game},
    model::Refused,
};

data! {
    #[fact(bag)] struct Offer(Entity, u8);
    #[fact(set)] struct Accept(u8);
    #[fact(bag)] struct Sign(u8);
    #[fact(bag)] struct Pay(u8);
    #[fact(set)] struct Move(u8);
    #[fact] struct Quit(Entity);
    #[output] struct Gold(u8);
    #[output] struct Stall { #[index(unique)] number: u8 }
    #[output] struct Agent(Entity);
}

rules! {
    #[cascade::feature]
    mod trade {
        #[reducer(on = Offer)]
        fn offer(me: Entity, offer: &Offer, pay: Then<Pay>, accept: Wait<Accept>, sign: Wait<Sign>, to: Then<Move>) {
            if offer.1 > 0 {
                pay.emit(me, Pay(1));
            }
            accept.on(offer.0);
            if offer.1 != 2 {
                pay.emit(offer.0, Pay(offer.1));
            }
            if offer.1 > 1 {
                sign.on(me);
                to.emit(me, Move(offer.1));
            }
        }

        #[modifier(Accept)]
        fn haggle(accept: &Accept, gold: &Gold) -> Option<Accept> {
            (!gold.0.is_multiple_of(5)).then_some(Accept(accept.0 / 2 * 2))
        }

        #[veto(Sign)]
        fn is_uncalled_for(me: Entity, sign: &Sign, state: State) -> bool {
            sign.0 == 0 || !state.is_waiting(me)
        }

        #[reducer(on = Accept, priority = -1)]
        fn countersign(me: Entity, accept: &Accept, agent: &Agent, sign: Then<Sign>, pay: Then<Pay>, again: Then<Accept>) {
            sign.emit(agent.0, Sign(accept.0));
            pay.emit(me, Pay(0));
            if accept.0 == 2 {
                again.emit(agent.0, Accept(0));
            }
        }

        #[reducer(on = Quit)]
        fn quit(me: Entity, quit: &Quit, pay: Then<Pay>, destroy: Emit<Destroy>, accept: Emit<Accept>) {
            destroy.emit(quit.0, Destroy);
            accept.emit(quit.0, Accept(1));
            pay.emit(me, Pay(2));
        }
    }

    #[cascade::feature]
    mod bank {
        #[committer(on = Pay)]
        fn pay(gold: &mut Gold, me: Entity, pay: &Pay, state: State, log: Publish<Saw>) -> Result<(), Refused> {
            log.publish(me, saw([(gold.0, pay.0, state.is_waiting(me))]));
            if pay.0 > 0 && (gold.0 + pay.0).is_multiple_of(8) {
                return Err(Refused);
            }
            gold.0 = (gold.0 + pay.0) % 40;
            Ok(())
        }

        #[committer(on = Sign)]
        fn witness(agent: &mut Agent, sign: &Sign, pay: Then<Pay>, accept: Wait<Accept>) {
            if sign.0 == 3 {
                accept.on(agent.0);
                pay.emit(agent.0, Pay(3));
            }
        }

        #[committer]
        fn relocate(to: &Move, gold: &Gold) -> Stall {
            Stall { number: gold.0 / 2 + to.0 }
        }

        #[reducer(on_change = Stall)]
        fn open(me: Entity, stall: &Stall, pay: Then<Pay>) {
            panic_if(stall.number == 13 && me != Entity::GLOBAL);
            pay.emit(me, Pay(stall.number % 3));
        }

        #[invariant]
        fn is_not_rich(me: Entity, gold: &Gold) -> bool {
            gold.0 != 39 || me == Entity::GLOBAL
        }
    }
}

#[test]
fn waiting_stacks_and_their_blame_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Gold(dice.below(40)), Stall { number: dice.below(30) }, Agent(dice.entity())],
        inputs: |dice| {
            let (number, other) = (dice.below(4), dice.entity());
            if dice.one_in(60) {
                return values![Quit(other)];
            }
            values![Offer(other, number), Accept(number), Accept(number), Sign(number), Sign(1)]
        },
        extras: &[Extra::Timers, Extra::InputBudgets],
        must_reach: &[
            "an answer resumed",
            "a death resumed",
            "stopped and resumed in one tick",
            "waited on the dead",
            "blamed stack",
            "blamed timer or reaction",
            "Panic blamed spawn",
            "Committer after the first step",
            "Clash after the first step",
            "Invariant after the first step",
            "suspended late",
            "rolled back late",
        ],
    }
    .check();
}
