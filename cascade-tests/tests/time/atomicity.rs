//! A failed tick leaves no trace in ids, indexes or timers.

use cascade::{Cause, prelude::*};
use cascade_tests::{blamed, simulation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Flaw {
    Error,
    Panic,
    Unsound,
}

#[fact]
struct Buy {
    serial: u8,
    flaw: Option<Flaw>,
}

#[fact]
struct Debit;

#[fact]
struct Expire;

#[fact]
struct Booked(Option<Flaw>);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Gold(u32);

#[output]
struct Item {
    #[index(unique)]
    serial: u8,
}

#[output]
struct Voucher(Timer<Expire>);

#[output]
struct Receipt(Option<Flaw>);

#[cascade::feature]
mod shop {
    use super::*;

    /// Redeems the voucher, and gives an item that expires.
    #[reducer(on = Buy)]
    fn sell(buy: &Buy, voucher: &Voucher, items: Spawn<Item>, later: Later<Expire>) -> (Debit, Booked) {
        later.cancel(voucher.0);
        later.after(2, items.spawn(Item { serial: buy.serial }), Expire);
        (Debit, Booked(buy.flaw))
    }

    #[reducer(on = Expire)]
    fn expire() -> Destroy {
        Destroy
    }

    #[committer]
    fn debit(gold: &Gold, _: &Debit) -> Gold {
        Gold(gold.0 - 3)
    }

    #[committer]
    fn write_receipt(booked: &Booked) -> Result<Receipt, &'static str> {
        assert_ne!(booked.0, Some(Flaw::Panic));
        if booked.0 == Some(Flaw::Error) { Err("out of paper") } else { Ok(Receipt(booked.0)) }
    }

    #[invariant]
    fn receipt_is_sound(receipt: &Receipt) -> bool {
        receipt.0.is_none()
    }
}

fn shop_with_two_buyers() -> (Simulation, [Entity; 2]) {
    let mut sim = simulation!(shop);
    let buyers = [(); 2].map(|()| {
        let paper = sim.spawn(());
        let voucher = Voucher(sim.after(4, paper, Expire));
        sim.spawn((Gold(10), voucher))
    });
    sim.tick().unwrap();
    sim.state_hash().unwrap();
    (sim, buyers)
}

#[test]
fn a_failed_purchase_leaves_all_as_it_was_and_the_retry_equals_a_run_without_it() {
    for flaw in [Flaw::Error, Flaw::Panic, Flaw::Unsound] {
        let ((mut sim, [unlucky, lucky]), (mut flawless, _)) = (shop_with_two_buyers(), shop_with_two_buyers());
        sim.emit(unlucky, Buy { serial: 1, flaw: Some(flaw) });
        sim.emit(lucky, Buy { serial: 2, flaw: None });
        flawless.emit(lucky, Buy { serial: 2, flaw: None });

        let error = sim.tick().unwrap_err();
        assert!(matches!(
            (flaw, error.cause()),
            (Flaw::Error, Cause::Committer(_)) | (Flaw::Panic, Cause::Panic(_)) | (Flaw::Unsound, Cause::Invariant(_))
        ));
        assert_eq!(blamed(&error), [format!("Buy {{ serial: 1, flaw: Some({flaw:?}) }}")]);
        for buyer in [unlucky, lucky] {
            assert_eq!(sim.get(buyer), Some(&Gold(10)));
            assert_eq!(sim.due(sim.get::<Voucher>(buyer).unwrap().0), Some(3));
        }
        assert_eq!((sim.state().entity_count(), sim.timer_count(), sim.tick_number()), (4, 2, 1));
        assert_eq!([1, 2].map(|serial| sim.state().index(Item::BY_SERIAL).get(&serial)), [None, None]);

        for _ in 0..4 {
            let [retried, expected] = [&mut sim, &mut flawless].map(|sim| {
                let mutations = sim.tick().unwrap().mutations;
                (mutations, sim.state().index(Item::BY_SERIAL).get(&2), sim.spawn(()), sim.state_hash().unwrap())
            });
            assert_eq!(retried, expected);
        }
        assert_eq!([unlucky, lucky].map(|buyer| sim.get(buyer)), [Some(&Gold(10)), Some(&Gold(7))]);
    }
}
