//! `Then` and `Wait`: each root's stack, and the stacks that wait for an answer.

use std::{cmp::Reverse, collections::BTreeMap, marker::PhantomData, rc::Rc};

use cascade::{Destroy, Entity};

use super::{
    Attempt, Datum, Rule, Type, Value,
    call::Call,
    facts::{FactId, Origin},
    param::Param,
    type_of,
};

#[derive(Clone, Debug)]
pub enum Item {
    Fact(Value),
    /// It waits for a fact of this type.
    Stop(Type),
}

/// What is left of a stack that has come to a stop.
#[derive(Debug)]
pub struct WaitingStack {
    pub entity: Entity,
    pub awaited: Type,
    /// From the top down.
    pub rest: Vec<(Entity, Item)>,
}

/// Oldest first.
pub type WaitingStacks = Vec<Rc<WaitingStack>>;

/// The least comes off a stack first, and among equals the one that was sent first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Sent { priority: Reverse<i32>, step: u32, cause: Option<FactId>, slot: u32, path: String },
    Resumed,
}

struct Entry {
    entity: Entity,
    item: Item,
    origin: Origin,
}

#[derive(Default)]
pub struct Stacks {
    /// What has been sent since the stacks were last asked for a fact.
    gathered: Vec<(Turn, Entry)>,
    /// The top is last.
    by_root: BTreeMap<usize, Vec<Entry>>,
}

impl Attempt<'_> {
    pub(super) fn gather(&mut self, rule: &Rule, entity: Entity, item: Item, origin: Origin) {
        let (cause, slot) = match origin.cause.filter(|_| rule.is_on_change) {
            Some(change) => (Some(self.first_change), self.facts.all[change].entity.slot()),
            None => (origin.cause, 0),
        };
        let (priority, step, path) = (Reverse(rule.priority), self.counts.steps, rule.path.clone());
        let entry = Entry { entity, item, origin };
        self.stacks.gathered.push((Turn::Sent { priority, step, cause, slot, path }, entry));
    }

    /// Each accepted fact of the step resumes the oldest stack that waits for it, and a death all that are left.
    pub(super) fn resume_stacks(&mut self) {
        let accepted = self.facts.types().flat_map(|ty| self.facts.admitted(ty));
        let mut answers = Vec::from_iter(accepted.filter(|&id| !self.facts.all[id].is_dropped()));
        let is_death = |id: FactId| self.facts.all[id].value.ty == type_of::<Destroy>();
        answers.sort_by_key(|&id| (is_death(id), self.facts.age(id)));
        for id in answers {
            let (answer, origin) = (&self.facts.all[id], self.facts.age(id));
            let is_answered = |stack: &mut Rc<WaitingStack>| {
                stack.entity == answer.entity && (is_death(id) || stack.awaited == answer.value.ty)
            };
            let most = if is_death(id) { usize::MAX } else { 1 };
            for stack in self.decisions.stacks.extract_if(.., is_answered).take(most) {
                self.reached.insert(if is_death(id) { "a death resumed" } else { "an answer resumed" });
                let is_new = !self.world.stacks.iter().any(|old| Rc::ptr_eq(old, &stack));
                self.reached.extend(is_new.then_some("stopped and resumed in one tick"));
                for (entity, item) in stack.rest.iter().cloned() {
                    let entry = Entry { entity, item, origin };
                    self.stacks.gathered.push((Turn::Resumed, entry));
                }
            }
        }
    }

    /// Takes the top fact of each stack, and keeps those stacks that come to a stop instead.
    pub(super) fn pop_stacks(&mut self) -> Vec<(Entity, Value, Origin)> {
        let Stacks { gathered, by_root } = &mut self.stacks;
        gathered.sort_by(|a, b| a.0.cmp(&b.0));
        gathered.drain(..).rev().for_each(|(_, entry)| by_root.entry(entry.origin.root).or_default().push(entry));
        let mut tops = Vec::new();
        for stack in by_root.values_mut() {
            while let Some(Entry { entity, item, origin }) = stack.pop() {
                match item {
                    Item::Fact(fact) => {
                        tops.push((entity, fact, origin));
                        break;
                    }
                    Item::Stop(awaited) if self.decisions.outputs.contains_key(&entity) => {
                        let rest = stack.drain(..).rev().map(|entry| (entry.entity, entry.item)).collect();
                        self.decisions.stacks.push(Rc::new(WaitingStack { entity, awaited, rest }));
                    }
                    Item::Stop(_) => _ = self.reached.insert("waited on the dead"),
                }
            }
        }
        tops
    }
}

pub struct Then<'a, F>(Call<'a>, PhantomData<F>);

pub type Wait<'a, F> = Then<'a, F>;

impl<'a, F> Param<'a> for Then<'a, F> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self(call, PhantomData))
    }
}

impl<F: Datum> Then<'_, F> {
    pub fn emit(&self, entity: Entity, fact: F) {
        self.0.effects.borrow_mut().stacked.push((entity, Item::Fact(Value::new(fact))));
    }

    pub fn on(&self, entity: Entity) {
        self.0.effects.borrow_mut().stacked.push((entity, Item::Stop(type_of::<F>())));
    }
}
