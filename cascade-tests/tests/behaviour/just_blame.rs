//! An input is handed back only if the tick cannot commit with it, and the search for those has a bound.

use cascade::{Blamed, Cause, OnFailure, TickOptions, prelude::*};
use cascade_tests::{Calls, blamed, schema, simulation};

#[fact(bag)]
struct Pay(i32);

#[output]
#[derive(Debug, PartialEq)]
struct Gold(i32);

#[output]
struct Income(i32);

#[reducer(each_tick)]
fn collect(income: &Income) -> Pay {
    Pay(income.0)
}

#[committer]
fn pay(gold: &Gold, payments: Facts<Pay>, calls: Res<Calls>) -> Gold {
    calls.count();
    Gold(gold.0 + payments.iter().map(|pay| pay.0).sum::<i32>())
}

#[invariant]
fn solvent(gold: &Gold) -> bool {
    gold.0 >= 0
}

fn bank() -> Simulation {
    Simulation::builder(schema!(collect, pay, solvent)).resource(Calls::default()).build().unwrap()
}

/// Plays the payments to one account in one tick. Gives what was blamed, the gold after it, and the number of tries.
fn settle(gold: i32, income: i32, payments: impl IntoIterator<Item = i32>) -> (Vec<String>, i32, usize) {
    let mut sim = bank();
    let account = sim.spawn((Gold(gold), Income(income)));
    sim.emit_all(payments.into_iter().map(|amount| (account, Pay(amount))));
    let blamed = blamed(&sim.tick().unwrap_err());
    sim.tick().unwrap();
    (blamed, sim.get::<Gold>(account).unwrap().0, Calls::of(&sim))
}

#[test]
fn a_bad_call_takes_no_input_with_it() {
    let (blamed, gold, _) = settle(0, -1_000, [3; 100]);
    assert_eq!((blamed, gold), (vec!["collect".to_owned()], 300));
}

#[test]
fn one_bad_input_among_many_takes_only_itself_wherever_it_is() {
    for place in [0, 1, 333, 999, 1_000] {
        let (blamed, gold, tries) = settle(0, 0, (0..=1_000).map(|it| if it == place { -1_000_000 } else { 1 }));
        assert_eq!((blamed, gold), (vec!["Pay(-1000000)".to_owned()], 1_000));
        assert!(tries <= 30, "{tries} tries");
    }
}

#[test]
fn ten_bad_inputs_among_a_thousand_take_only_themselves() {
    let (blamed, gold, _) = settle(0, 0, (0..1_000).map(|it| if it % 100 == 37 { -1_000_000 } else { 1 }));
    assert_eq!((blamed.len(), gold), (10, 990));
}

#[test]
fn inputs_that_depend_on_a_call_or_on_a_later_input_are_kept() {
    let (blamed, gold, _) = settle(0, 2_000, (0..=1_000).map(|it| if it == 700 { -1_000_000 } else { -1 }));
    assert_eq!((blamed.len(), gold), (1, 1_000));
    let (blamed, gold, _) = settle(0, 0, [-50, -1_000, 60]);
    assert_eq!((blamed, gold), (vec!["Pay(-1000)".to_owned()], 10));
}

#[test]
fn where_not_all_inputs_fit_the_oldest_are_kept() {
    assert_eq!(settle(10, 0, [-8, -7, -2, -1]).0, ["Pay(-7)", "Pay(-1)"]);
    let (blamed, gold, tries) = settle(600, 0, [-1; 1_000]);
    assert_eq!((blamed.len(), gold), (400, 0));
    assert!(tries <= 260, "{tries} tries");
}

#[test]
fn in_random_ticks_each_blamed_input_fails_with_those_that_are_kept() {
    let mut dice = fastrand::Rng::with_seed(13);
    for _ in 0..300 {
        let payments = Vec::from_iter((0..dice.i32(1..14)).map(|_| dice.i32(-20..12)));
        let (mut sim, gold) = (bank(), dice.i32(0..20));
        let account = sim.spawn(Gold(gold));
        sim.emit_all(payments.iter().map(|&amount| (account, Pay(amount))));
        let failures = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap().failures;
        let refused =
            failures.iter().flat_map(|error| error.blamed()).map(|it| it.fact().unwrap().get::<Pay>().unwrap().0);
        let (refused, left) = (Vec::from_iter(refused), sim.get::<Gold>(account).unwrap().0);
        assert_eq!(left + refused.iter().sum::<i32>(), gold + payments.iter().sum::<i32>());
        assert!(refused.iter().all(|amount| left + amount < 0), "{gold} and {payments:?} refused {refused:?}");
    }
}

