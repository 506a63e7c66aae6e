//! Identities that are the same in any build: the names of rules and types, and the schema's fingerprint.

use std::{collections::HashMap, hash::Hasher};

use super::{Kind, LinkedType, Schema};
use crate::{Value, ValueHasher};

impl Schema {
    /// A hash of the declarations that decide results, which peers can compare before they play.
    ///
    /// It covers each rule's name, options and signature, and each type's stable name, version and
    /// options. It is the same on every platform, whatever the order of registration. It does not see
    /// a rule's body or pattern, a type's fields or which resource a rule takes, so compare the game's version too.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[fact] struct Swing;
    /// # #[reducer(on = Swing)] fn hit() {}
    /// # #[reducer(on = Swing)] fn tire() {}
    /// #[cascade::schema(hit, tire)] struct Server;
    /// #[cascade::schema(tire, hit)] struct Client;
    /// #[cascade::schema(hit)] struct Cheat;
    ///
    /// assert_eq!(Client::SCHEMA.fingerprint(), Server::SCHEMA.fingerprint());
    /// assert_ne!(Cheat::SCHEMA.fingerprint(), Server::SCHEMA.fingerprint());
    /// ```
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = ValueHasher::new();
        (self.rules.len(), self.fact_count, self.output_count).hash_value(&mut hasher);
        for (number, linked) in (0..).zip(self.rules.iter()) {
            (self.rule_name(number), linked.rule.signature_key()).hash_value(&mut hasher);
            // The numbers tell apart types that have the same name.
            self.ports_of(linked).iter().for_each(|port| port.index.hash_value(&mut hasher));
        }
        self.types.iter().for_each(|linked| hash_type(linked, &mut hasher));
        hasher.finish()
    }

    /// The name that seeds a rule's random numbers and identifies it in recordings. It is the stable name. If other
    /// rules share that, the signature's key is added, or the full path is used if they share the key too.
    pub(crate) fn rule_name(&self, number: u32) -> String {
        let rule = self.rules[number as usize].rule;
        let name = String::from_utf8_lossy(rule.stable_name());
        // The linker has sorted namesakes together, by signature.
        let neighbours = [number.wrapping_sub(1), number + 1].into_iter().filter_map(|at| self.rules.get(at as usize));
        let namesakes = neighbours.filter(|other| other.rule.stable_name() == rule.stable_name());
        match namesakes.map(|other| other.rule.signature_key() == rule.signature_key()).max() {
            None => name.into_owned(),
            Some(false) => format!("{name} {:x}", rule.signature_key()),
            Some(true) => rule.site.path.to_owned(),
        }
    }

    /// For each type, how many earlier types have the same stable name.
    pub(crate) fn earlier_namesakes(&self) -> impl Iterator<Item = u32> {
        let mut counts = HashMap::new();
        self.types.iter().map(move |linked| {
            let count = counts.entry((matches!(linked.info.kind, Kind::Output(_)), linked.info.name.stable_key()));
            *count.and_modify(|count| *count += 1).or_insert(0)
        })
    }
}

fn hash_type(&LinkedType { info, again, .. }: &LinkedType, hasher: &mut ValueHasher) {
    (info.name.stable_key(), info.name.version, matches!(info.kind, Kind::Bag), again).hash_value(hasher);
    let Some(output) = info.output() else { return };
    let ranks = Vec::from_iter(output.affected_by.iter().map(|it| (it.fact.name.stable_key(), it.rank)));
    let required = Vec::from_iter(info.required().map(|required| required.name.stable_key()));
    let are_unique = Vec::from_iter(output.indexes.iter().map(|create| create().as_unique().is_some()));
    (output.policy as u8, ranks, required, are_unique, output.is_unsaved).hash_value(hasher);
}
