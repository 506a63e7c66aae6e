//! Numbers for the texts and entities of a run, which repeat a great deal.

use hashbrown::HashMap;
use serde::Serialize;

use crate::{Entity, base::abridge, tools::explain::AnyValue};

/// The most bytes that are kept of one value.
const KEPT: usize = 4_000;
/// How many bytes stay on each side where the middle of a value is left out.
const CONTEXT: usize = 100;

#[derive(Default, Serialize)]
pub(super) struct Names {
    texts: Vec<String>,
    /// Each handle as it prints, with its name if it has one.
    entities: Vec<(String, Option<String>)>,
    #[serde(skip)]
    text_numbers: HashMap<String, u32>,
    #[serde(skip)]
    entity_numbers: HashMap<Entity, u32>,
}

impl Names {
    pub fn text(&mut self, text: String) -> u32 {
        *self.text_numbers.entry(abridge(text, KEPT)).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() as u32 - 1
        })
    }

    /// The text numbers of an output's previous and next value. If the texts differ only near or past the length that
    /// is kept, most of their common start is cut out.
    pub fn change(&mut self, values: [Option<AnyValue<'_>>; 2]) -> [Option<u32>; 2] {
        let mut texts = values.map(|value| value.map(AnyValue::text));
        if let [Some(before), Some(after)] = &mut texts {
            let common = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
            if common > KEPT - CONTEXT && before != after {
                let middle = before.floor_char_boundary(CONTEXT)..before.floor_char_boundary(common - CONTEXT);
                [before, after].into_iter().for_each(|text| text.replace_range(middle.clone(), "…"));
            }
        }
        texts.map(|text| text.map(|text| self.text(text)))
    }

    pub fn entity(&mut self, entity: Entity) -> u32 {
        *self.entity_numbers.entry(entity).or_insert_with(|| {
            self.entities.push((entity.to_string(), None));
            self.entities.len() as u32 - 1
        })
    }

    pub fn name(&mut self, entity: Entity, name: &str) {
        let number = self.entity(entity);
        self.entities[number as usize].1 = Some(name.to_owned());
    }

    pub fn is_named(&self, entity: Entity) -> bool {
        self.entity_numbers.get(&entity).is_some_and(|&number| self.entities[number as usize].1.is_some())
    }
}