#[test]
fn many_accounts_are_searched_side_by_side() {
    let mut sim = bank();
    let accounts = [(); 200].map(|()| sim.spawn(Gold(0)));
    for (number, account) in accounts.into_iter().enumerate() {
        sim.emit_all((0..64).map(|it| (account, Pay(if it == number % 64 { -1_000 } else { 1 }))));
    }
    let errors = sim.tick().unwrap_err().split();
    assert_eq!(Vec::from_iter(errors.iter().map(|error| error.entity())), accounts.map(Some));
    assert!(errors.iter().all(|error| blamed(error) == ["Pay(-1000)"]));
    sim.tick().unwrap();
    assert!(accounts.iter().all(|&account| sim.get(account) == Some(&Gold(63))));
}

#[test]
fn a_spawn_that_an_input_mends_is_kept_and_one_that_none_mends_costs_no_input() {
    let mut sim = bank();
    let [mended, broken] = [(); 2].map(|()| sim.spawn(Gold(-5)));
    sim.emit_all([(mended, Pay(-100)), (mended, Pay(9)), (broken, Pay(1))]);
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.blamed(), &[Blamed::Input(_), Blamed::Spawn { entity, .. }] if entity == broken), "{error}");
    assert_eq!((sim.tick().unwrap().rejected, sim.get(mended)), (1, Some(&Gold(4))));
}

#[test]
fn one_bad_member_of_a_batch_takes_only_itself() {
    #[reduce_batch_when(Pay)]
    fn audit(all: Batch<Facts<Pay>>) {
        assert!(all.into_iter().all(|payments| payments.iter().all(|pay| pay.0 > 0)), "forged");
    }

    let mut sim = simulation!(audit);
    for number in 0..1_000 {
        let account = sim.spawn(());
        sim.emit(account, Pay(if number == 500 { 0 } else { 1 }));
    }
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Pay(0)"]);
    assert_eq!(sim.tick().unwrap().accepted, 999);
}

#[test]
fn an_error_names_the_first_fault_and_none_that_follows_from_it() {
    #[fact(set)]
    struct Lock;

    #[fact]
    struct Open;

    #[fact(set)]
    struct Push;

    #[output]
    struct Locked;

    #[committer]
    fn lock(_: &Lock) -> Locked {
        Locked
    }

    #[reducer(on = Open)]
    fn open(me: Entity, then: Then<Push>) {
        then.emit(me, Push);
    }

    // It fails because of the `Lock`, which is not on its chain.
    #[reducer(on = Push)]
    fn push(locked: Option<&Locked>) -> Pay {
        assert!(locked.is_none(), "locked");
        Pay(1)
    }

    #[invariant]
    fn is_paid_for(_: &Locked, gold: &Gold) -> bool {
        gold.0 > 0
    }

    let mut sim =
        Simulation::builder(schema!(lock, open, push, pay, is_paid_for)).resource(Calls::default()).build().unwrap();
    let door = sim.spawn(Gold(0));
    sim.tick().unwrap();
    sim.emit(door, Open);
    sim.emit(door, Lock);
    let error = sim.tick().unwrap_err();
    assert!(blamed(&error) == ["Lock"] && matches!(error.cause(), Cause::Panic(_)), "{error}");
}

#[test]
fn an_answer_to_a_stack_of_the_same_tick_is_kept_if_it_works_in_the_end() {
    #[fact]
    struct Offer;

    #[fact]
    struct Sign;

    #[fact]
    struct Yes;

    #[fact]
    struct Burn;

    #[fact]
    struct Deliver;

    #[output]
    struct Burnt;

    #[reducer(on = Offer)]
    fn offer(me: Entity, yes: Wait<Yes>, deliver: Then<Deliver>) {
        yes.on(me);
        deliver.emit(me, Deliver);
    }

    #[reducer(on = Sign)]
    fn sign(me: Entity, yes: Then<Yes>) {
        yes.emit(me, Yes);
    }

    #[committer]
    fn burn(_: &Burn) -> Burnt {
        Burnt
    }

    #[reducer(on = Deliver)]
    fn deliver(burnt: Option<&Burnt>) {
        assert!(burnt.is_none(), "burnt");
    }

    #[invariant]
    fn is_whole(_: &Burnt) -> bool {
        false
    }

    let mut sim = simulation!(offer, sign, burn, deliver, is_whole);
    let shop = sim.spawn(());
    sim.emit(shop, Offer);
    sim.emit(shop, Sign);
    sim.emit(shop, Burn);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Burn"]);
}

