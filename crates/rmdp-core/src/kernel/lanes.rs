//! The ways in which rows lie in the lanes of vectors.
//!
//! A kernel runs over the *columns* of some rows, and reduces each row to a number, which it again holds in
//! a vector. Where a vector runs along one row, that number is in all of its lanes.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::vector::{Real, Scalar, Vector, Wide};

pub(crate) type MaskOf<L> = <<L as Lanes>::Vector as Vector>::Mask;

pub(crate) trait Lanes: Copy {
    type Real: Real;
    type Vector: Vector<Real = Self::Real>;
    /// What a slice of these rows' numbers is made of.
    type Cell: Copy;

    fn splat(self, number: f64) -> Self::Vector;
    fn columns(self) -> Range<usize>;
    /// Each row's number of outcomes.
    fn lengths(self) -> Self::Vector;
    /// The index within its row of each entry of `column`.
    fn places(self, column: usize) -> Self::Vector;
    /// `vector`, with 0 in the lanes that only pad `column`.
    fn listed(self, column: usize, vector: Self::Vector) -> Self::Vector;

    /// Pads with copies of the row's other outcomes.
    fn outcomes(self, cells: &[Self::Cell], column: usize) -> Self::Vector;
    fn store(self, cells: &mut [Self::Cell], column: usize, vector: Self::Vector);

    /// Pads with zeros.
    #[inline(always)]
    fn weights(self, cells: &[Self::Cell], column: usize) -> Self::Vector {
        self.outcomes(cells, column)
    }

    /// The radius or level that `of_row` gives for each row's index.
    #[inline(always)]
    fn parameter(self, of_row: impl Fn(usize) -> f64) -> Self::Vector {
        self.splat(of_row(0))
    }

    /// The weights that `of_row` gives for each row's index, in `spare` if they must be rearranged.
    fn arrange<'a>(
        self,
        of_row: impl Fn(usize) -> &'a [f64],
        spare: &'a mut [Self::Cell],
    ) -> &'a [Self::Cell];

    /// Finishes a sum over the columns.
    #[inline(always)]
    fn sum(self, vector: Self::Vector) -> Self::Vector {
        vector
    }

    /// Finishes a maximum over the columns.
    #[inline(always)]
    fn highest(self, vector: Self::Vector) -> Self::Vector {
        vector
    }

    #[inline(always)]
    fn lowest(self, vector: Self::Vector) -> Self::Vector {
        -self.highest(-vector)
    }
}

/// One row of this length, an outcome at a time.
#[derive(Clone, Copy)]
pub(crate) struct OneByOne(pub usize);

impl Lanes for OneByOne {
    type Real = f64;
    type Vector = Scalar;
    type Cell = f64;

    #[inline(always)]
    fn splat(self, number: f64) -> Scalar {
        Scalar(number)
    }

    #[inline(always)]
    fn columns(self) -> Range<usize> {
        0..self.0
    }

    #[inline(always)]
    fn lengths(self) -> Scalar {
        self.places(self.0)
    }

    #[inline(always)]
    fn places(self, column: usize) -> Scalar {
        Scalar(column as i64 as f64)
    }

    #[inline(always)]
    fn listed(self, _: usize, vector: Scalar) -> Scalar {
        vector
    }

    #[inline(always)]
    fn outcomes(self, cells: &[f64], column: usize) -> Scalar {
        Scalar(cells[column])
    }

    #[inline(always)]
    fn store(self, cells: &mut [f64], column: usize, vector: Scalar) {
        cells[column] = vector.0;
    }

    #[inline(always)]
    fn arrange<'a>(self, of_row: impl Fn(usize) -> &'a [f64], _: &'a mut [f64]) -> &'a [f64] {
        of_row(0)
    }
}

/// One row that fills at least a vector, with the lanes along it. Its last vector overlaps the one before.
#[derive(Clone, Copy)]
pub(crate) struct Along<S: Simd> {
    length: usize,
    /// 0, 1, 2, …
    offsets: Wide<S, f64>,
}

impl<S: Simd> Along<S> {
    #[inline(always)]
    pub fn new(simd: S, length: usize) -> Self {
        Self { length, offsets: Wide(SimdBase::from_fn(simd, |lane| lane as f64)) }
    }

    #[inline(always)]
    fn overlaps(self, column: usize) -> bool {
        (column + 1) * f64::LANES > self.length
    }

    #[inline(always)]
    fn entries(self, column: usize) -> Range<usize> {
        let start = (column * f64::LANES).min(self.length - f64::LANES);
        start..start + f64::LANES
    }

    /// The lanes of the last vector that are not in the one before.
    #[inline(always)]
    fn fresh(self) -> MaskOf<Self> {
        self.offsets.ge((f64::LANES - self.length % f64::LANES) as f64)
    }
}

impl<S: Simd> Lanes for Along<S> {
    type Real = f64;
    type Vector = Wide<S, f64>;
    type Cell = f64;

    #[inline(always)]
    fn splat(self, number: f64) -> Self::Vector {
        self.offsets.splat(number)
    }

    #[inline(always)]
    fn columns(self) -> Range<usize> {
        0..self.length.div_ceil(f64::LANES)
    }

