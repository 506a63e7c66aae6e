//! The entities that have an output, and which of them are awake.

use super::SlotSet;

/// A set of slots. A second set of the awake members is created when a member first becomes dormant.
pub(crate) struct HolderSet {
    all: SlotSet,
    awake: Option<Box<SlotSet>>,
}

impl HolderSet {
    pub fn new() -> Self {
        Self { all: SlotSet::new(), awake: None }
    }

    /// Makes `self` a clone of `source`. When a small game is forked, most sets are equal already.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        if self.awake.is_some() || source.awake.is_some() || !self.all.is_known_to_equal(&source.all) {
            self.copy_members(source);
        }
    }

    #[inline(never)]
    fn copy_members(&mut self, Self { all, awake }: &Self) {
        self.all.clone_from(all);
        match (&mut self.awake, awake) {
            (None, None) => {}
            (Some(ours), _) => (**ours).clone_from(awake.as_deref().unwrap_or(all)),
            (ours, _) => ours.clone_from(awake),
        }
    }

    #[inline]
    pub fn all(&self) -> &SlotSet {
        &self.all
    }

    #[inline]
    pub fn awake(&self) -> &SlotSet {
        self.awake.as_deref().unwrap_or(&self.all)
    }

    #[inline]
    pub fn insert(&mut self, slot: u32, is_awake: bool) {
        self.all.insert(slot);
        if let Some(awake) = &mut self.awake {
            awake.insert(slot);
        }
        if !is_awake {
            self.set_awake(slot, false);
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: u32, is_awake: bool) {
        self.all.remove(slot);
        if let (Some(awake), true) = (&mut self.awake, is_awake) {
            awake.remove(slot);
        }
    }

    /// Marks a member as awake or dormant. The member must be in the other state now.
    pub fn set_awake(&mut self, slot: u32, is_awake: bool) {
        let awake = self.awake.get_or_insert_with(|| Box::new(self.all.smallest_copy()));
        if is_awake { awake.insert(slot) } else { awake.remove(slot) }
    }

    pub fn shrink(&mut self) {
        self.awake.as_deref_mut().into_iter().chain([&mut self.all]).for_each(|set| *set = set.smallest_copy());
    }
}
