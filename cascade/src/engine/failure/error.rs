//! The error of a failed tick.

use std::{error::Error, fmt};

use hashbrown::HashMap;

use crate::{
    Entity, Guardrail, Prefab, Schema, Site, WaitingStack,
    base::{Payload, SHOWN, Stamp, abridge, panics, write_list},
    engine::{Retry, Trace},
    schema::AnyFact,
    world::{Pending, World},
};

/// The most entities of a loop that a message lists.
const LOOP_LISTED: usize = 12;

/// Why a tick did not commit. The state and the tick number are as before, and nothing is published.
///
/// The next call of `tick` runs the tick again without what this error [blames](Self::blamed). If the tick had several
/// faults, the error describes the first, but lists what is blamed for all of them. [`split`](Self::split) gives one
/// error for each fault.
///
/// `{:?}` prints the same text as `{}`, so `unwrap` and `?` in `main` show the explanation.
pub struct TickError(pub(super) Box<Details>);

pub(super) struct Details {
    pub tick: u64,
    pub cause: Cause,
    pub rule: Option<&'static Site>,
    pub entity: Option<Entity>,
    pub chain: Chain,
    pub blamed: Vec<Blamed>,
    pub retries: Vec<Retry>,
    /// The tick's other faults. Each comes with the positions in `blamed` and `retries` at which its own entries begin.
    pub others: Vec<(Details, usize, usize)>,
}

impl Details {
    pub fn new(tick: u64, cause: Cause) -> Self {
        let (rule, entity, chain, blamed, retries, others) = Default::default();
        Self { tick, cause, rule, entity, chain, blamed, retries, others }
    }

    fn place_and_cause(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.rule.iter().try_for_each(|rule| write!(f, " in {rule}"))?;
            self.entity.iter().try_for_each(|entity| write!(f, " on {entity}"))?;
            write!(f, ": {}", self.cause)
        })
    }

    fn in_brief(&self) -> impl fmt::Display {
        fmt::from_fn(|f| f.write_str(&abridge(format!("one{}", self.place_and_cause()), 3 * SHOWN / 2)))
    }

    pub fn into_error(self) -> TickError {
        TickError(Box::new(self))
    }
}

#[derive(Default)]
pub(crate) struct Chain {
    pub links: Vec<ChainLink>,
    /// How many links are left out of the middle.
    pub omitted: usize,
    pub looping: Vec<&'static Site>,
}

impl Chain {
    /// How many links of a long chain are kept at each end.
    const KEPT: usize = 6;

    /// The chain that leads from the root of `last` to `last`.
    pub fn to(last: Stamp, trace: &Trace, schema: &Schema) -> Self {
        let mut stamps = Vec::from_iter(trace.chain(last));
        stamps.reverse();
        let maker = |stamp: Stamp| trace.call_of(schema, stamp).map(|call| trace.calls[call].rule);
        let (mut uses, mut looping) = (HashMap::<u32, u32>::new(), Vec::new());
        for rule in stamps.iter().skip(1).filter_map(|&stamp| maker(stamp)) {
            let uses = uses.entry(rule).or_default();
            *uses += 1;
            if *uses == 2 {
                looping.push(schema.site(rule));
            }
        }
        let omitted = stamps.len().saturating_sub(2 * Self::KEPT);
        if omitted > 0 {
            stamps.drain(Self::KEPT..Self::KEPT + omitted);
        }
        let links = stamps.into_iter().map(|stamp| ChainLink {
            rule: maker(stamp).map(|rule| schema.site(rule)),
            fact: trace
                .find(schema, stamp)
                .map(|place| AnyFact::cloned(schema.facts()[place.0 as usize].info, stamp.entity, trace.value(place))),
            entity: stamp.entity,
        });
        Self { links: links.collect(), omitted, looping }
    }
}

/// What went wrong in a tick.
#[derive(Debug)]
#[non_exhaustive]
pub enum Cause {
    /// A rule takes `&F` or `Option<&F>`, and the entity has two different facts of type `F`.
    Conflict {
        /// The older of the two.
        older: AnyFact,
        /// The newer.
        newer: AnyFact,
    },
    /// Under `policy = priority`, two different facts share first place.
    Tie {
        /// The older of the two.
        older: AnyFact,
        /// The newer.
        newer: AnyFact,
    },
    /// Two entities would have the same key in a unique index.
    Clash {
        /// The output, the field and the key, such as `Position.cell = (1, 2)`.
        key: String,
        /// The two entities. If one had the key already, it comes first.
        entities: [Entity; 2],
    },
    /// The tick went past one of its [`Guardrails`](crate::Guardrails).
    Guardrail {
        /// The guardrail that was passed.
        guardrail: Guardrail,
        /// Its limit.
        limit: u32,
    },
    /// A committer returned this error.
    Committer(Box<dyn Error + Send + Sync>),
    /// An invariant does not hold, for this reason.
    Invariant(Box<dyn Error + Send + Sync>),
    /// The entity would have an output without another output that the first `requires`.
    Incomplete {
        /// The name of the output that the entity would have.
        output: String,
        /// The name of the required output that the entity would lack.
        required: String,
    },
    /// A derived output depends on itself. Each of these entities' values reads the next entity's, and the last reads
    /// the first.
    Loop {
        /// The name of the derived output.
        output: String,
        /// The entities in the loop. There is at least one.
        entities: Vec<Entity>,
    },
    /// A rule, or a field's `Clone`, `Hash` or `Eq`, panicked with this message.
    Panic(String),
    /// The budget ran out under [`OnIncomplete::Error`](crate::OnIncomplete::Error). Nothing is blamed.
    OutOfBudget,
}

