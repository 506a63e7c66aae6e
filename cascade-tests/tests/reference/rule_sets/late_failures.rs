//! Faults after the first step, which undo the earlier steps and blame the roots behind them.

use cascade::Entity;

use super::{Saw, panic_if, saw};
use crate::{
    host::{Extra, Game},
    model::Refused,
};

data! {
    #[fact(set)] struct Order(u8);
    #[fact] struct Ship(u8);
    #[fact(set)] struct Pay(u8);
    #[fact] struct Move(u8);
    #[fact] struct Praise(u8);
    #[fact] struct Freeze();
    #[output] struct Stock(u8);
    #[output] struct Gold(u8);
    #[output] struct Partner(Entity);
    #[output] struct Stall { #[index(unique)] number: u8 }
    #[output] struct Clerk(u8);
    #[output(policy = latest)] struct Rating(u8);
}

rules! {
    #[cascade::feature]
    mod shop {
        #[reducer(each_tick, every = 3)]
        fn restock(clerk: &Clerk) -> Order {
            Order(clerk.0)
        }

        #[reducer(on = Mutation<Stall>)]
        fn open() -> Order {
            Order(1)
        }

        #[committer(on = Order)]
        fn take(stock: &mut Stock, order: &Order, partner: Option<&Partner>, ship: Emit<Ship>) -> Option<Ship> {
            stock.0 = (stock.0 + order.0) % 6;
            if let Some(partner) = partner {
                ship.emit(partner.0, Ship(order.0));
            }
            (order.0 > 1).then_some(Ship(stock.0))
        }

        #[reducer(on = Ship)]
        fn deliver(me: Entity, ship: &Ship, stock: &Stock, log: Publish<Saw>) -> (Pay, Option<Praise>) {
            panic_if((ship.0, stock.0) == (3, 5));
            log.publish(me, saw([stock]));
            (Pay(ship.0), (ship.0 == 2).then_some(Praise(stock.0)))
        }

        #[committer(on = Pay, unless = Freeze)]
        fn bank(gold: &mut Gold, pay: &Pay, tick: Tick) -> Result<Result<Move, Option<Destroy>>, Refused> {
            panic_if(pay.0 == 4 && tick.0.is_multiple_of(4));
            if (pay.0, gold.0) == (1, 3) {
                return Err(Refused);
            }
            gold.0 = (gold.0 + pay.0) % 8;
            Ok(if gold.0 < 3 { Ok(Move(gold.0 + pay.0)) } else { Err((gold.0 + pay.0 == 10).then_some(Destroy)) })
        }

        #[committer]
        fn relocate(to: &Move) -> Stall {
            Stall { number: to.0 }
        }

        #[committer]
        fn rate(praise: &Praise) -> Rating {
            Rating(praise.0)
        }
    }

    #[cascade::feature]
    mod laws {
        #[invariant]
        fn is_not_rich(me: Entity, gold: &Gold, previous: Previous<Gold>) -> bool {
            gold.0 < 7 || (me == Entity::GLOBAL && previous.get().is_none())
        }

        #[invariant]
        fn rises_slowly(rating: &Rating, previous: Previous<Rating>) -> bool {
            previous.get().is_none_or(|previous| rating.0 <= previous.0 + 1)
        }
    }

    fn stalls(state: State) -> String {
        saw((0..8).map(|number| state.index(Stall::BY_NUMBER).get(&number))).0
    }
}

#[test]
fn late_faults_and_their_blame_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| {
            let (stall, partner) = (Stall { number: dice.below(30) }, Partner(dice.entity()));
            values![Stock(dice.below(6)), Gold(dice.below(8)), partner, stall, Clerk(dice.below(4)), Rating(0)]
        },
        inputs: |dice| {
            let number = dice.below(4);
            values![Order(number), Order(number), Pay(number), Praise(number), Freeze()]
        },
        extras: &[Extra::SmallStorms],
        must_reach: &[
            "Committer after the first step",
            "Panic after the first step",
            "Conflict after the first step",
            "Clash after the first step",
            "Invariant after the first step",
            "blamed input",
            "blamed timer or reaction",
            "blamed call",
            "blamed spawn",
        ],
    }
    .check();
}
