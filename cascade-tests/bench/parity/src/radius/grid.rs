//! The grids that a user of an ECS keeps by hand. A cell holds its members' positions too, so a
//! look-up reads no component.

use rustc_hash::FxHashMap;

use super::{Point, RADIUS, SIDE, is_near};

const CELLS: i32 = SIDE / RADIUS;

#[inline]
fn cell_of([x, y]: Point) -> u32 {
    (y / RADIUS * CELLS + x / RADIUS) as u32
}

pub trait Grid<E: Copy + PartialEq>: Default + 'static {
    fn cell(&self, cell: u32) -> &[(E, Point)];
    fn cell_mut(&mut self, cell: u32) -> &mut Vec<(E, Point)>;

    fn of(members: impl Iterator<Item = (E, Point)>) -> Self {
        let mut grid = Self::default();
        members.for_each(|member| grid.cell_mut(cell_of(member.1)).push(member));
        grid
    }

    #[inline]
    fn shift(&mut self, entity: E, from: Point, to: Point) {
        let members = self.cell_mut(cell_of(from));
        let position = members.iter().position(|member| member.0 == entity).expect("it is in its cell");
        if cell_of(from) == cell_of(to) {
            members[position].1 = to;
        } else {
            members.swap_remove(position);
            self.cell_mut(cell_of(to)).push((entity, to));
        }
    }

    /// The sum of `index` over the entities near `centre`.
    #[inline]
    fn sum_near(&self, centre: Point, index: impl Fn(E) -> u32) -> u32 {
        let [columns, rows] = centre.map(|at| (at / RADIUS - 1).max(0)..(at / RADIUS + 2).min(CELLS));
        let mut sum = 0;
        for row in rows {
            for column in columns.clone() {
                let members = self.cell((row * CELLS + column) as u32).iter();
                sum += members.filter(|member| is_near(member.1, centre)).map(|member| index(member.0)).sum::<u32>();
            }
        }
        sum
    }
}

/// For a world whose bounds are known.
pub struct Dense<E>(Vec<Vec<(E, Point)>>);

impl<E> Default for Dense<E> {
    fn default() -> Self {
        Self((0..CELLS * CELLS).map(|_| Vec::new()).collect())
    }
}

impl<E: Copy + PartialEq + 'static> Grid<E> for Dense<E> {
    #[inline]
    fn cell(&self, cell: u32) -> &[(E, Point)] {
        &self.0[cell as usize]
    }

    #[inline]
    fn cell_mut(&mut self, cell: u32) -> &mut Vec<(E, Point)> {
        &mut self.0[cell as usize]
    }
}

/// For a world that is sparse or has no bounds.
pub type Hashed<E> = FxHashMap<u32, Vec<(E, Point)>>;

impl<E: Copy + PartialEq + 'static> Grid<E> for Hashed<E> {
    #[inline]
    fn cell(&self, cell: u32) -> &[(E, Point)] {
        self.get(&cell).map_or(&[], Vec::as_slice)
    }

    #[inline]
    fn cell_mut(&mut self, cell: u32) -> &mut Vec<(E, Point)> {
        self.entry(cell).or_default()
    }
}
