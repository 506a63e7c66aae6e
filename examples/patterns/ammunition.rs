//! Intent, then grant or refusal: a hundred pawns ask one store for ammunition.
//!
//! If each request were judged alone, each would find the store full, since reducers read the state
//! from before the step. So a pawn only states what it wants, and one batch answers them all.

use cascade::prelude::*;

use supply::{Ammo, Refused, Request, Stock};

#[cascade::feature]
mod supply {
    use cascade::prelude::*;

    /// The rounds in the store, which is `Entity::GLOBAL`.
    #[output(affected_by = Issued)]
    pub struct Stock(pub u32);

    /// The rounds that a pawn has.
    #[output(affected_by = Granted)]
    pub struct Ammo(pub u32);

    /// The intent: all of these rounds, or none.
    #[fact(bag)]
    pub struct Request {
        pub rounds: u32,
        pub is_under_fire: bool,
    }

    #[fact(bag)]
    struct Granted(u32);

    #[fact]
    struct Issued(u32);

    #[event]
    pub struct Refused;

    /// Taking `&Ammo` leaves out whoever has nowhere to put the rounds.
    #[reduce_batch_when(Request)]
    fn answer(
        pawns: Batch<(Entity, Facts<Request>, &Ammo)>,
        stocks: StateOf<Stock>,
        granted: Emit<Granted>,
        issued: Emit<Issued>,
        refused: Publish<Refused>,
    ) {
        let mut queue = Vec::new();
        for (pawn, requests, _) in pawns {
            queue.extend(requests.ordered().map(|(order, request)| (order, pawn, request)));
        }
        // Those under fire first, and then first come, first served.
        queue.sort_by_key(|&(order, _, request)| (!request.is_under_fire, order));

        let stock = stocks.get(Entity::GLOBAL).map_or(0, |stock| stock.0);
        let mut left = stock;
        for (_, pawn, request) in queue {
            if request.rounds <= left {
                left -= request.rounds;
                granted.emit(pawn, Granted(request.rounds));
            } else {
                refused.publish(pawn, Refused);
            }
        }
        issued.emit(Entity::GLOBAL, Issued(stock - left));
    }

    #[committer]
    fn load(ammo: &Ammo, grants: Facts<Granted>) -> Ammo {
        Ammo(ammo.0 + grants.iter().map(|grant| grant.0).sum::<u32>())
    }

    #[committer]
    fn deplete(stock: &Stock, issued: &Issued) -> Stock {
        Stock(stock.0 - issued.0)
    }
}

#[cascade::schema(supply)]
struct Game;

/// A hundred pawns ask for 30 rounds each from a store of 1,000. The last ten are under fire.
fn rush() -> Result<(Simulation, Vec<Entity>), TickError> {
    let mut sim = Simulation::builder(Game).global(Stock(1_000)).build().expect("the rules take no resource");
    let pawns: Vec<Entity> = (0..100).map(|_| sim.spawn(Ammo(0))).collect();
    for (place, &pawn) in pawns.iter().enumerate() {
        sim.emit(pawn, Request { rounds: 30, is_under_fire: place >= 90 });
    }
    sim.tick()?;
    Ok((sim, pawns))
}

fn main() -> Result<(), TickError> {
    let (sim, pawns) = rush()?;
    let refused = sim.events::<Refused>().count();
    let left = sim.get::<Stock>(Entity::GLOBAL).map_or(0, |stock| stock.0);
    println!("{} pawns served, {refused} refused, {left} rounds left", pawns.len() - refused);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_urgent_and_then_the_early_are_served_until_the_store_runs_short() {
        let (sim, pawns) = rush().unwrap();
        let ammo: Vec<u32> = pawns.iter().map(|&pawn| sim.get::<Ammo>(pawn).unwrap().0).collect();
        assert_eq!(ammo, [&[30; 23][..], &[0; 67], &[30; 10]].concat());
        assert_eq!(sim.get::<Stock>(Entity::GLOBAL).unwrap().0, 10);
        assert!(sim.events::<Refused>().map(|(pawn, _)| pawn).eq(pawns[23..90].iter().copied()));
    }

    #[test]
    fn each_of_a_pawns_requests_gets_its_own_answer() {
        let (mut sim, pawns) = rush().unwrap();
        sim.emit_all([11, 5, 5, 5].map(|rounds| (pawns[50], Request { rounds, is_under_fire: false })));
        sim.tick().unwrap();
        assert_eq!(sim.get::<Ammo>(pawns[50]).unwrap().0, 10);
        assert_eq!(sim.get::<Stock>(Entity::GLOBAL).unwrap().0, 0);
        assert_eq!(sim.events::<Refused>().count(), 2);
    }
}
