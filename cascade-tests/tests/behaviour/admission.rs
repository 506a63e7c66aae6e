//! An input budget admits some inputs to a tick, and lets the rest wait.

use cascade::{Admission, Guardrail, Guardrails, Refusal, Relevance, TickOptions, prelude::*};
use cascade_tests::{Note, blamed, guarded, notes, schema, simulation};

#[fact]
struct Order(&'static str, #[priority] i8);

#[reducer(on = Order)]
fn obey(me: Entity, order: &Order, out: Publish<Note>) {
    assert!(order.0 != "!", "mutiny");
    out.publish(me, Note(order.0.to_owned()));
}

/// Runs a tick, and gives the names of the orders that it admitted.
fn admit(sim: &mut Simulation, inputs: usize, order: Admission) -> String {
    sim.tick_with(&TickOptions::new().input_budget(inputs, order)).unwrap();
    notes(sim).concat()
}

/// Five entities with an order each.
fn crowd() -> (Simulation, [Entity; 5]) {
    let mut sim = simulation!(obey);
    let entities = [
        (Order("a", 0), Relevance::Dormant),
        (Order("b", -1), Relevance::Dormant),
        (Order("c", 9), Relevance::Hidden(0)),
        (Order("d", 5), Relevance::Visible(1)),
        (Order("e", 7), Relevance::Hidden(u16::MAX)),
    ]
    .map(|(order, relevance)| {
        let entity = sim.spawn(());
        sim.set_relevance(entity, relevance);
        sim.emit(entity, order);
        entity
    });
    (sim, entities)
}

#[test]
fn the_oldest_goes_first_and_the_mode_picks_the_others() {
    for (mode, expected) in [
        (Admission::Fifo, ["ab", "cd", "e"]),
        (Admission::PriorityFirst, ["ac", "be", "d"]),
        (Admission::RelevantFirst, ["ae", "bd", "c"]),
        (Admission::VisibleFirst, ["ad", "be", "c"]),
    ] {
        let (mut sim, _) = crowd();
        assert_eq!([(); 3].map(|()| admit(&mut sim, 2, mode)), expected, "{mode:?}");
    }
}

#[test]
fn the_mode_and_the_relevance_can_change_while_inputs_wait() {
    let (mut sim, [.., c, _, e]) = crowd();
    assert_eq!(admit(&mut sim, 1, Admission::RelevantFirst), "a");
    sim.set_relevance(e, Relevance::Dormant);
    assert_eq!(admit(&mut sim, 2, Admission::RelevantFirst), "bd");
    let late = sim.spawn(());
    sim.emit(late, Order("f", 0));
    assert_eq!(admit(&mut sim, 2, Admission::PriorityFirst), "ce");
    assert_eq!((sim.relevance(c), admit(&mut sim, 0, Admission::Fifo)), (Some(Relevance::default()), "f".to_owned()));
}

#[test]
fn the_report_has_the_backlog_and_a_tick_without_a_budget_clears_it() {
    let (mut sim, _) = crowd();
    assert_eq!(sim.tick_with(&TickOptions::new().input_budget(2, Admission::Fifo)).unwrap().backlog, 3);
    sim.emit(Entity::GLOBAL, Order("f", 0));
    assert_eq!((sim.tick().unwrap().backlog, notes(&sim).concat()), (0, "cdef".to_owned()));
}

#[test]
fn an_entitys_inputs_of_one_tick_stay_together_and_apart_from_its_later_ones() {
    let mut sim = simulation!(obey);
    let [first, busy] = [(); 2].map(|()| sim.spawn(()));
    sim.emit_all([(first, Order("a", 0)), (busy, Order("b", 0)), (busy, Order("c", 0)), (busy, Order("d", 0))]);
    assert_eq!(admit(&mut sim, 3, Admission::PriorityFirst), "a");
    sim.emit(busy, Order("e", 9));
    assert_eq!([1, 9].map(|inputs| admit(&mut sim, inputs, Admission::PriorityFirst)), ["bcd", "e"]);
}

#[test]
fn an_entitys_units_are_admitted_in_their_order_whatever_their_rank() {
    let (mut sim, [.., e]) = crowd();
    admit(&mut sim, 1, Admission::Fifo);
    sim.emit(e, Order("f", 9));
    assert_eq!(admit(&mut sim, 100, Admission::PriorityFirst), "bcdef");
}

#[test]
fn destruction_never_waits_and_rejects_what_does() {
    let (mut sim, [.., e]) = crowd();
    admit(&mut sim, 1, Admission::Fifo);
    sim.destroy(e);
    assert_eq!((admit(&mut sim, 1, Admission::Fifo), sim.is_alive(e)), ("b".to_owned(), false));
    sim.spawn(());
    assert_eq!((sim.tick().unwrap().rejected, notes(&sim).concat()), (1, "cd".to_owned()));
}

#[test]
fn a_retry_admits_nothing_new() {
    let (mut sim, [a, ..]) = crowd();
    sim.emit(a, Order("!", 0));
    let error = sim.tick_with(&TickOptions::new().input_budget(3, Admission::Fifo)).unwrap_err();
    assert_eq!(blamed(&error), ["Order(\"!\", 0)"]);
    assert_eq!([(); 2].map(|()| admit(&mut sim, 3, Admission::Fifo)), ["ab", "cde"]);
}

#[test]
fn a_full_backlog_refuses_until_some_of_it_is_admitted() {
    let mut sim = guarded(schema!(obey), Guardrails { queued_inputs: 4, ..Guardrails::default() });
    let offer = |sim: &mut Simulation| {
        let entity = sim.spawn(());
        sim.try_emit(entity, Order("a", 0))
    };
    for room in [4, 1, 1] {
        (0..room).for_each(|_| offer(&mut sim).unwrap());
        assert_eq!(offer(&mut sim), Err(Refusal::Guardrail { guardrail: Guardrail::QueuedInputs, limit: 4 }));
        admit(&mut sim, 1, Admission::Fifo);
    }
}

#[test]
fn under_overload_nothing_starves_is_lost_or_overtakes_on_its_entity() {
    #[fact]
    struct Ticket(u32, #[priority] u8);

    #[event]
    struct Served(u32);

    #[reducer(on = Ticket)]
    fn serve(me: Entity, ticket: &Ticket, out: Publish<Served>) {
        out.publish(me, Served(ticket.0));
    }

    let modes = [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut sim = simulation!(serve);
    let entities = [(); 40].map(|()| sim.spawn(()));
    let (mut waiting, mut tickets) = (Vec::new(), 0..);
    for tick in 0..1_500 {
        for ticket in tickets.by_ref().take(if tick < 200 { rng.usize(..12) } else { 0 }) {
            let entity = rng.choice(entities).unwrap();
            sim.emit(entity, Ticket(ticket, rng.u8(..4)));
            waiting.push((entity, ticket));
        }
        let relevances = [Relevance::Dormant, Relevance::Hidden(rng.u16(..3)), Relevance::Visible(rng.u16(..3))];
        sim.set_relevance(rng.choice(entities).unwrap(), rng.choice(relevances).unwrap());

        let oldest = waiting.first().copied();
        let report = sim.tick_with(&TickOptions::new().input_budget(rng.usize(..6), modes[tick / 30 % 4])).unwrap();
        let served = Vec::from_iter(sim.events::<Served>().map(|(entity, served)| (entity, served.0)));
        assert_eq!(served.first().copied(), oldest);
        for (entity, ticket) in served {
            let first_in_line = waiting.iter().position(|&(other, _)| other == entity).unwrap();
            assert_eq!(waiting.remove(first_in_line).1, ticket);
        }
        assert_eq!(report.backlog, waiting.len());
    }
    assert_eq!(waiting, []);
}