impl Cause {
    pub(crate) fn of_panic(payload: Payload) -> Self {
        Self::Panic(panics::message_of(&payload).to_owned())
    }
}

/// One link in the [chain](TickError::chain) of rules and facts that led to a failure.
#[derive(Debug)]
#[non_exhaustive]
pub struct ChainLink {
    /// The rule that ran. It is `None` for an input, a timer, a reaction, a change that woke an `on_change` rule, and a
    /// fact of a resumed stack.
    pub rule: Option<&'static Site>,
    /// The fact that was emitted. It is `None` for an `each_tick` call that starts the chain, an event and a spawn.
    pub fact: Option<AnyFact>,
    /// The entity of the fact, or the subject of the call.
    pub entity: Entity,
}

/// Something that the engine has taken out of a failed tick, so that the rest can commit.
#[derive(Debug)]
#[non_exhaustive]
pub enum Blamed {
    /// An input, handed back.
    Input(AnyFact),
    /// A copy of a timer or a reaction, which will [come again](TickError::retries).
    Timer(AnyFact),
    /// An `each_tick` or `also_when_missing` call, which is skipped for this tick.
    Call {
        /// The rule.
        rule: &'static Site,
        /// Its subject.
        entity: Entity,
    },
    /// An entity that the host has spawned since the last commit. It is dead now.
    Spawn {
        /// Its handle.
        entity: Entity,
        /// Its outputs, handed back.
        outputs: Prefab,
    },
    /// A waiting stack that failed after a blamed answer had resumed it. It waits no more.
    Stack(WaitingStack),
    /// An [overwrite](crate::Simulation::overwrite) of one output.
    Overwrite {
        /// The entity that it was for.
        entity: Entity,
        /// The output, handed back.
        output: Prefab,
    },
}

impl Blamed {
    /// The fact, if this is an input, a timer or a reaction.
    pub fn fact(&self) -> Option<&AnyFact> {
        match self {
            Self::Input(fact) | Self::Timer(fact) => Some(fact),
            Self::Call { .. } | Self::Spawn { .. } | Self::Stack(_) | Self::Overwrite { .. } => None,
        }
    }
}

impl TickError {
    pub(crate) fn out_of_budget(tick: u64) -> Self {
        Details::new(tick, Cause::OutOfBudget).into_error()
    }

    /// The error for a due timer that could not fire, and has been postponed.
    pub(in crate::engine) fn of_postponed(world: &World, timer: Pending, payload: Payload) -> Self {
        let (_, value) = world.timers.get_with_fact(timer.key).expect("the timer is pending");
        let fact = AnyFact::cloned(world.schema.facts()[timer.key.0 as usize].info, timer.entity, value);
        let (entity, blamed, retries) = (Some(timer.entity), vec![Blamed::Timer(fact)], vec![Retry(timer)]);
        Details { entity, blamed, retries, ..Details::new(world.tick, Cause::of_panic(payload)) }.into_error()
    }

    /// Merges `errors` into the first of them, which then stands for the others too.
    pub(in crate::engine) fn merge(errors: impl IntoIterator<Item = Self>) -> Option<Self> {
        errors.into_iter().reduce(|mut all, Self(mut other)| {
            let Details { blamed, retries, others, .. } = &mut *all.0;
            let starts = (blamed.len(), retries.len());
            blamed.append(&mut other.blamed);
            retries.append(&mut other.retries);
            others.push((*other, starts.0, starts.1));
            all
        })
    }

    /// Splits this into one error for each fault of the tick, each with its own chain and its own list of what is
    /// blamed.
    pub fn split(mut self) -> Vec<Self> {
        let mut errors = Vec::new();
        while let Some((mut other, blamed, retries)) = self.0.others.pop() {
            (other.blamed, other.retries) = (self.0.blamed.split_off(blamed), self.0.retries.split_off(retries));
            errors.push(other.into_error());
        }
        errors.push(self);
        errors.reverse();
        errors
    }

