//! The host: it spawns a level, and turns commands into facts.

use cascade::{TickReport, prelude::*};

use super::{
    Level,
    grid::{Cell, Map, Offset},
    rules::{
        Dungeon, LevelId,
        combat::{Attack, Species},
        inventory::{Drag, Inventory, Item, Stack, Take},
        movement::{Position, Teleport, Walk},
        physics::Dash,
    },
};

/// Something that one creature is told to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command {
    /// Which creature: an index into [`Level::creatures`].
    pub actor: usize,
    /// What it does.
    pub action: Action,
}

/// What a creature can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Nothing.
    Wait,
    /// See [`Walk`].
    Move(Offset),
    /// See [`Dash`].
    Dash(Offset),
    /// See [`Teleport`].
    Teleport(Cell),
    /// See [`Attack`].
    Attack(Offset),
    /// See [`Take`].
    Take,
    /// See [`Drag`], whose fields these are.
    Drag(usize, usize, Option<u32>),
}

/// A level in play.
#[derive(Debug)]
pub struct Game {
    sim: Simulation,
    /// In the level's order, with their names. The dead stay listed.
    creatures: Vec<(Entity, String)>,
    ignored: Vec<Entity>,
    level: LevelId,
}

impl Game {
    /// Spawns the level. The first tick publishes it.
    pub fn new(level: &Level) -> Self {
        let id = LevelId(crc32fast::hash(format!("{level:?}").as_bytes()));
        let builder = Simulation::builder(Dungeon).resource(level.map.clone()).global(id);
        let mut sim = builder.build().expect("the map is the only resource that the rules take");
        let mut creatures = Vec::new();
        for (name, species, cell) in &level.creatures {
            let creature = sim.spawn((*species, species.health(), Position(*cell), belongings(*species)));
            creatures.push((creature, name.clone()));
        }
        for pile in &level.piles {
            sim.spawn(pile.clone());
        }
        Self { sim, creatures, ignored: Vec::new(), level: id }
    }

    /// Runs one tick with these commands. Those for the dead are [`ignored`](Self::ignored).
    ///
    /// # Errors
    ///
    /// If a rule has a fault. No command should be able to cause that.
    ///
    /// # Panics
    ///
    /// If an actor is not one of the level's creatures.
    pub fn play(&mut self, commands: &[Command]) -> Result<TickReport, TickError> {
        self.ignored.clear();
        for &Command { actor, action } in commands {
            let actor = self.creature(actor);
            match action {
                _ if !self.sim.is_alive(actor) => self.ignored.push(actor),
                Action::Wait => {}
                Action::Move(direction) => self.sim.emit(actor, Walk(direction)),
                Action::Dash(direction) => self.sim.emit(actor, Dash(direction)),
                Action::Teleport(cell) => self.sim.emit(actor, Teleport(cell)),
                Action::Attack(direction) => self.sim.emit(actor, Attack(direction)),
                Action::Take => self.sim.emit(actor, Take),
                Action::Drag(from, to, count) => self.sim.emit(actor, Drag { from, to, count }),
            }
        }
        self.sim.tick()
    }

    /// The actor of each command of the last tick that came after its death.
    pub fn ignored(&self) -> &[Entity] {
        &self.ignored
    }

    /// The state, and the last tick's mutations and events.
    pub fn simulation(&self) -> &Simulation {
        &self.sim
    }

    /// For snapshots, subscriptions, saves and recordings. Commands go through [`play`](Self::play).
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.sim
    }

    /// Whether the state is of this game's level, which after a load it need not be.
    pub fn fits_level(&self) -> bool {
        self.sim.get(Entity::GLOBAL) == Some(&self.level)
    }

    /// The terrain.
    pub fn map(&self) -> &Map {
        self.sim.resource().expect("`new` gave the map")
    }

    /// The level's creatures in order, living or dead, with their names.
    pub fn creatures(&self) -> impl Iterator<Item = (Entity, &str)> {
        self.creatures.iter().map(|(creature, name)| (*creature, name.as_str()))
    }

    /// The entity of the level's creature with this index.
    ///
    /// # Panics
    ///
    /// If the level has no such creature.
    pub fn creature(&self, index: usize) -> Entity {
        self.creatures[index].0
    }

    /// The name of a creature, living or dead.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        // They were the first to be spawned, so their handles are in order.
        let index = self.creatures.binary_search_by_key(&entity, |&(creature, _)| creature).ok()?;
        Some(&self.creatures[index].1)
    }
}

fn belongings(species: Species) -> Inventory {
    let stack = |item, count| Some(Stack { item, count });
    Inventory(match species {
        Species::Hero => [stack(Item::Gold, 5), None, None, None],
        Species::Goblin => [stack(Item::Gold, 3), None, None, None],
        Species::Orc => [stack(Item::Gold, 10), stack(Item::Boots, 1), None, None],
    })
}
