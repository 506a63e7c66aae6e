//! Many runaways of one kind in one tick.

use cascade::{Schema, prelude::*};

use super::{case, isolate};
use crate::process::Case;

const SIZE: u32 = 100;

/// A case in which each entity gets `$input`, in a game of these rules.
macro_rules! runaway {
    ($label:literal, $input:expr, $($list:tt)*) => {
        case!($label, SIZE, |size| {
            #[cascade::schema(Seed, Tally, Page, Log, $($list)*)]
            struct Game;
            run_away(Game.into(), size, |sim, entity| sim.emit(entity, $input))
        })
    };
}

pub const CASES: &[Case] = &[
    runaway!("runaway chains", Grow(1), count_up),
    runaway!("runaway forks", Grow(1), fork),
    case!("runaways from each_tick", SIZE, |size| run_away(Sprouting.into(), size, |_, _| {})),
    runaway!("runaway passes", Grow(1), next_pass, again = [Grow]),
    runaway!("runaway steps: Then", Grow(1), go_on),
    runaway!("runaway steps: committer", Grow(1), tally_again),
    runaway!("runaway steps: on_change", Grow(1), tally, watch_tally),
    case!("one endless chain of steps", 10, |_| run_away(Stepping.into(), 1, |sim, it| sim.emit(it, Grow(1)))),
    runaway!("runaway spawns", Grow(1), breed),
    case!("runaways beside a conflict", SIZE, beside_a_conflict),
    runaway!("endless calls", Grow(1), flood),
    runaway!("endless calls with strings", Grow(1), babble),
    runaway!("chains of 4 KB facts", Large(1, [0; _]), count_up_large),
    runaway!("forks of 4 KB facts", Large(1, [0; _]), fork_large),
    runaway!("forks of 64-byte facts", Medium([1; _]), fork_medium),
    runaway!("a growing Vec", Path(vec![0]), lengthen),
    runaway!("a doubling Vec", Path(vec![0]), double),
    runaway!("a growing Vec, through Then", Path(vec![0]), lengthen_later),
    runaway!("on_change of a 4 KB output", Grow(1), turn_page, watch_page),
    runaway!("on_change of a growing Vec", Grow(1), log, watch_log),
];

#[cascade::schema(sprout, count_up, Tally, Page, Log)]
struct Sprouting;

#[cascade::schema(tally_again, Seed, Page, Log)]
struct Stepping;

fn run_away(schema: Schema, size: u32, start: fn(&mut Simulation, Entity)) -> f64 {
    let mut sim = Simulation::new(schema);
    for _ in 0..size {
        let entity = sim.spawn((Seed, Tally(0), Page([0; _]), Log(Vec::new())));
        start(&mut sim, entity);
    }
    isolate(&mut sim, size)
}

/// The runaways are blamed in bulk, and that must take no good input along.
fn beside_a_conflict(size: u32) -> f64 {
    #[cascade::schema(breed, choose)]
    struct Game;

    let mut sim = Simulation::new(Game);
    for _ in 0..size {
        let entity = sim.spawn(());
        sim.emit(entity, Grow(1));
        sim.emit(entity, Choice(0));
    }
    (0..3).for_each(|choice| sim.emit(Entity::GLOBAL, Choice(choice)));
    isolate(&mut sim, size + 2)
}

#[fact]
struct Choice(u64);

#[committer]
fn choose(choice: &Choice) -> Tally {
    Tally(choice.0)
}

#[fact(set)]
struct Grow(u64);

#[fact(set)]
struct Medium([u64; 8]);

#[fact(set)]
struct Large(u64, [u64; 512]);

#[fact(set)]
struct Path(Vec<u64>);

#[fact(bag)]
struct Word(String);

#[output]
struct Seed;

#[output]
struct Tally(u64);

#[output]
struct Page([u64; 512]);

#[output]
struct Log(Vec<u64>);

#[reducer(on = Grow)]
fn count_up(grow: &Grow) -> Grow {
    Grow(grow.0 + 1)
}

#[reducer(on = Grow)]
fn fork(grow: &Grow) -> [Grow; 2] {
    [0, 1].map(|half| Grow(2 * grow.0 + half))
}

#[reducer(each_tick)]
fn sprout(_: &Seed) -> Grow {
    Grow(1)
}

#[reduce_when(Grow, each_pass)]
fn next_pass(grow: &Grow) -> Grow {
    count_up(grow)
}

#[reducer(on = Grow)]
fn go_on(me: Entity, then: Then<Grow>) {
    then.emit(me, Grow(1));
}

#[committer(on = Grow)]
fn tally_again(tally: &mut Tally) -> Grow {
    tally.0 += 1;
    Grow(1)
}

#[committer(on = Grow)]
fn tally(tally: &mut Tally) {
    tally.0 += 1;
}

#[reducer(on_change = Tally)]
fn watch_tally(tally: &Tally) -> Option<Grow> {
    (tally.0 > 0).then_some(Grow(1))
}

#[reducer(on = Grow)]
fn breed(births: Spawn<(Tally,)>, out: Emit<Grow>) {
    out.emit(births.spawn((Tally(0),)), Grow(0));
}

#[reducer(on = Grow)]
fn flood(me: Entity, out: Emit<Grow>) {
    (2..u64::MAX).for_each(|number| out.emit(me, Grow(number)));
}

#[reducer(on = Grow)]
fn babble(me: Entity, out: Emit<Word>) {
    (0..u64::MAX).for_each(|_| out.emit(me, Word("word".repeat(250))));
}

#[reducer(on = Large)]
fn count_up_large(large: &Large) -> Large {
    Large(large.0 + 1, large.1)
}

#[reducer(on = Large)]
fn fork_large(large: &Large) -> [Large; 2] {
    [0, 1].map(|half| Large(2 * large.0 + half, large.1))
}

#[reducer(on = Medium)]
fn fork_medium(medium: &Medium) -> [Medium; 2] {
    [0, 1].map(|half| Medium([2 * medium.0[0] + half; _]))
}

#[reducer(on = Path)]
fn lengthen(path: &Path) -> Path {
    let mut longer = path.0.clone();
    longer.push(0);
    Path(longer)
}

#[reducer(on = Path)]
fn double(path: &Path) -> Path {
    Path(path.0.repeat(2))
}

#[reducer(on = Path)]
fn lengthen_later(me: Entity, path: &Path, then: Then<Path>) {
    then.emit(me, lengthen(path));
}

#[committer(on = Grow)]
fn turn_page(page: &mut Page) {
    page.0[0] += 1;
}

#[reducer(on_change = Page)]
fn watch_page(page: &Page) -> Option<Grow> {
    (page.0[0] > 0).then_some(Grow(1))
}

#[committer(on = Grow)]
fn log(log: &mut Log) {
    log.0.push(0);
}

#[reducer(on_change = Log)]
fn watch_log(log: &Log) -> Option<Grow> {
    (!log.0.is_empty()).then_some(Grow(1))
}