    #[inline(always)]
    fn lengths(self) -> Self::Vector {
        self.splat(self.length as f64)
    }

    #[inline(always)]
    fn places(self, column: usize) -> Self::Vector {
        self.offsets + self.entries(column).start as i64 as f64
    }

    #[inline(always)]
    fn listed(self, column: usize, vector: Self::Vector) -> Self::Vector {
        if self.overlaps(column) { vector.only_if(self.fresh()) } else { vector }
    }

    #[inline(always)]
    fn outcomes(self, cells: &[f64], column: usize) -> Self::Vector {
        Wide(SimdBase::from_slice(self.offsets.0.token(), &cells[self.entries(column)]))
    }

    #[inline(always)]
    fn weights(self, cells: &[f64], column: usize) -> Self::Vector {
        self.listed(column, self.outcomes(cells, column))
    }

    #[inline(always)]
    fn store(self, cells: &mut [f64], column: usize, mut vector: Self::Vector) {
        if self.overlaps(column) {
            vector.set_if(!self.fresh(), self.outcomes(cells, column));
        }
        vector.0.store_slice(&mut cells[self.entries(column)]);
    }

    #[inline(always)]
    fn arrange<'a>(self, of_row: impl Fn(usize) -> &'a [f64], _: &'a mut [f64]) -> &'a [f64] {
        of_row(0)
    }

    #[inline(always)]
    fn sum(self, vector: Self::Vector) -> Self::Vector {
        self.splat(vector.0.reduce_sum())
    }

    #[inline(always)]
    fn highest(self, vector: Self::Vector) -> Self::Vector {
        self.splat(vector.0.reduce_max())
    }
}

/// One entry of each of the rows that lie across the lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Column<T: Real>(pub T::Array);

impl<T: Real> Column<T> {
    #[inline(always)]
    pub fn of<N: Copy + Into<f64>>(numbers: &[N]) -> Self {
        let mut column = Self::default();
        column
            .0
            .as_mut()
            .iter_mut()
            .zip(&numbers[..T::LANES])
            .for_each(|(own, &number)| *own = T::of(number.into()));
        column
    }

    #[inline(always)]
    pub fn write<N: Real>(self, numbers: &mut [N]) {
        numbers[..T::LANES]
            .iter_mut()
            .zip(self.0.as_ref())
            .for_each(|(number, own)| *number = N::of(own.widened()));
    }
}

/// A row in each lane. Their cells come padded to the longest.
#[derive(Clone, Copy)]
pub(crate) struct Across<S: Simd, T: Real> {
    width: usize,
    lengths: Wide<S, T>,
}

impl<S: Simd, T: Real> Across<S, T> {
    #[inline(always)]
    pub fn new(simd: S, lengths: &Column<T>) -> Self {
        let lengths = T::Vector::from_slice(simd, lengths.0.as_ref());
        Self { width: lengths.reduce_max().widened() as u8 as usize, lengths: Wide(lengths) }
    }

    #[inline(always)]
    pub fn load(self, column: &Column<T>) -> Wide<S, T> {
        Wide(SimdBase::from_slice(self.lengths.0.token(), column.0.as_ref()))
    }

    #[inline(always)]
    pub fn unload(vector: Wide<S, T>) -> Column<T> {
        let mut column = Column::<T>::default();
        vector.0.store_slice(column.0.as_mut());
        column
    }
}

impl<S: Simd, T: Real> Lanes for Across<S, T> {
    type Real = T;
    type Vector = Wide<S, T>;
    type Cell = Column<T>;

    #[inline(always)]
    fn splat(self, number: f64) -> Self::Vector {
        self.lengths.splat(number)
    }

    #[inline(always)]
    fn columns(self) -> Range<usize> {
        0..self.width
    }

    #[inline(always)]
    fn lengths(self) -> Self::Vector {
        self.lengths
    }

    #[inline(always)]
    fn places(self, column: usize) -> Self::Vector {
        self.splat(f64::from(column as i32))
    }

    #[inline(always)]
    fn listed(self, column: usize, vector: Self::Vector) -> Self::Vector {
        vector.only_if(self.places(column).lt(self.lengths))
    }

    #[inline(always)]
    fn outcomes(self, cells: &[Column<T>], column: usize) -> Self::Vector {
        self.load(&cells[column])
    }

    #[inline(always)]
    fn store(self, cells: &mut [Column<T>], column: usize, vector: Self::Vector) {
        cells[column] = Self::unload(vector);
    }

    #[inline(always)]
    fn parameter(self, of_row: impl Fn(usize) -> f64) -> Self::Vector {
        let mut column = Column::<T>::default();
        for lane in 0..T::LANES {
            column.0[lane] = T::of_parameter(of_row(lane));
        }
        self.load(&column)
    }

    #[inline(always)]
    fn arrange<'a>(self, of_row: impl Fn(usize) -> &'a [f64], spare: &'a mut [Column<T>]) -> &'a [Column<T>] {
        let spare = &mut spare[..self.width];
        spare.fill(Column::default());
        for lane in 0..T::LANES {
            spare.iter_mut().zip(of_row(lane)).for_each(|(column, &weight)| column.0[lane] = T::of(weight));
        }
        spare
    }
}
