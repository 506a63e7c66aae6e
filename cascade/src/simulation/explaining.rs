//! What the host asks about the last committed tick.

use super::Simulation;
use crate::{
    Entity, Fact, Output,
    tools::explain::{self, AnyEvent, AnyMutation, AnyValue, Explainer, RuleCost, Unexplained, Why, WhyNot},
    world::Events,
};

impl Simulation {
    /// Turns tracing on or off, from the next tick that begins.
    ///
    /// While tracing is on, the engine times the rules and keeps the last tick's facts, for [`why`](Self::why),
    /// [`why_not`](Self::why_not), [`facts`](Self::facts) and [`rule_costs`](Self::rule_costs). Tracing changes no
    /// result.
    pub fn set_tracing(&mut self, is_on: bool) {
        self.engine.tracing.set(is_on);
    }

    /// Whether tracing is on.
    pub fn is_tracing(&self) -> bool {
        self.engine.tracing.is_on()
    }

    pub(crate) fn explainer(&self) -> Result<Explainer<'_>, Unexplained> {
        let explainer = self
            .engine
            .tracing
            .last()
            .and_then(|trace| Explainer::new(trace, &self.world, &self.published, &self.queue));
        explainer.ok_or(Unexplained::NoTrace)
    }

    /// Explains why the last committed tick changed the entity's `S`. The answer is a tree that leads from the mutation
    /// back through facts and rules to the inputs.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[fact] struct Fall(u32);
    /// # #[fact] struct Damage(u32);
    /// # #[output] struct Health(u32);
    /// # #[reducer(on = Fall)] fn land(fall: &Fall) -> Damage { Damage(fall.0 * 2) }
    /// # #[committer] fn wound(health: &Health, hit: &Damage) -> Health { Health(health.0 - hit.0) }
    /// # #[cascade::schema(land, wound)] struct Game;
    /// let mut sim = Simulation::builder(Game).tracing(true).build()?;
    /// let hero = sim.spawn(Health(20));
    /// sim.tick()?;
    /// sim.emit(hero, Fall(3));
    /// sim.tick()?;
    ///
    /// let why = sim.why::<Health>(hero)?;
    /// let steps: Vec<_> = why.nodes().map(|node| node.what.to_string()).collect();
    /// assert_eq!(steps, ["Health(20) -> Health(14)", "Damage(6)", "Fall(3)"]);
    /// println!("{why}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If that tick was not [traced](Self::set_tracing) or did not change the entity's `S`, or if the schema does not
    /// know `S`.
    pub fn why<S: Output>(&self, entity: Entity) -> Result<Why<'_>, Unexplained> {
        let (explainer, schema) = (self.explainer()?, &self.world.schema);
        let output =
            schema.number_of(S::INFO).ok_or_else(|| Unexplained::UnknownOutput(S::INFO.name.to_string()))? as u32;
        let mut mutations = self.mutations_of(output);
        let mutation = mutations.find(|mutation| mutation.entity == entity).ok_or_else(|| {
            let committer = schema.committers_of(output).next().map(|(rule, _)| schema.site(rule));
            Unexplained::Unchanged { output: S::INFO.name.to_string(), entity, committer }
        })?;
        Ok(explain::why_mutation(explainer, mutation))
    }

    /// Explains whether a rule ran for the entity in the last committed tick, and what stood in its way.
    ///
    /// `rule` is the rule's path, or enough of its end to tell it from the others, such as
    /// `"combat::strike"`. [`rule_of!`](crate::rule_of) gives one that the compiler has checked.
    ///
    /// ```
    /// # use cascade::{Reason, prelude::*, rule_of};
    /// # #[fact] struct Jump;
    /// # #[fact] struct Rise;
    /// # #[fact] struct Stunned;
    /// #[reducer(on = Jump, unless = Stunned)]
    /// fn jump() -> Rise {
    ///     Rise
    /// }
    /// # #[cascade::schema(jump)] struct Game;
    /// # let mut sim = Simulation::builder(Game).tracing(true).build()?;
    /// # let hero = sim.spawn(());
    /// sim.emit(hero, Jump);
    /// sim.emit(hero, Stunned);
    /// sim.tick()?;
    ///
    /// let answer = sim.why_not(rule_of!(jump), hero)?;
    /// assert!(!answer.ran && matches!(answer.reasons[..], [Reason::Unless(_)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If that tick was not [traced](Self::set_tracing), or `rule` matches no rule or several.
    pub fn why_not(&self, rule: &str, entity: Entity) -> Result<WhyNot<'_>, Unexplained> {
        explain::why_not(self.explainer()?, rule, entity)
    }

    /// The facts of type `F` that rules could read in the last committed tick, inputs included, each with its entity.
    /// With this, a test can check what one rule emits, without the rules that would act on it.
    ///
    /// The facts are sorted by step, and within a step by [root](crate#terms), oldest first. Each has the value that
    /// its modifiers returned. Duplicates and vetoed or rejected facts are left out. There are none until a traced tick
    /// has committed.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[fact] struct Fall(u32);
    /// # #[fact] struct Damage(u32);
    /// #[reducer(on = Fall)]
    /// fn land(fall: &Fall) -> Damage {
    ///     Damage(fall.0 * 2)
    /// }
    /// # #[cascade::schema(land)] struct Game;
    ///
    /// let mut sim = Simulation::builder(Game).tracing(true).build()?;
    /// let hero = sim.spawn(());
    /// sim.emit(hero, Fall(3));
    /// sim.tick()?;
    /// assert!(sim.facts::<Damage>().map(|(entity, damage)| (entity, damage.0)).eq([(hero, 6)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If [tracing](Self::set_tracing) is off, or the schema does not know `F`. A test would otherwise find no fact,
    /// whatever the rules did.
    #[track_caller]
    pub fn facts<F: Fact>(&self) -> impl Iterator<Item = (Entity, &F)> {
        assert!(self.is_tracing(), "`facts` needs tracing: call `set_tracing(true)`, then tick");
        let fact = self.number_of(F::INFO) as u32;
        let facts = self.explainer().into_iter().flat_map(move |explainer| explainer.accepted(fact));
        facts.filter_map(|(entity, value)| Some((entity, value.downcast()?)))
    }

    /// The number of calls and the time of each rule that had work in the last committed tick, in the order in which
    /// the rules first ran. The list is empty unless that tick was [traced](Self::set_tracing).
    pub fn rule_costs(&self) -> impl Iterator<Item = RuleCost> {
        self.explainer().into_iter().flat_map(Explainer::costs)
    }

    /// The last committed tick's [`mutations`](Self::mutations) of every output, one output after
    /// another. It needs no tracing.
    pub fn all_mutations(&self) -> impl Iterator<Item = AnyMutation<'_>> {
        self.published.changed.iter().flat_map(|output| self.mutations_of(output))
    }

    fn mutations_of(&self, output: u32) -> impl Iterator<Item = AnyMutation<'_>> {
        let (changes, table) = (&self.published.changes[output as usize], &self.world.stores[output as usize].table);
        let info = self.world.schema.outputs()[output as usize].info;
        let (schema, explainer) = (self.schema(), self.explainer().ok());
        (0..changes.len()).map(move |position| {
            let (entity, previous) = changes.get(position);
            let is_removal = position >= changes.len() - changes.removed.len();
            let next = table.get(entity.slot()).filter(|_| !is_removal);
            let [previous, next] = [previous, next].map(|value| value.map(|value| AnyValue { info, value }));
            AnyMutation { schema, explainer, output, entity, previous, next }
        })
    }

    /// The last committed tick's events of every type, in the order that [`events`](Self::events) describes. It needs
    /// no tracing.
    pub fn all_events(&self) -> impl Iterator<Item = AnyEvent<'_>> {
        let mut events = Vec::from_iter(self.published.announced.iter().flat_map(|event| {
            let info = self.world.schema.events()[event as usize].info;
            let rows = self.published.events[event as usize].rows.iter();
            rows.map(move |(stamp, value)| AnyEvent {
                explainer: self.explainer().ok(),
                stamp,
                value: AnyValue { info, value },
            })
        }));
        events.sort_unstable_by_key(|event| Events::place(event.stamp, &self.published.step_ends));
        events.into_iter()
    }
}

#[cfg(feature = "inspector")]
impl Simulation {
    /// Makes traced ticks keep the outputs that each call takes.
    pub(crate) fn trace_values(&mut self) {
        self.engine.tracing.has_values = true;
    }

    /// How often the state has jumped, and the tick number. Together they tell
    /// whether one tick follows another.
    pub(crate) fn moment(&self) -> (u64, u64) {
        (self.jumps, self.world.tick)
    }

    /// Every output of every entity that a commit has published.
    pub(crate) fn published_state(&self) -> impl Iterator<Item = (Entity, AnyValue<'_>)> {
        let world = &self.world;
        let outputs = world.schema.outputs().iter().map(|output| output.info).zip(&world.stores);
        let values = outputs.filter(|(info, _)| !info.is_hidden()).flat_map(|(info, store)| {
            store.iter(&world.entities).map(move |(entity, value)| (entity, AnyValue { info, value }))
        });
        values.filter(|(entity, _)| !world.newborn.contains(entity.slot()))
    }
}
