//! Saving and loading.

use std::{
    fs, mem,
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};

use super::{Builder, Simulation, snapshot::Snapshots, ticking::Moment};
use crate::{
    Bundle, Commit, Entity, Output, SaveError, SaveFormat, State,
    engine::{Invariant, Queued, Violation},
    schema::Data,
    tools::save::{self, Game, Loaded, Purpose, Source},
};

impl Builder {
    /// Lets a generic fact or output be saved, such as `Damage<Fire>`. Any other type only needs to
    /// implement `Serialize` and `Deserialize`.
    pub fn saveable<T: Data + Serialize + DeserializeOwned>(mut self) -> Self {
        self.catalog.add::<T>();
        self
    }

    /// Tells a load how to convert an older form of a fact or an output. What was saved under this `name` and `version`
    /// is read as an `Old`, and passed to `convert`. `Old` must have the fields that the type had then.
    ///
    /// ```
    /// # use cascade::{SaveFormat, prelude::*};
    /// # use serde::{Deserialize, Serialize};
    /// # #[output] #[derive(Serialize, Deserialize)] struct Hp(u32);
    /// # #[cascade::schema(Hp)] struct LastYear;
    /// # let mut old = Simulation::new(LastYear);
    /// # let hero = old.spawn(Hp(7));
    /// # let save = old.save(SaveFormat::Binary)?;
    /// #[output]
    /// #[derive(Serialize, Deserialize)]
    /// struct Health {
    ///     now: u32,
    ///     most: u32,
    /// }
    ///
    /// #[derive(Deserialize)]
    /// struct OldHp(u32);
    ///
    /// # #[cascade::schema(Health)] struct Game;
    /// let mut sim = Simulation::builder(Game).migrate("Hp", 1, |OldHp(now)| Health { now, most: 10 }).build()?;
    /// sim.load(&save)?;
    /// assert_eq!(sim.get::<Health>(hero).map(|health| health.now), Some(7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn migrate<Old: DeserializeOwned, New: Data>(
        mut self,
        name: &str,
        version: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> Self {
        self.catalog.migrate(name, version, convert);
        self
    }

