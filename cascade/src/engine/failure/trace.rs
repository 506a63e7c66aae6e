//! Follows the facts of a failed tick back to their roots.

use hashbrown::{HashMap, HashSet};

use super::{AnyFact, ChainLink, error::Chain};
use crate::{
    Schema, Site,
    base::{Origin, Stamp},
    engine::tick::Driver,
    facts::Fate,
    storage::Rows,
};

/// How many links of a long chain are kept at each end.
const KEPT: usize = 6;

/// Where a fact is: its type, its rows, and its row.
type Place<'a> = (usize, &'a Rows<Stamp>, u32);

pub(super) struct Trace<'a> {
    schema: &'a Schema,
    driver: &'a Driver,
    /// For each fact, the rows that have not closed.
    open: &'a [Rows<Stamp>],
    roots: HashMap<u32, Place<'a>>,
    /// For a fact's root and serial, the duplicates that gave way to it, each with how many faults
    /// came before it.
    duplicates: HashMap<(u32, u32), Vec<(usize, Stamp)>>,
}

impl<'a> Trace<'a> {
    pub fn new(schema: &'a Schema, driver: &'a Driver, open: &'a [Rows<Stamp>], follows_duplicates: bool) -> Self {
        let (mut roots, mut duplicates) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (fact, (column, open)) in driver.columns.iter().zip(open).enumerate() {
            for rows in [&column.rows, open] {
                let queued = (0..rows.len()).take_while(|&row| rows.head(row).is_root());
                roots.extend(queued.map(|row| (rows.head(row).root, (fact, rows, row as u32))));
            }
            if follows_duplicates && column.has_dropped() {
                let late = Vec::from_iter(driver.late_rounds.iter().filter(|round| round.fact as usize == fact));
                for row in (0..column.len()).filter(|&row| column.fate(row) == Fate::Duplicate) {
                    let survivor = column.stamp(column.survivor_of(row));
                    let begun = &late[..late.partition_point(|round| round.first_row <= row)];
                    let duplicate = (begun.last().map_or(0, |round| round.faults), column.stamp(row));
                    duplicates.entry((survivor.root, survivor.serial)).or_default().push(duplicate);
                }
            }
        }
        Self { schema, driver, open, roots, duplicates }
    }

    /// The number of the rule that made `stamp`, or whose call it is.
    pub fn maker(&self, stamp: Stamp) -> Option<u32> {
        let log = &self.driver.log;
        let later = match (stamp.is_root(), stamp.origin()) {
            (false, _) => log.partition_point(|run| run.first_serial <= stamp.serial),
            (true, Origin::Call) => log.partition_point(|run| run.first_caller as usize <= stamp.count()),
            (true, _) => return None,
        };
        Some(log[later - 1].rule)
    }

    pub fn site(&self, rule: u32) -> &'static Site {
        &self.schema.rules[rule as usize].rule.site
    }

    /// `None` unless the stamp is a fact's.
    fn find(&self, stamp: Stamp) -> Option<Place<'a>> {
        if stamp.is_root() {
            return self.roots.get(&stamp.root).copied();
        }
        let ports = self.schema.ports_of(&self.schema.rules[self.maker(stamp)? as usize]);
        let facts = ports.iter().filter(|port| port.usage.emits()).map(|port| port.index as usize);
        let mut lists = facts.flat_map(|fact| [(fact, &self.driver.columns[fact].rows), (fact, &self.open[fact])]);
        lists.find_map(|(fact, rows)| Some((fact, rows, row_of(rows, stamp.serial)?)))
    }

    /// The stamp of the root of `stamp`.
    pub fn root(&self, stamp: Stamp) -> Stamp {
        let root = Stamp { serial: 0, parent: 0, ..stamp };
        match self.find(root) {
            Some((_, rows, row)) => rows.head(row as usize),
            None => Stamp { entity: self.driver.callers[stamp.count()], ..root },
        }
    }

    fn parent(&self, stamp: Stamp) -> Option<Stamp> {
        match (stamp.is_root(), stamp.parent) {
            (true, _) => None,
            (false, 0) => Some(self.root(stamp)),
            (false, serial) => self.find(Stamp { serial, ..stamp }).map(|(_, rows, row)| rows.head(row as usize)),
        }
    }

    /// The culprits of the fault with this number, and each duplicate that their chains had by then:
    /// without the survivor it would do the same.
    pub fn with_duplicates(&self, fault: usize, culprits: &[Stamp]) -> Vec<Stamp> {
        let (mut found, mut visited, mut next) = (culprits.to_vec(), HashSet::new(), 0);
        while next < found.len() && !self.duplicates.is_empty() {
            let chain = std::iter::successors(Some(found[next]), |&stamp| self.parent(stamp));
            for key in chain.map(|stamp| (stamp.root, stamp.serial)).take_while(|&key| visited.insert(key)) {
                let duplicates = self.duplicates.get(&key).into_iter().flatten();
                found.extend(duplicates.filter(|&&(faults, _)| faults <= fault).map(|&(_, stamp)| stamp));
            }
            next += 1;
        }
        found
    }

    pub fn chain(&self, culprit: Stamp) -> Chain {
        let mut stamps: Vec<Stamp> = std::iter::successors(Some(culprit), |&stamp| self.parent(stamp)).collect();
        stamps.reverse();

        let (mut uses, mut looping) = (HashMap::<u32, u32>::new(), Vec::new());
        for rule in stamps.iter().skip(1).filter_map(|&stamp| self.maker(stamp)) {
            let uses = uses.entry(rule).or_default();
            *uses += 1;
            if *uses == 2 {
                looping.push(self.site(rule));
            }
        }
        let omitted = stamps.len().saturating_sub(2 * KEPT);
        if omitted > 0 {
            stamps.drain(KEPT..KEPT + omitted);
        }
        let links = stamps.into_iter().map(|stamp| ChainLink {
            rule: self.maker(stamp).map(|rule| self.site(rule)),
            fact: self.find(stamp).map(|(fact, rows, row)| AnyFact::cloned(self.schema.facts()[fact].info, rows, row)),
            entity: stamp.entity,
        });
        Chain { links: links.collect(), omitted, looping }
    }
}

/// Rows are in the order of their serials.
fn row_of(rows: &Rows<Stamp>, serial: u32) -> Option<u32> {
    let (mut low, mut high) = (0, rows.len());
    while low < high {
        let middle = low.midpoint(high);
        if rows.head(middle).serial < serial { low = middle + 1 } else { high = middle }
    }
    (low < rows.len() && rows.head(low).serial == serial).then_some(low as u32)
}