    /// The number of the tick that failed.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The rule in which the fault happened, if it happened in one.
    pub fn rule(&self) -> Option<&'static Site> {
        self.0.rule
    }

    /// The entity on which the fault happened, if there is one. A batch rule's call has none.
    pub fn entity(&self) -> Option<Entity> {
        self.0.entity
    }

    /// The rules and facts that led from a blamed [root](crate#terms) to the fault. A long chain is cut down to its
    /// first six and last six links.
    pub fn chain(&self) -> &[ChainLink] {
        &self.0.chain.links
    }

    /// The rules that occur more than once in the whole chain. After a runaway, these are the rules that loop.
    pub fn looping_rules(&self) -> &[&'static Site] {
        &self.0.chain.looping
    }

    /// What the next call of `tick` will leave out. The list goes fault by fault. For each it has the overwrites,
    /// inputs, timers and calls, each kind oldest first.
    pub fn blamed(&self) -> &[Blamed] {
        &self.0.blamed
    }

    /// When each [`Blamed::Timer`] will be tried again, in the order of [`blamed`](Self::blamed).
    pub fn retries(&self) -> &[Retry] {
        &self.0.retries
    }

    /// Takes what was blamed, for instance to correct an input and emit it again.
    pub fn into_blamed(self) -> Vec<Blamed> {
        self.0.blamed
    }
}

impl Error for TickError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        if let Cause::Committer(error) | Cause::Invariant(error) = self.cause() { Some(&**error) } else { None }
    }
}

impl fmt::Debug for TickError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for TickError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { chain, blamed, others, .. } = &*self.0;
        write!(f, "tick {} failed{}", self.0.tick, self.0.place_and_cause())?;
        write_list(f, "loop", &chain.looping)?;
        for (position, link) in chain.links.iter().enumerate() {
            if chain.omitted > 0 && position == chain.links.len() / 2 {
                write!(f, "\n    ... {} more", chain.omitted)?;
            }
            write!(f, "{}{link}", if position == 0 { "\n  chain:\n    " } else { "\n    " })?;
        }
        let others = Vec::from_iter(others.iter().map(|(other, ..)| other.in_brief()));
        write_list(f, "other faults", &others)?;
        write_list(f, "blamed", blamed)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflict { older, newer } => {
                let name = older.name();
                write!(f, "the rule takes one `{name}`, but there are {older} and {newer}; ")?;
                write!(f, "take `Facts<{name}>` to see them all")
            }
            Self::Tie { older, newer } => {
                write!(
                    f,
                    "{older} and {newer} tie for first place; give them different priorities, or choose another policy"
                )
            }
            Self::Clash { key, entities: [first, second] } => {
                write!(
                    f,
                    "`{key}` is unique, but both {first} and {second} would have it; settle who gets it in a reducer"
                )
            }
            Self::Guardrail { guardrail, limit } => {
                write!(f, "the guardrail `{guardrail}` allows {limit}; if this is no runaway, raise it in `Guardrails`")
            }
            Self::Committer(error) => write!(f, "the committer refused: {error}"),
            Self::Invariant(error) => write!(f, "the invariant does not hold: {error}"),
            Self::Incomplete { output, required } => {
                write!(
                    f,
                    "`{output}` requires `{required}`, which the entity would lack; give or remove both in one tick"
                )
            }
            Self::Loop { output, entities } => {
                write!(f, "`{output}` is derived from itself, in a loop of")?;
                entities.iter().take(LOOP_LISTED).try_for_each(|entity| write!(f, " {entity}"))?;
                match entities.len().saturating_sub(LOOP_LISTED) {
                    0 => Ok(()),
                    more => write!(f, " and {more} more"),
                }
            }
            Self::Panic(message) => write!(f, "panicked: {message}"),
            Self::OutOfBudget => f.write_str("the budget ran out; the tick is rolled back and keeps its inputs"),
        }
    }
}

impl fmt::Display for ChainLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rule, &self.fact) {
            (Some(rule), Some(fact)) => write!(f, "{rule} emitted {fact}"),
            (Some(rule), None) => write!(f, "{rule} ran for {}", self.entity),
            (None, fact) => fact.iter().try_for_each(|fact| fact.fmt(f)),
        }
    }
}

impl fmt::Display for Blamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(fact) => write!(f, "the input {fact}"),
            Self::Timer(fact) => write!(f, "the timer or reaction {fact}"),
            Self::Call { rule, entity } => write!(f, "the call of {rule} for {entity}"),
            Self::Spawn { entity, .. } => write!(f, "the spawn of {entity}"),
            Self::Stack(stack) => stack.fmt(f),
            Self::Overwrite { entity, output } => {
                let mut text = String::new();
                output.peek(&mut |info, value| text = abridge(info.text_of(value), SHOWN));
                write!(f, "the overwrite {text} on {entity}")
            }
        }
    }
}
