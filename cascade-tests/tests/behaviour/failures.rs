//! A tick is all or nothing, and its error says what went wrong.

use std::error::Error;

use cascade::{Cause, Site, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, changes, notes, simulation};

#[fact]
struct Buy(&'static str);

#[fact(bag)]
struct Pay(u32);

#[fact]
struct Sign(&'static str);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Gold(u32);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Item(#[index(unique)] &'static str);

#[output]
struct Receipt(&'static str);

#[cascade::feature]
mod shop {
    use super::*;

    #[reducer(on = Buy)]
    fn buy(me: Entity, buy: &Buy, items: Spawn<Item>, out: Publish<Note>) -> (Pay, Sign) {
        out.publish(me, Note(format!("{} is {}", buy.0, items.spawn(Item(buy.0)))));
        (Pay(3), Sign(buy.0))
    }

    #[committer]
    fn debit(gold: &Gold, payments: Facts<Pay>) -> Gold {
        Gold(gold.0 - payments.iter().map(|pay| pay.0).sum::<u32>())
    }

    #[committer]
    fn write_receipt(sign: &Sign) -> Result<Receipt, &'static str> {
        assert!(sign.0 != "bomb", "it went off");
        if sign.0 == "relic" { Err("not for sale") } else { Ok(Receipt(sign.0)) }
    }
}

/// A shop after its first tick, and two customers.
fn open_shop() -> (Simulation, [Entity; 2]) {
    let mut sim = simulation!(shop);
    let customers = [10, 20].map(|gold| sim.spawn(Gold(gold)));
    sim.tick().unwrap();
    (sim, customers)
}

/// All that a host can see of the shop.
fn view(sim: &Simulation) -> String {
    let state = sim.state();
    let outputs: Vec<_> = state.query::<(Entity, Option<&Gold>, Option<&Item>)>().iter().collect();
    let index = ["sword", "relic", "bomb"].map(|name| state.index(Item::BY_VALUE).get(name));
    format!("{:?}", (sim.tick_number(), outputs, index, changes::<Gold>(sim), changes::<Item>(sim), notes(sim)))
}

#[test]
fn a_late_failure_changes_nothing_and_the_retry_equals_a_run_without_it() {
    for faulty in ["relic", "bomb"] {
        let ((mut sim, [thief, knight]), (mut twin, _)) = (open_shop(), open_shop());
        let before = view(&sim);
        sim.emit_all([(thief, Buy(faulty)), (knight, Buy("sword"))]);
        sim.tick().unwrap_err();
        assert_eq!(view(&sim), before);

        twin.emit(knight, Buy("sword"));
        assert_eq!(format!("{:?}", sim.tick().unwrap()), format!("{:?}", twin.tick().unwrap()));
        assert_eq!(view(&sim), view(&twin));
        assert_eq!((sim.spawn(()), sim.get(knight)), (twin.spawn(()), Some(&Gold(17))));
    }
}

#[test]
fn a_committers_error_names_the_rule_the_entity_and_the_chain() {
    let (mut sim, [thief, _]) = open_shop();
    sim.emit(thief, Buy("relic"));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Committer(_)), "{error}");
    assert_eq!(error.source().unwrap().to_string(), "not for sale");
    assert_eq!((error.tick(), error.rule().map(Site::name), error.entity()), (1, Some("write_receipt"), Some(thief)));

    let chain = error.chain().iter().map(|link| (link.rule.map(Site::name), link.fact.as_ref().unwrap().name()));
    assert_eq!(Vec::from_iter(chain), [(None, "Buy".to_owned()), (Some("buy"), "Sign".to_owned())]);
    assert_mentions(&error, &["tick 1", "shop::write_receipt", "failures.rs:", "not for sale", "Buy(\"relic\") on #1"]);
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn a_conflict_carries_both_facts() {
    let (mut sim, [knight, _]) = open_shop();
    sim.emit_all([(knight, Sign("a")), (knight, Sign("b"))]);
    let error = sim.tick().unwrap_err();
    let Cause::Conflict { older, newer } = error.cause() else { panic!("{error}") };
    assert_eq!([older, newer].map(|fact| fact.get::<Sign>().unwrap().0), ["a", "b"]);
    assert_eq!((error.rule().map(Site::name), error.entity()), (Some("write_receipt"), Some(knight)));
    assert_mentions(error, &["Sign(\"a\")", "Sign(\"b\")", "take `Facts<Sign>`"]);
}

