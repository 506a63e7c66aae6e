//! Writes and reads the stacks that wait on one entity.
//!
//! The stacks' facts are of many types. Each is saved under its own type's name, so that the type's migrations apply.

use super::{
    Decoder, Encoder, SaveError,
    catalog::number_of,
    document::{SavedPlace, SavedStack},
    encoded::Encoded,
    error::invalid,
};
use crate::{
    Entity, WaitingStack,
    schema::{AnyFact, Remaining, TypeInfo, Usage, Waiting},
};

impl Encoder<'_> {
    pub(super) fn encode_stacks<V: Encoded>(&mut self, waiting: &Waiting) -> Result<Vec<SavedStack<V>>, SaveError> {
        let mut stacks = Vec::new();
        for stack in &waiting.0.0 {
            let (waits_for, mut then) = (self.list_fact(stack.awaited)?.1, Vec::new());
            for remaining in stack.remaining.iter() {
                then.push(match remaining {
                    &Remaining::Wait(awaited, entity) => SavedPlace::Wait { fact: self.list_fact(awaited)?.1, entity },
                    Remaining::Fact(fact) if !self.purpose.keeps(fact.info) => continue,
                    Remaining::Fact(fact) => {
                        let ((place, name), entity) = (self.list_fact(fact.info)?, fact.entity());
                        SavedPlace::Emit { fact: name, entity, value: self.encode(place, entity, fact.value())? }
                    }
                });
            }
            stacks.push(SavedStack { waits_for, then });
        }
        Ok(stacks)
    }

    /// Lists the fact's type, and gives its place and its name.
    fn list_fact(&mut self, fact: &TypeInfo) -> Result<(u32, String), SaveError> {
        let place = self.place(number_of(self.schema, fact).expect("a waiting stack holds the schema's facts"))?;
        Ok((place, self.name(place)))
    }
}

impl Decoder<'_> {
    pub(super) fn decode_stacks<V: Encoded>(&mut self, entity: Entity, value: &V) -> Result<Waiting, SaveError> {
        let stacks = match value.parse::<Vec<SavedStack<V>>>() {
            Ok(stacks) if stacks.is_empty() => {
                return invalid!("the list of the stacks that wait on {entity} is empty");
            }
            Ok(stacks) => stacks,
            Err(reason) => return invalid!("in the stacks that wait on {entity}: {reason}"),
        };
        let (schema, mut waiting) = (self.schema, Waiting::default());
        for SavedStack { waits_for, then } in stacks {
            let (awaited, mut remaining) = (self.awaited(&waits_for, entity)?, Vec::new());
            for saved in then {
                match saved {
                    SavedPlace::Wait { fact, entity } => {
                        remaining.push(Remaining::Wait(self.awaited(&fact, entity)?, entity));
                    }
                    SavedPlace::Emit { fact, entity, value } => {
                        let facts = self.decode(self.place_of_fact(&fact)?, entity, &value)?;
                        remaining.extend(facts.filter_map(|(number, value)| {
                            Some(Remaining::Fact(AnyFact::new(schema.facts()[number as usize].info, entity, value?)))
                        }));
                    }
                }
            }
            waiting.0.0.push_back(WaitingStack { entity, awaited, remaining: remaining.into() });
        }
        Ok(waiting)
    }

    /// The fact that a stop on `entity` now waits for. It must be a fact that some rule takes as `Wait<F>`.
    fn awaited(&self, name: &str, entity: Entity) -> Result<&'static TypeInfo, SaveError> {
        let is_awaited = |fact| self.schema.ports.iter().any(|port| port.usage == Usage::Wait && port.index == fact);
        match *self.numbers(self.place_of_fact(name)?)? {
            [fact] if is_awaited(fact) => Ok(self.schema.facts()[fact as usize].info),
            _ => Err(SaveError::NeverAnswered { name: name.to_owned(), entity }),
        }
    }

    fn place_of_fact(&self, name: &str) -> Result<u32, SaveError> {
        let place = self.place(name)?;
        if self.numbers(place)?.iter().any(|&number| number as usize >= self.schema.fact_count) {
            return invalid!("`{name}` is in a waiting stack, but the game has it as an output");
        }
        Ok(place)
    }
}