#[test]
fn faults_in_hundreds_of_different_steps_take_one_error() {
    #[fact]
    struct Fuse(u32, bool);

    #[reducer(on = Fuse)]
    fn burn(me: Entity, &Fuse(left, is_bad): &Fuse, then: Then<Fuse>) {
        match left {
            0 if is_bad => std::panic::resume_unwind(Box::new("boom")),
            0 => {}
            _ => then.emit(me, Fuse(left - 1, is_bad)),
        }
    }

    let mut sim = simulation!(burn);
    sim.emit_all((0..600).map(|length| (Entity::GLOBAL, Fuse(length, length % 2 == 0))));
    let blamed = blamed(&sim.tick().unwrap_err());
    assert!(blamed.len() == 300 && blamed.iter().all(|fuse| fuse.contains("true")), "{blamed:?}");
    sim.tick().unwrap();
}

#[fact]
struct Go(u32);

#[output]
struct Cell(#[index(unique)] u32);

#[committer]
fn go(go: &Go) -> Cell {
    Cell(go.0)
}

fn cells(sim: &Simulation) -> Vec<u32> {
    sim.state().query::<&Cell>().iter().map(|cell| cell.0).collect()
}

#[test]
fn of_all_that_claim_one_key_the_oldest_gets_it() {
    let mut sim = simulation!(go);
    let walkers = Vec::from_iter((1..=1_000).map(|cell| sim.spawn(Cell(cell))));
    sim.emit_all(walkers.iter().rev().map(|&walker| (walker, Go(0))));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Clash { .. }) && error.blamed().len() == 999, "{error}");
    sim.tick().unwrap();
    assert_eq!(cells(&sim), Vec::from_iter((1..1_000).chain([0])));
}

#[test]
fn a_queue_that_walks_into_a_wall_stops_and_another_walks_on() {
    let mut sim = simulation!(go);
    sim.spawn(Cell(1_000));
    for cell in (0..1_000).chain(2_000..3_000) {
        let walker = sim.spawn(Cell(cell));
        sim.emit(walker, Go(cell + 1));
    }
    assert_eq!(sim.tick().unwrap_err().blamed().len(), 1_000);
    sim.tick().unwrap();
    assert_eq!(cells(&sim), Vec::from_iter([1_000].into_iter().chain(0..1_000).chain(2_001..=3_000)));
}

#[output]
struct Behind(Entity);

#[output]
struct Standing;

/// In a row of entities, each fault shows only once the one before it is out.
#[invariant]
fn supported(_: &Standing, behind: &Behind, standing: StateOf<Standing>) -> bool {
    standing.get(behind.0).is_some()
}

#[test]
fn past_the_bound_spawns_are_undone_in_bulk_and_those_with_other_outputs_stay() {
    let mut sim = simulation!(supported);
    let (mut last, mut bystanders) = (Entity::GLOBAL, Vec::new());
    for _ in 0..400 {
        last = sim.spawn((Behind(last), Standing));
        bystanders.push(sim.spawn(Standing));
    }
    let error = sim.tick().unwrap_err();
    assert_eq!(error.blamed().len(), 400);
    assert!(error.split().len() < 260, "the search went on for each spawn");
    sim.tick().unwrap();
    assert!(sim.state().query::<(Entity, &Standing)>().iter().map(|(entity, _)| entity).eq(bystanders));
}

#[test]
fn past_the_bound_blame_is_in_bulk_and_spares_other_types() {
    #[fact]
    struct Stand;

    #[fact]
    struct Wave;

    #[committer]
    fn stand(_: &Stand) -> Standing {
        Standing
    }

    let mut sim = simulation!(stand, supported, Wave);
    let mut last = Entity::GLOBAL;
    for _ in 0..300 {
        last = sim.spawn(Behind(last));
        sim.emit(last, Stand);
        sim.emit(last, Wave);
    }
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Stand"; 300]);
    assert_eq!(sim.tick().unwrap().accepted, 300);
}

#[test]
fn a_call_is_not_blamed_for_a_spawn_that_is_at_fault() {
    #[fact(bag)]
    struct Toll(i32);
    #[output]
    struct Purse(i32);

    #[reducer(each_tick)]
    fn levy(_: &Purse) -> Toll {
        Toll(1)
    }

    #[committer(on = Toll)]
    fn take(purse: &mut Purse, toll: &Toll) {
        purse.0 -= toll.0;
    }

    #[invariant]
    fn has_coins(purse: &Purse) -> bool {
        purse.0 >= 0
    }

    for bad_inputs in 0..4 {
        let mut sim = simulation!(levy, take, has_coins);
        let [rich, poor] = [5, 0].map(|coins| sim.spawn(Purse(coins)));
        let debtor = sim.spawn(Purse(-1));
        sim.emit_all((0..bad_inputs).map(|_| (rich, Toll(9))));
        let error = sim.tick().unwrap_err();
        let calls = error.blamed().iter().filter_map(|blamed| match *blamed {
            cascade::Blamed::Call { entity, .. } => Some(entity),
            _ => None,
        });
        assert_eq!((Vec::from_iter(calls), sim.is_alive(debtor)), (vec![poor], false), "{error}");
    }
}
