//! A small game with derived outputs, a long value, and a rule that passes entities over.

use cascade::{Inspector, prelude::*};

use crate::Outcome;

#[cascade::feature]
mod stats {
    use cascade::prelude::*;

    pub struct Difficulty(pub i32);

    #[fact]
    pub struct Enchant(pub i32);
    #[fact(set)]
    pub struct Explore(pub usize);
    #[output]
    pub struct Base(pub i32);
    #[output]
    pub struct Wears(pub Vec<Entity>);
    #[output]
    pub struct Bonus(pub i32);
    #[output]
    pub struct Power(i32);
    #[output]
    pub struct Tier(i32);
    #[output]
    pub struct Explored(pub Vec<u8>);

    #[committer]
    fn enchant(bonus: &Bonus, enchant: &Enchant) -> Bonus {
        Bonus(bonus.0 + enchant.0)
    }

    #[committer(on = Explore)]
    fn explore(explored: &mut Explored, cell: &Explore) {
        explored.0[cell.0] = 7;
    }

    #[derived]
    fn power(base: &Base, wears: &Wears, bonuses: StateOf<Bonus>) -> Power {
        Power(base.0 + wears.0.iter().filter_map(|&item| bonuses.get(item)).map(|bonus| bonus.0).sum::<i32>())
    }

    #[derived]
    fn tier(power: &Power, difficulty: Res<Difficulty>) -> Tier {
        Tier(power.0 / difficulty.0)
    }

    #[reducer(each_tick, every = 50)]
    fn rest(_: &Base) {}
}

#[cascade::schema(stats)]
struct Gear;

pub fn run() -> Outcome<Inspector> {
    use stats::{Base, Bonus, Difficulty, Enchant, Explore, Explored, Wears};

    let mut sim = Simulation::builder(Gear).resource(Difficulty(5)).build()?;
    let mut inspector = Inspector::new("Gear", &mut sim);
    let [ring, boots] = [2, 1].map(|bonus| sim.spawn(Bonus(bonus)));
    let knight = sim.spawn((Base(10), Wears(vec![ring, boots]), Explored(vec![0; 3_000])));
    [(ring, "ring"), (boots, "boots"), (knight, "knight")].into_iter().for_each(|(it, name)| inspector.name(it, name));
    let mut tick = |sim: &mut Simulation, caption| {
        let result = sim.tick();
        inspector.record(sim, &result, caption);
    };

    tick(&mut sim, "start");
    sim.emit(ring, Enchant(3));
    tick(&mut sim, "enchant the ring");
    sim.emit(knight, Explore(2_500));
    tick(&mut sim, "explore");
    tick(&mut sim, "rest");
    tick(&mut sim, "wait");
    Ok(inspector)
}