#[test]
fn equal_copies_and_a_call_that_is_skipped_are_no_conflict() {
    #[reduce_when(Pay)]
    fn tell(me: Entity, pay: &Pay, _: &Gold, out: Publish<Note>) {
        out.publish(me, Note(pay.0.to_string()));
    }

    let mut sim = simulation!(tell);
    let (rich, poor) = (sim.spawn(Gold(9)), sim.spawn(()));
    sim.emit_all([(rich, Pay(1)), (rich, Pay(1)), (poor, Pay(2)), (poor, Pay(3))]);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["1"]);
}

#[test]
fn a_panic_in_any_kind_of_rule_is_an_error() {
    fn check(pay: &Pay) {
        assert!(pay.0 != 13, "{} is unlucky", pay.0);
    }

    #[reducer(on = Pay)]
    fn reduce(pay: &Pay) {
        check(pay);
    }

    #[reduce_when(Pay)]
    fn join(pay: &Pay) {
        check(pay);
    }

    #[veto(Pay)]
    fn forbid(pay: &Pay) -> bool {
        check(pay);
        false
    }

    #[committer]
    fn commit(pay: &Pay) -> Gold {
        check(pay);
        Gold(pay.0)
    }

    for mut sim in [simulation!(reduce), simulation!(join), simulation!(forbid), simulation!(commit)] {
        let payers = [1, 13, 2].map(|amount| (sim.spawn(()), Pay(amount)));
        let unlucky = payers[1].0;
        sim.emit_all(payers);
        let error = sim.tick().unwrap_err();
        assert!(matches!(error.cause(), Cause::Panic(message) if message == "13 is unlucky"), "{error}");
        assert_eq!((error.rule(), error.entity()), (sim.schema().rules().next(), Some(unlucky)));
        assert_eq!(blamed(&error), ["Pay(13)"]);
        assert_eq!(sim.tick().unwrap().calls, 2);
    }
}

#[test]
fn a_panic_in_a_batch_has_no_entity_and_blames_the_batch() {
    #[reduce_batch_when(Pay)]
    fn audit(_: Batch<(Entity,)>) {
        std::panic::panic_any(7);
    }

    let mut sim = simulation!(audit, Sign);
    let (a, b) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(a, Pay(1)), (b, Pay(2))]);
    sim.emit(a, Sign("innocent"));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Panic(_)), "{error}");
    assert_eq!((error.entity(), blamed(&error)), (None, vec!["Pay(1)".to_owned(), "Pay(2)".to_owned()]));
    assert_eq!(sim.tick().unwrap().accepted, 1);
}

#[test]
fn an_input_that_is_handed_back_can_be_mended() {
    let (mut sim, [thief, _]) = open_shop();
    sim.emit(thief, Buy("relic"));
    let Some(cascade::Blamed::Input(input)) = sim.tick().unwrap_err().into_blamed().pop() else { panic!("an input") };
    assert_eq!(input.entity(), thief);
    let Err(input) = input.take::<Pay>() else { panic!("it is a `Buy`") };
    assert_eq!(input.take::<Buy>().unwrap().0, "relic");
}

#[test]
fn inputs_after_a_failure_wait_for_the_tick_after_the_retry() {
    let (mut sim, [thief, knight]) = open_shop();
    sim.emit_all([(thief, Buy("relic")), (knight, Buy("sword"))]);
    sim.tick().unwrap_err();
    sim.emit(knight, Pay(5));
    let retry = sim.tick().unwrap();
    assert_eq!((retry.tick, retry.backlog, sim.get(knight)), (1, 1, Some(&Gold(17))));
    let next = sim.tick().unwrap();
    assert_eq!((next.tick, next.backlog, sim.get(knight)), (2, 0, Some(&Gold(12))));
}

#[test]
fn an_error_stays_short_though_its_facts_are_huge_and_many() {
    #[fact]
    struct Shout(String);

    #[reduce_when(Shout)]
    fn listen(_: &Shout) {}

    let mut sim = simulation!(listen);
    sim.emit_all((0..500).map(|n| (Entity::GLOBAL, Shout(format!("{n}{}", "é".repeat(5_000))))));
    let error = sim.tick().unwrap_err();
    assert_eq!(error.blamed().len(), 499);
    assert!(error.to_string().len() < 5_000, "{error}");
}
