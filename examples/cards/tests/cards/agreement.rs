//! Plays random actions in both versions of the game, and compares them after each.

use std::{collections::HashSet, mem};

use cards::{
    data::{Anim, CardDef, Content, Effect, Line, Piles, STATUSES, Status, Who},
    plain,
    rules::{
        Cards,
        actions::{Action, legal, start},
        block::Block,
        energy::Energy,
        health::Health,
        turns::Intent,
        units::{Member, roster},
    },
    view::{self, ALL_STATUSES},
};
use cascade::prelude::*;
use fastrand::Rng;

/// A fight that nobody wins is left after this many actions.
const LONGEST_FIGHT: usize = 150;

/// The shipped content grants only some statuses. This adds a card for each, and one for each other unused effect.
fn content(rng: &mut Rng) -> Content {
    let mut content = Content::load();
    let statuses = ALL_STATUSES.map(|status| Effect::Apply(status, rng.i32(1..=3)));
    let others = [Effect::Heal(7), Effect::LoseHp(4), Effect::Block(3), Effect::Summon(content.unit("bomb"))];
    for effect in statuses.into_iter().chain(others) {
        let who = rng.choice([Who::Me, Who::Target, Who::Foes, Who::Everyone]).unwrap();
        let name = format!("{effect:?} on {who:?}");
        content.cards.push(CardDef { name, cost: rng.i32(0..=1), attack: false, lines: vec![Line(who, effect)] });
    }
    for unit in &mut content.units {
        let lacks = |status: &Status| unit.statuses.iter().all(|held| held.0 != *status);
        let gained = Vec::from_iter(ALL_STATUSES.into_iter().filter(lacks).filter(|_| rng.u8(..8) == 0));
        unit.statuses.extend(gained.into_iter().map(|status| (status, rng.i32(1..=3))));
    }
    content
}

/// Both versions of one fight.
struct Fight {
    content: Content,
    baseline: plain::Game,
    sim: Simulation,
    hero: Entity,
}

impl Fight {
    fn new(rng: &mut Rng) -> Self {
        let content = if rng.u8(..4) == 0 { Content::load() } else { content(rng) };
        let [hand, draw] =
            [5, rng.usize(..15)].map(|count| (0..count).map(|_| rng.usize(..content.cards.len())).collect());
        let piles = Piles { hand, draw, seed: rng.u64(..), ..Piles::default() };
        let foes = Vec::from_iter((0..rng.u8(1..=4)).map(|_| &*rng.choice(&content.units[1..]).unwrap().name));
        let baseline = plain::Game::new(&content, piles.clone(), &foes);
        let (sim, hero) = start(Cards, &content, piles, &foes);
        Self { content, baseline, sim, hero }
    }

    /// The legal actions, in which both versions must agree.
    fn legal(&self) -> Vec<(plain::Action, Action)> {
        let translate = |action| match action {
            plain::Action::Play(slot, foe) => Action::Play(slot, roster(self.sim.state())[foe].unit),
            plain::Action::Choose(slot) => Action::Choose(slot),
            plain::Action::End => Action::End,
        };
        let (theirs, ours) = (self.baseline.legal(&self.content), legal(self.sim.state(), &self.content, self.hero));
        assert_eq!(Vec::from_iter(theirs.iter().copied().map(translate)), ours);
        theirs.into_iter().zip(ours).collect()
    }

    /// Takes an action in both versions, and gives the animations.
    fn act(&mut self, (theirs, ours): (plain::Action, Action)) -> Vec<(usize, Anim)> {
        let mut log = Vec::new();
        self.baseline.act(&self.content, theirs, &mut log);
        self.sim.emit(self.hero, ours);
        assert_eq!(self.sim.tick().unwrap().duplicates, 0);

        let members = roster(self.sim.state());
        assert_eq!((members.len(), self.sim.events::<Anim>().count()), (self.baseline.units.len(), log.len()));
        for (place, (member, unit)) in members.iter().zip(&self.baseline.units).enumerate() {
            let shown = self.sim.events::<Anim>().filter(|event| event.0 == member.unit).map(|event| event.1);
            let logged = log.iter().filter(|event| event.0 == place).map(|event| &event.1);
            assert_eq!(Vec::from_iter(shown), Vec::from_iter(logged), "unit {place} after {theirs:?}");
            self.compare_unit(member, unit);
        }
        self.compare_hero();
        log
    }

    /// The baseline keeps a dead unit, where cascade destroys it.
    fn compare_unit(&self, &Member { unit: entity, kind, side }: &Member, unit: &plain::Unit) {
        assert_eq!((kind, side, self.sim.is_alive(entity)), (unit.def, unit.side, unit.hp > 0));
        if let Some((health, block, intent)) = self.sim.state().query::<(&Health, &Block, &Intent)>().get(entity) {
            let stacks = ALL_STATUSES.map(|status| view::stacks(self.sim.state(), entity, status));
            let ours = (health.now, health.most, block.0, intent.0, stacks);
            assert_eq!(ours, (unit.hp, unit.max, unit.block, unit.intent, unit.st));
        } else {
            assert_eq!(unit.hp, 0);
        }
    }

    fn compare_hero(&self) {
        let (state, baseline) = (self.sim.state(), &self.baseline);
        assert_eq!(state.is_waiting(self.hero), baseline.prompt);
        let ours = state.get(self.hero).zip(state.get::<Energy>(self.hero).map(|energy| energy.0));
        assert_eq!(ours, (baseline.units[0].hp > 0).then_some((&baseline.piles, baseline.energy)));
    }
}

fn agree(seed: u64, actions: usize) {
    let (mut rng, mut taken, mut prompts) = (Rng::with_seed(seed), 0, 0);
    let (mut anims, mut statuses) = (HashSet::new(), HashSet::new());
    while taken < actions {
        let mut fight = Fight::new(&mut rng);
        for _ in 0..LONGEST_FIGHT.min(actions - taken) {
            let Some(action) = rng.choice(fight.legal()) else { break };
            for (_, anim) in fight.act(action) {
                anims.insert(mem::discriminant(&anim));
                statuses.extend(if let Anim::Status(status, _) = anim { Some(status) } else { None });
            }
            taken += 1;
            prompts += usize::from(fight.baseline.prompt);
            if !fight.baseline.units.iter().any(|unit| unit.side == 1 && unit.hp > 0) {
                break;
            }
        }
    }
    // There are 11 kinds of animation, among them summons, reshuffles and rescues.
    assert_eq!((anims.len(), statuses.len()), (11, STATUSES), "the fights left something out");
    assert!(prompts > actions / 200);
}

#[test]
fn both_versions_agree() {
    agree(1, 4_000);
}

#[test]
#[ignore = "a longer run of the test above"]
fn both_versions_agree_on_100_000_actions() {
    agree(2, 100_000);
}
