//! A slice that is cloned without a copy.

use std::{ops::Deref, sync::Arc};

/// A `&'static [T]` or an `Arc<[T]>`. Unlike an enum of the two, it is read without a branch.
#[derive(Clone)]
pub(crate) struct Shared<T: 'static> {
    /// Valid as long as `_owner` lives, or for ever if there is no owner.
    items: *const [T],
    _owner: Option<Arc<[T]>>,
}

// SAFETY: both of the types that it stands for are `Send` and `Sync` under these bounds.
unsafe impl<T: Send + Sync> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub const fn borrowed(items: &'static [T]) -> Self {
        Self { items, _owner: None }
    }
}

impl<T> From<Vec<T>> for Shared<T> {
    fn from(items: Vec<T>) -> Self {
        let owner = Arc::from(items);
        Self { items: Arc::as_ptr(&owner), _owner: Some(owner) }
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `items` is static or kept alive by `_owner`, and nothing changes the items.
        unsafe { &*self.items }
    }
}
