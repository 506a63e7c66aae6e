//! A run of 1,000 ticks, of a game with 1,500 rules.

use cascade::{Inspector, OnFailure, TickOptions, prelude::*};

/// Every feature emits and reads it.
#[fact]
pub struct Alarm;

/// Ten rules.
macro_rules! feature {
    ($name:ident) => {
        #[cascade::feature]
        pub mod $name {
            use cascade::prelude::*;

            use crate::large::Alarm;

            #[fact]
            pub struct Order(pub u32);
            #[fact(set)]
            pub struct Cost(u32);
            #[fact(set)]
            pub struct Yield(u32);
            #[fact]
            pub struct Done(u32);
            #[output]
            pub struct Stock(u32);
            #[output]
            pub struct Spent(u32);
            #[event]
            pub struct Delivered;

            #[veto(Order)]
            fn refuse(order: &Order) -> bool {
                order.0 == 1
            }
            #[reducer(on = Order)]
            fn price(order: &Order) -> Cost {
                Cost(order.0 * 2)
            }
            #[reducer(on = Order)]
            fn estimate(order: &Order) -> Yield {
                Yield(order.0 + 1)
            }
            #[reducer(on = Cost)]
            fn audit(cost: &Cost) -> Option<Alarm> {
                (cost.0 > 1_000).then_some(Alarm)
            }
            #[reduce_when(Cost, Yield, unless = Alarm)]
            fn work(made: Facts<Yield>) -> Done {
                Done(made.iter().map(|made| made.0).sum())
            }
            #[reducer(on = Done)]
            fn deliver(me: Entity, out: Publish<Delivered>) {
                out.publish(me, Delivered);
            }
            #[reducer(on = Alarm)]
            fn halt() {}
            #[committer]
            fn store(stock: Option<&Stock>, done: &Done) -> Stock {
                Stock(stock.map_or(0, |stock| stock.0) + done.0)
            }
            #[committer]
            fn spend(costs: Facts<Cost>) -> Spent {
                Spent(costs.iter().map(|cost| cost.0).sum())
            }
            #[invariant]
            fn costly(spent: &Spent) -> bool {
                spent.0 > 0
            }
        }
    };
}

macro_rules! regions {
    ($($region:ident)*) => {
        $(regions!(
            @ $region: farm mill mine forge dock inn bank school temple market stable quarry vineyard kiln loom
        );)*

        #[cascade::schema($($region),*)]
        struct Realm;

        const ORDERS: [[Order; 15]; 10] = [$($region::ORDERS),*];
    };
    (@ $region:ident: $($name:ident)*) => {
        mod $region {
            $(feature!($name);)*

            cascade::register!($($name),*);

            pub const ORDERS: [super::Order; 15] = [$(|sim, entity, size| sim.emit(entity, $name::Order(size))),*];
        }
    };
}

type Order = fn(&mut Simulation, Entity, u32);

regions!(north south east west coast hills marsh desert forest isles);

pub fn run() -> Inspector {
    let (mut sim, mut rng) = (Simulation::new(Realm), fastrand::Rng::with_seed(1));
    let mut inspector = Inspector::new("Realm", &mut sim);
    let (towns, orders) = ([(); 300].map(|()| sim.spawn(())), ORDERS.as_flattened());
    for tick in 0..1_000 {
        for _ in 0..10 + tick % 70 / 2 + rng.u32(..10) {
            orders[rng.usize(..orders.len())](&mut sim, towns[rng.usize(1..towns.len())], rng.u32(1..50));
        }
        if tick % 300 == 250 {
            // It costs nothing, which the invariant forbids.
            orders[0](&mut sim, towns[0], 0);
        }
        let result = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate));
        inspector.record(&sim, &result, &format!("day {}", tick + 1));
    }
    inspector
}
