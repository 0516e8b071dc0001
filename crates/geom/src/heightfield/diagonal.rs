//! How a cell is cut into two triangles. Every query takes the rule from here.

use serde::{Deserialize, Serialize};

/// Which diagonal splits the cell `(i, j)` of a [`Heightfield`](crate::Heightfield).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Diagonal {
    /// From `(i + 1, j)` to `(i, j + 1)`.
    #[default]
    Falling,
    /// From `(i, j)` to `(i + 1, j + 1)`.
    Rising,
    /// Rising where `i + j` is even, and falling elsewhere.
    Alternating,
}

impl Diagonal {
    /// The two corners of a cell that are off its diagonal, as offsets of 0 or 1 from `(i, j)`. Each is the right
    /// angle of one triangle, whose other corners are its neighbours along x and y.
    #[inline]
    pub(super) fn right_angles(self, i: usize, j: usize) -> [[usize; 2]; 2] {
        let rising = match self {
            Self::Falling => false,
            Self::Rising => true,
            Self::Alternating => (i + j).is_multiple_of(2),
        };
        [[usize::from(rising), 0], [usize::from(!rising), 1]]
    }
}
