//! Lists of rows, of which a rule reads some while it adds to others.

use std::{
    any::TypeId,
    marker::PhantomData,
    mem::{self, MaybeUninit},
    ptr,
};

use super::{
    HasShape, Rows, Shape, Sink, SinkOf, Slice, Window, Word,
    shape::check_type,
    sink::{Cursor, OPEN, SEALED},
};

/// Each list is *sealed* or not. While the lists are [split](Self::split), a sealed one can only be
/// read, and any other only added to.
pub struct Lists<H> {
    sinks: Box<[Sink<H>]>,
    /// A hash table from the address of a type's description to a list of that type. Its length is a power
    /// of two, and it is at most half full.
    routes: Box<[Route]>,
    /// One less than its length.
    mask: usize,
    routed: usize,
}

#[derive(Clone, Copy, Default)]
struct Route {
    /// 0 in an empty cell.
    description: usize,
    /// Where its list is among the sinks, in bytes.
    offset: u32,
}

// SAFETY: through `&Lists` the rows are only read. Writing takes a `Sinks`, which borrows the lists
// exclusively and stays on its thread.
unsafe impl<H: Sync> Sync for Lists<H> {}

impl<H: Copy> Lists<H> {
    pub fn new(shapes: impl Iterator<Item = &'static Shape>) -> Self {
        Self { sinks: shapes.map(Sink::new).collect(), routes: [Route::default()].into(), mask: 0, routed: 0 }
    }

    #[inline]
    pub fn get(&self, list: u32) -> &Rows<H> {
        // SAFETY: no `Sinks` exists while `self` is shared.
        unsafe { self.sinks[list as usize].peek() }
    }

    #[inline]
    pub fn get_mut(&mut self, list: u32) -> &mut Rows<H> {
        self.sinks[list as usize].rows()
    }

    /// Two different lists.
    #[inline]
    pub fn pair_mut(&mut self, [a, b]: [u32; 2]) -> [&mut Rows<H>; 2] {
        let [a, b] = self.sinks.get_disjoint_mut([a as usize, b as usize]).expect("the lists are different");
        [a.rows(), b.rows()]
    }

    /// Returns the list's length.
    #[inline]
    pub fn seal(&mut self, list: u32) -> usize {
        let sink = &mut self.sinks[list as usize];
        sink.state.set(SEALED);
        sink.len()
    }

    /// Empties a list, and unseals it.
    #[inline]
    pub fn clear(&mut self, list: u32) {
        let sink = &mut self.sinks[list as usize];
        sink.state.set(OPEN);
        sink.rows().clear();
    }

