//! Lists of rows, of which a rule reads some while it adds to others.

use super::{Rows, Shape, Sink};

/// Each list is *sealed* or not. While the lists are [split](Self::split), a sealed one can only be
/// read, and any other only added to.
pub struct Lists<H>(Vec<List<H>>);

#[repr(C, align(64))]
struct List<H> {
    sink: Sink<H>,
    is_sealed: bool,
}

// SAFETY: through `&Lists` the rows are only read. Writing takes a `Sinks`, which borrows the lists
// exclusively and stays on its thread.
unsafe impl<H: Sync> Sync for Lists<H> {}

impl<H: Copy> Lists<H> {
    pub fn new(shapes: impl Iterator<Item = &'static Shape>) -> Self {
        Self(shapes.map(|shape| List { sink: Sink::new(shape), is_sealed: false }).collect())
    }

    #[inline]
    pub fn get(&self, list: u32) -> &Rows<H> {
        // SAFETY: no `Sinks` exists while `self` is shared.
        unsafe { self.0[list as usize].sink.peek() }
    }

    #[inline]
    pub fn get_mut(&mut self, list: u32) -> &mut Rows<H> {
        self.0[list as usize].sink.rows()
    }

    #[inline]
    pub fn try_get_mut(&mut self, list: u32) -> Option<&mut Rows<H>> {
        Some(self.0.get_mut(list as usize)?.sink.rows())
    }

    /// Two different lists.
    #[inline]
    pub fn pair_mut(&mut self, lists: [u32; 2]) -> [&mut Rows<H>; 2] {
        let [a, b] = self.0.get_disjoint_mut(lists.map(|list| list as usize)).expect("the lists are different");
        [a.sink.rows(), b.sink.rows()]
    }

    #[inline]
    pub fn set_sealed(&mut self, list: u32, is_sealed: bool) {
        self.0[list as usize].is_sealed = is_sealed;
    }

    /// Empties a list, and unseals it.
    #[inline]
    pub fn clear(&mut self, list: u32) {
        let list = &mut self.0[list as usize];
        list.is_sealed = false;
        list.sink.rows().clear();
    }

    #[cfg(feature = "parallel")]
    pub fn sealed(&self) -> Sealed<'_, H> {
        Sealed(&self.0)
    }

    #[inline]
    pub fn split(&mut self) -> (Sealed<'_, H>, Sinks<'_, H>) {
        (Sealed(&self.0), Sinks(&self.0))
    }
}

/// Reads the sealed lists.
#[derive(Clone, Copy)]
pub struct Sealed<'a, H>(&'a [List<H>]);

impl<'a, H: Copy> Sealed<'a, H> {
    /// `None` if the list is not sealed.
    #[inline]
    pub fn get(self, list: u32) -> Option<&'a Rows<H>> {
        let list = &self.0[list as usize];
        // SAFETY: `Sinks` refuses a sealed list, and nothing can unseal it during `'a`.
        list.is_sealed.then(|| unsafe { list.sink.peek() })
    }
}

/// Adds to the lists that are not sealed.
#[derive(Clone, Copy)]
pub struct Sinks<'a, H>(&'a [List<H>]);

impl<'a, H> Sinks<'a, H> {
    #[inline]
    pub fn get(self, list: u32) -> &'a Sink<H> {
        let list = &self.0[list as usize];
        assert!(!list.is_sealed, "cascade: a rule adds to facts that are closed");
        &list.sink
    }
}