    /// Like [`migrate`](Self::migrate), for an output that has become several.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[output] struct Health(u32);
    /// # #[output] struct Mana(u32);
    /// # #[cascade::schema(Health, Mana)] struct Game;
    /// #[derive(serde::Deserialize)]
    /// struct Stats {
    ///     hp: u32,
    ///     mana: Option<u32>,
    /// }
    ///
    /// let builder = Simulation::builder(Game).split("Stats", 1, |old: Stats| (Health(old.hp), old.mana.map(Mana)));
    /// ```
    pub fn split<Old: DeserializeOwned, New: Bundle>(
        mut self,
        name: &str,
        version: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> Self {
        self.catalog.split(name, version, convert);
        self
    }

    /// Tells a load how to make a missing `S`. The load calls `make` for each entity that has no `S`, but has an output
    /// that `requires` one.
    ///
    /// `make` sees the loaded state, with what has been filled in so far. Where several fills apply, the one that was
    /// added first runs first. A second fill for the same `S` replaces the first.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// #[output(requires = Armour)]
    /// struct Health(u32);
    ///
    /// #[output]
    /// struct Armour(u32);
    ///
    /// # #[cascade::schema(Health, Armour)] struct Game;
    /// let builder = Simulation::builder(Game).fill(|_, _| Armour(0));
    /// ```
    pub fn fill<S: Output>(mut self, make: impl Fn(Entity, State<'_>) -> S + Send + Sync + 'static) -> Self {
        self.catalog.fill(make);
        self
    }

    /// Tells a load how to repair an entity that breaks an invariant. The load calls `decide` if the invariant's
    /// signature names `S`, and applies the result to the entity's `S`.
    ///
    /// `decide` sees the loaded state, with what has been filled in and mended so far.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// #[output]
    /// struct Gold(i32);
    ///
    /// #[invariant]
    /// fn is_solvent(gold: &Gold) -> bool {
    ///     gold.0 >= 0
    /// }
    ///
    /// # #[cascade::schema(is_solvent)] struct Game;
    /// let builder = Simulation::builder(Game).mend(|_, _| Commit::Set(Gold(0)));
    /// ```
    pub fn mend<S: Output>(
        mut self,
        decide: impl Fn(&Violation, State<'_>) -> Commit<S> + Send + Sync + 'static,
    ) -> Self {
        self.catalog.mend(decide);
        self
    }

    /// Tells a load to drop the values that were saved under this `name`, except the versions that have a
    /// [migration](Self::migrate).
    pub fn discard(mut self, name: &str) -> Self {
        self.catalog.discard(name);
        self
    }
}

impl Simulation {
    /// Saves everything that decides later ticks, except the resources. That is the outputs, entity handles, timers,
    /// waiting stacks, relevance, the seed, the tick number, and the queued inputs and reactions.
    ///
    /// A type is saved under its name without the path. The options `name = ".."` and `version = 2` of `#[fact]` and
    /// `#[output]` set the name and the version that [`Builder::migrate`] refers to.
    ///
    /// ```
    /// # use cascade::{SaveFormat, prelude::*};
    /// #[output]
    /// #[derive(serde::Serialize, serde::Deserialize)]
    /// struct Gold(u32);
    /// # #[cascade::schema(Gold)] struct Game;
    ///
    /// let mut sim = Simulation::new(Game);
    /// let hero = sim.spawn(Gold(12));
    /// let save = sim.save(SaveFormat::Binary)?;
    ///
    /// let mut later = Simulation::new(Game);
    /// later.load(&save)?;
    /// assert_eq!(later.get::<Gold>(hero).map(|gold| gold.0), Some(12));
    /// # Ok::<(), cascade::SaveError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a tick has begun and not committed, or the save would not load back the same.
    ///
    /// Also if a type that may have to be saved lacks serde's traits, or shares its name with another type. That is
    /// checked even if the world holds no such value yet. The types are every output that is not `unsaved`, every fact
    /// that a rule takes as `Later<F>` and, if any rule takes a `Wait`, every fact that a rule takes as `Then<F>`.
    pub fn save(&mut self, format: SaveFormat) -> Result<Vec<u8>, SaveError> {
        self.save_for(Purpose::Save, format)
    }

    pub(super) fn save_for(&mut self, purpose: Purpose, format: SaveFormat) -> Result<Vec<u8>, SaveError> {
        self.check_between_ticks()?;
        // A key frame leaves out queued inputs, since a recording stores each with the tick that admits it.
        let is_kept = |queued: Queued| purpose == Purpose::Save || queued == Queued::Reaction;
        let queue = self.queue.contents(self.engine.facts()).filter(|&(queued, ..)| is_kept(queued)).collect();
        save::to_bytes(Source { world: &self.world, queue, catalog: &self.catalog, purpose }, format)
    }

    /// [Saves](Self::save) to a file. The file is replaced atomically, so a crash leaves either the whole old save or
    /// the whole new one.
    ///
    /// # Errors
    ///
    /// The same as for [`save`](Self::save), or if the file cannot be written.
    pub fn save_to(&mut self, path: impl AsRef<Path>, format: SaveFormat) -> Result<(), SaveError> {
        let path = path.as_ref();
        save::replace_file(path, &self.save(format)?).map_err(|error| SaveError::Io { path: Some(path.into()), error })
    }

    /// Replaces the state and the queued inputs with those of a save, which may be in either [`SaveFormat`]. A tick
    /// that has begun is dropped, and snapshots become stale. Resources, middleware and guardrails stay.
    ///
    /// [Subscriptions](Self::subscribe) get the mutations that take them to the loaded state.
    /// [`mutations`](Self::mutations) and [`events`](Self::events) are empty until the next commit.
    ///
    /// # Errors
    ///
    /// If the save is damaged, does not fit the game, or has [entities that break its invariants](SaveError::Violations).
    /// Nothing has changed then.
    pub fn load(&mut self, save: &[u8]) -> Result<(), SaveError> {
        let mut loaded = save::from_bytes(self.game(), save)?;
        loaded.world.end_timers_of_the_dead();
        loaded.world.resources = mem::take(&mut self.world.resources);
        // A mend is the game's code. If it panics, the resources must still come back.
        let mend = || save::mend(&self.catalog, &self.engine, &mut loaded.world);
        let mended = panic::catch_unwind(AssertUnwindSafe(mend));
        self.world.resources = mem::take(&mut loaded.world.resources);
        mended.unwrap_or_else(|payload| panic::resume_unwind(payload)).map(|()| self.install(loaded))
    }

    /// [Loads](Self::load) a file.
    ///
    /// # Errors
    ///
    /// The same as for [`load`](Self::load), or if the file cannot be read.
    pub fn load_from(&mut self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        self.load(&fs::read(path).map_err(|error| SaveError::Io { path: Some(path.into()), error })?)
    }

    /// Checks the invariants against the present state, and lists the entities that break one. Call it after a load or
    /// a rebuild, to find entities whose next change may fail its tick.
    ///
    /// An invariant is checked for each entity that has an output which its signature names. One that takes
    /// [`Previous`](crate::Previous) judges changes only, and is left out.
    pub fn violations(&self) -> Vec<Violation> {
        let (mut judge, mut violations) = (self.engine.judge(&self.world.schema), Vec::new());
        for invariant in Invariant::all(&self.world.schema) {
            violations.extend(judge.violations(&self.world, &invariant));
        }
        violations
    }

    pub(super) fn game(&self) -> Game<'_> {
        Game { schema: &self.world.schema, catalog: &self.catalog, guardrails: self.engine.guardrails() }
    }

    pub(super) fn install(&mut self, Loaded { mut world, queue, values, .. }: Loaded) {
        // All that can panic comes first.
        let (mut values, mut next) =
            (values.clones(queue.iter().map(|&((_, number, _), row)| (number, row))), Vec::new());
        for side in [&*self.world, &world] {
            for (output, store) in (0..).zip(&side.stores).filter(|&(output, _)| self.subscribers.want(output)) {
                next.extend(
                    store.iter(&side.entities).map(|(entity, _)| (output, entity, world.published(output, entity))),
                );
            }
        }
        self.subscribers.stage_jump(&self.world, next);
        self.abandon_queue();
        self.snapshots = Snapshots::default();
        #[cfg(feature = "bevy")]
        self.jump_log.note_load();
        self.jump(|sim| {
            sim.return_borrowed_world();
            world.resources = mem::take(&mut sim.world.resources);
            *sim.world = world;
        });
        for (entry, _) in queue {
            self.queue.refill(&self.world.schema, self.engine.facts_mut(), entry, values.pop(entry.1).1);
        }
        self.note(Moment::Jumped);
    }
}