    #[cfg(feature = "parallel")]
    pub fn sealed(&self) -> Sealed<'_, H> {
        Sealed(&self.sinks)
    }

    #[inline]
    pub fn split(&mut self) -> (Sealed<'_, H>, Sinks<'_, H>) {
        (Sealed(&self.sinks), Sinks(&self.sinks))
    }

    /// The cell in which the search for an address starts.
    #[inline]
    fn home_of(&self, description: usize) -> usize {
        (description as u32).wrapping_mul(0x9e37_79b9) as usize >> 12 & self.mask
    }

    /// The cell of an address, or as an error the empty one where it belongs.
    fn route_of(&self, description: usize) -> Result<usize, usize> {
        let mut cell = self.home_of(description);
        while self.routes[cell].description != description {
            if self.routes[cell].description == 0 {
                return Err(cell);
            }
            cell = (cell + 1) & self.mask;
        }
        Ok(cell)
    }

    fn add_route(&mut self, route: Route) {
        if let Err(cell) = self.route_of(route.description) {
            self.routes[cell] = route;
            self.routed += 1;
        }
    }

    /// Lets [`try_push`](Self::try_push) add the words that have this very `description` to `list`.
    ///
    /// A constant may have several addresses, but an address has only one value. So comparing addresses
    /// takes the place of comparing types.
    pub fn route<D: HasShape>(&mut self, description: &'static D, list: u32) {
        check_type(self.get(list).memory.type_id, description.shape().type_id);
        if 4 * (self.routed + 1) > self.routes.len() {
            let longer = vec![Route::default(); 4 * self.routes.len().max(16)];
            let routes = mem::replace(&mut self.routes, longer.into());
            (self.mask, self.routed) = (self.routes.len() - 1, 0);
            routes.into_iter().filter(|route| route.description != 0).for_each(|route| self.add_route(route));
        }
        let offset = u32::try_from(list as usize * size_of::<Sink<H>>()).expect("there are fewer than 2^26 lists");
        self.add_route(Route { description: ptr::from_ref(description).addr(), offset });
    }

    /// Adds a row to the list that the word is [routed](Self::route) to, if there is one and it has ample
    /// room. Returns the list if the row is its first. Otherwise it gives the word back.
    ///
    /// Unless it `SEARCHES`, it finds only the routes that are in their home cells, which most are.
    #[inline(always)]
    pub fn try_push<D: HasShape, const SEARCHES: bool>(
        &mut self,
        head: H,
        value: Word<D>,
    ) -> Result<Option<u32>, Word<D>> {
        // So that a word's value starts where the head ends, and the next cell is long enough for the rest of it.
        const { assert!(size_of::<H>() >= size_of::<u64>() && size_of::<H>().is_multiple_of(align_of::<u64>())) };
        let description = ptr::from_ref(value.info).addr();
        let cell =
            if SEARCHES { self.route_of(description).unwrap_or_else(|empty| empty) } else { self.home_of(description) };
        // SAFETY: the mask keeps the cell below the length.
        let route = unsafe { self.routes.get_unchecked(cell) };
        if route.description != description {
            return Err(value);
        }
        // SAFETY: `route` has found the list, and that it is of the word's type.
        let rows = unsafe { &mut *self.sinks.as_mut_ptr().byte_add(route.offset as usize) }.rows();
        let (len, cell) = (rows.len + 1, rows.memory.cell(rows.len));
        if len >= rows.memory.capacity as usize {
            return Err(value);
        }
        rows.len = len;
        // SAFETY: what the word has beyond the value ends in padding or in the next cell, which exists and is
        // not in use.
        unsafe {
            cell.cast::<H>().write(head);
            cell.add(size_of::<H>()).cast::<MaybeUninit<u64>>().write_unaligned(value.bytes);
        }
        Ok((len == 1).then(|| route.offset / size_of::<Sink<H>>() as u32))
    }
}

/// Reads the sealed lists.
#[derive(Clone, Copy)]
pub struct Sealed<'a, H>(&'a [Sink<H>]);

impl<'a, H: Copy> Sealed<'a, H> {
    /// `None` if the list does not exist or is not sealed.
    #[inline]
    pub fn get(self, list: u32) -> Option<&'a Rows<H>> {
        let sink = self.0.get(list as usize).filter(|sink| sink.state.get() == SEALED)?;
        // SAFETY: `Sinks` refuses a sealed list, and nothing can unseal it during `'a`.
        Some(unsafe { sink.peek() })
    }

    /// All the rows of a list, or none unless it is sealed.
    #[inline]
    pub fn all(self, list: u32) -> Slice<'a, H> {
        self.get(list).map_or(Slice::without_values(&[]), Rows::all)
    }
}

/// Adds to the lists that are not sealed. Its methods panic on any other, and on a list of another type.
#[derive(Clone, Copy)]
pub struct Sinks<'a, H>(&'a [Sink<H>]);

impl<'a, H: Copy> Sinks<'a, H> {
    #[inline]
    pub fn of<T: 'static>(&self, list: u32) -> SinkOf<'a, H, T> {
        SinkOf { sink: self.checked(list, const { &TypeId::of::<T>() }), value: PhantomData }
    }

    /// As [`Sink::window`].
    #[inline]
    pub fn window<T: 'static>(&self, list: u32, rows: usize) -> Window<'a, H, T> {
        // SAFETY: `open` checks that the list holds `T`s.
        unsafe { Window::new(self.open(list, const { &TypeId::of::<T>() }, rows)) }
    }

    // Out of line, since a game has thousands of callers to compile.
    #[inline(never)]
    fn checked(&self, list: u32, type_id: &TypeId) -> &'a Sink<H> {
        let sink = &self.0[list as usize];
        sink.check(type_id);
        sink
    }

    #[inline(never)]
    fn open(&self, list: u32, type_id: &TypeId, rows: usize) -> Cursor<'a, H> {
        let sink = &self.0[list as usize];
        Cursor { next: sink.open(type_id, rows), sink }
    }
}
