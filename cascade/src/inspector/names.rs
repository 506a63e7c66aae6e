//! Numbers for the texts and entities of a run, which repeat a great deal.

use hashbrown::HashMap;
use serde::Serialize;

use crate::{Entity, base::abridge};

/// The most bytes that are kept of one value.
const KEPT: usize = 4_000;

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

    pub fn is_named(&self, number: u32) -> bool {
        self.entities[number as usize].1.is_some()
    }
}
