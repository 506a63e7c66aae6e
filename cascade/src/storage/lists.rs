//! Lists of rows, of which a rule reads some while it adds to others.

use std::{any::TypeId, marker::PhantomData, mem::MaybeUninit, ptr};

use super::{
    HasShape, Rows, Shape, Sink, SinkOf, Slice, Window, Word,
    routes::Routes,
    shape::check_type,
    sink::{OPEN, SEALED},
};

/// Each list is *sealed* or not. While the lists are [split](Self::split), a sealed list can only be read, and an
/// unsealed list can only be added to.
pub struct Lists<H> {
    sinks: Box<[Sink<H>]>,
    /// Maps the address of a type's description to the byte offset of its list in `sinks`.
    routes: Routes,
}

/// A list that has just got its first row.
pub struct FirstRow(usize);

// SAFETY: through `&Lists` the rows are only read. Writing takes a `Sinks`, which borrows the lists
// exclusively and stays on its thread.
unsafe impl<H: Sync> Sync for Lists<H> {}

impl<H: Copy> Lists<H> {
    pub fn new(shapes: impl Iterator<Item = &'static Shape>) -> Self {
        Self { sinks: shapes.map(Sink::new).collect(), routes: Routes::new() }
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
        Sealed(self, PhantomData)
    }

    /// Seals a list, and splits the lists. Also returns the rows of that list.
    #[inline(always)]
    pub fn split_at(&mut self, list: u32) -> (Sealed<'_, H>, Sinks<'_, H>, &Rows<H>) {
        let sink = &self.sinks[list as usize];
        sink.state.set(SEALED);
        // SAFETY: `Sinks` refuses a sealed list, and nothing can unseal it while `self` is borrowed.
        (Sealed(self, PhantomData), Sinks(self, PhantomData), unsafe { sink.peek() })
    }

    #[inline]
    pub fn split(&mut self) -> (Sealed<'_, H>, Sinks<'_, H>) {
        (Sealed(self, PhantomData), Sinks(self, PhantomData))
    }

    /// Lets [`try_push`](Self::try_push) add to `list` the words whose description is at this address.
    ///
    /// A constant may have several addresses, but an address has only one value. So comparing addresses
    /// takes the place of comparing types.
    pub fn route<D: HasShape>(&mut self, description: &'static D, list: u32) {
        check_type(self.get(list).memory.type_id, description.shape().type_id);
        let offset = u32::try_from(list as usize * size_of::<Sink<H>>()).expect("there are fewer than 2^26 lists");
        self.routes.insert(ptr::from_ref(description).addr(), offset);
    }

    /// Adds a row to the list that the word is [routed](Self::route) to, and returns that list if this is its first
    /// row. Gives the word back if it has no route, or if the list has room for fewer than two more rows.
    ///
    /// Without `SEARCHES`, only a route in its home cell is found. Most routes are in theirs.
    #[inline(always)]
    pub fn try_push<D: HasShape, const SEARCHES: bool>(
        &mut self,
        head: H,
        value: Word<D>,
    ) -> Result<Option<FirstRow>, Word<D>> {
        // Ensures that the value starts where the head ends, and that the word's excess bytes fit in the next cell.
        const { assert!(size_of::<H>() >= size_of::<u64>() && size_of::<H>().is_multiple_of(align_of::<u64>())) };
        let description = ptr::from_ref(value.info).addr();
        let offset = if SEARCHES { self.routes.get(description) } else { self.routes.get_at_home(description) };
        let Some(offset) = offset else { return Err(value) };
        // SAFETY: `route` has checked that the list exists and holds the word's type.
        let sink = unsafe { &mut *self.sinks.as_mut_ptr().byte_add(offset as usize) };
        let (address, rows) = (ptr::from_ref(sink).addr(), sink.rows());
        let row = rows.len;
        if row as u32 + 1 >= rows.memory.capacity {
            return Err(value);
        }
        let cell = rows.memory.cell(row);
        rows.len = row + 1;
        // SAFETY: the word's bytes beyond the value land in padding or in the next cell, which exists and is not
        // in use.
        unsafe {
            cell.cast::<H>().write(head);
            cell.add(size_of::<H>()).cast::<MaybeUninit<u64>>().write_unaligned(value.bytes);
        }
        Ok((row == 0).then_some(FirstRow(address)))
    }

    #[inline]
    pub fn list_of(&self, FirstRow(address): FirstRow) -> u32 {
        ((address - self.sinks.as_ptr().addr()) / size_of::<Sink<H>>()) as u32
    }
}

/// Reads the sealed lists.
#[derive(Clone, Copy)]
pub struct Sealed<'a, H>(&'a Lists<H>, PhantomData<*mut ()>);

impl<'a, H: Copy> Sealed<'a, H> {
    /// `None` if the list does not exist or is not sealed.
    #[inline]
    pub fn get(self, list: u32) -> Option<&'a Rows<H>> {
        let sink = self.0.sinks.get(list as usize).filter(|sink| sink.state.get() == SEALED)?;
        // SAFETY: `Sinks` refuses a sealed list, and nothing can unseal it during `'a`.
        Some(unsafe { sink.peek() })
    }

    /// All the rows of a list, or none unless it is sealed.
    #[inline]
    pub fn all(self, list: u32) -> Slice<'a, H> {
        self.get(list).map_or(Slice::without_values(&[]), Rows::all)
    }
}

/// Adds to the unsealed lists. Its methods panic on a sealed list, and on a list of another type.
#[derive(Clone, Copy)]
pub struct Sinks<'a, H>(&'a Lists<H>, PhantomData<*mut ()>);

impl<'a, H: Copy> Sinks<'a, H> {
    #[inline]
    pub fn of<T: 'static>(&self, list: u32) -> SinkOf<'a, H, T> {
        SinkOf { sink: self.checked(list, const { &TypeId::of::<T>() }), value: PhantomData }
    }

    /// As [`Sink::window`].
    #[inline]
    pub fn window<T: 'static>(&self, list: u32, rows: usize) -> Window<'a, H, T> {
        let (sink, next) = self.open(list, const { &TypeId::of::<T>() }, rows);
        // SAFETY: `open` has checked that the list holds `T`s.
        unsafe { Window::new(sink, next) }
    }

    // Out of line, since a game has thousands of callers, whose code must be compiled and must fit the cache.
    #[inline(never)]
    fn checked(self, list: u32, type_id: &TypeId) -> &'a Sink<H> {
        let sink = &self.0.sinks[list as usize];
        sink.check(type_id);
        sink
    }

    #[inline(never)]
    fn open(self, list: u32, type_id: &TypeId, rows: usize) -> (&'a Sink<H>, *mut u8) {
        let sink = &self.0.sinks[list as usize];
        (sink, sink.open(type_id, rows))
    }
}
