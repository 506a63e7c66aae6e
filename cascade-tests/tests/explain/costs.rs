//! What each rule cost.

use std::time::Duration;

use cascade::{OnFailure, TickOptions};

use crate::{arena, combat::*};

#[test]
fn each_woken_rule_has_its_calls_and_a_failed_try_counts_for_nothing() {
    let (mut sim, [troll, a, b]) = arena([1, 5, 3]);
    sim.emit_all([(a, Attack(troll)), (b, Attack(troll))]);
    sim.emit_all([u32::MAX, 1].map(|damage| (a, Damage(damage))));
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    assert_eq!(report.failures.len(), 1);
    let calls = Vec::from_iter(sim.rule_costs().map(|cost| (cost.rule.name(), cost.calls)));
    assert_eq!(calls, [("strike", 2), ("dodge", 3), ("die", 2), ("wound", 1)]);
    assert!(sim.rule_costs().map(|cost| cost.time).sum::<Duration>() > Duration::ZERO);

    sim.tick().unwrap();
    assert_eq!(sim.rule_costs().count(), 0);
}

#[test]
fn each_run_of_a_rule_is_a_span() {
    use std::sync::mpsc::{Sender, channel};

    use tracing::{Id, Subscriber, field::Field, span::Attributes};
    use tracing_subscriber::{Layer, layer::Context, prelude::*};

    struct Names(Sender<String>);

    impl<S: Subscriber> Layer<S> for Names {
        fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
            span.record(&mut |_: &Field, name: &dyn std::fmt::Debug| self.0.send(format!("{name:?}")).unwrap());
        }
    }

    // Global, since a span that another test's thread meets first would be disabled for all.
    let (sender, names) = channel();
    let thread = std::thread::current().id();
    let own = tracing_subscriber::filter::dynamic_filter_fn(move |_, _| std::thread::current().id() == thread);
    tracing_subscriber::registry().with(Names(sender).with_filter(own)).init();

    let (mut sim, [troll]) = arena([1]);
    sim.set_tracing(false);
    sim.emit(troll, Damage(1));
    sim.tick().unwrap();
    let expected = ["dodge", "die", "wound"].map(|rule| format!("\"explain::combat::{rule}\""));
    assert_eq!(Vec::from_iter(names.try_iter()), expected);
}
