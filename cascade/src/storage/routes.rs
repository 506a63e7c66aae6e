//! A hash table by address, in which most look-ups read one cell.

use std::mem;

/// With up to `FEW` routes, the table tries up to `TRIES` multipliers to give each route its home cell.
const FEW: usize = 32;
const TRIES: usize = 64;

/// The number of cells is a power of two, and at most a quarter of them are in use.
pub(super) struct Routes {
    cells: Box<[Route]>,
    /// One less than the number of cells.
    mask: usize,
    multiplier: u32,
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct Route {
    /// 0 in an empty cell.
    address: usize,
    value: u32,
}

impl Routes {
    pub fn new() -> Self {
        Self { cells: [Route::default()].into(), mask: 0, multiplier: 0x9e37_79b9, len: 0 }
    }

    /// The cell in which the search for an address starts.
    #[inline]
    fn home_of(&self, address: usize) -> usize {
        (address as u32).wrapping_mul(self.multiplier) as usize >> 16 & self.mask
    }

    /// Finds only a route that is in its home cell.
    #[inline(always)]
    pub fn get_at_home(&self, address: usize) -> Option<u32> {
        // SAFETY: the mask keeps the cell below the length.
        let route = unsafe { self.cells.get_unchecked(self.home_of(address)) };
        (route.address == address).then_some(route.value)
    }

    #[inline]
    pub fn get(&self, address: usize) -> Option<u32> {
        let route = self.cells[self.cell_of(address)];
        (route.address == address).then_some(route.value)
    }

    /// The cell of an address, or the empty one where it belongs.
    #[inline]
    fn cell_of(&self, address: usize) -> usize {
        let mut cell = self.home_of(address);
        while ![address, 0].contains(&self.cells[cell].address) {
            cell = (cell + 1) & self.mask;
        }
        cell
    }

    /// Does nothing if the address has a route.
    pub fn insert(&mut self, address: usize, value: u32) {
        if self.get(address).is_some() {
            return;
        }
        self.len += 1;
        if 4 * self.len > self.cells.len() {
            self.rehash(4 * self.cells.len().max(64));
        }
        if !self.place(Route { address, value }) && self.len <= FEW {
            (0..TRIES).any(|_| {
                self.multiplier = self.multiplier.wrapping_mul(0x2c92_77b5);
                self.rehash(self.cells.len())
            });
        }
    }

    /// Stores the route, and tells whether it got its home cell.
    fn place(&mut self, route: Route) -> bool {
        let cell = self.cell_of(route.address);
        self.cells[cell] = route;
        cell == self.home_of(route.address)
    }

    /// Rebuilds the table with `cells` cells, and tells whether every route got its home cell.
    fn rehash(&mut self, cells: usize) -> bool {
        let old = mem::replace(&mut self.cells, vec![Route::default(); cells].into());
        self.mask = cells - 1;
        old.into_iter().filter(|route| route.address != 0).filter(|&route| !self.place(route)).count() == 0
    }
}
