//! Many short rows at once, each in a lane of a vector.

use fearless_simd::{Level, Simd, dispatch};

use super::maximize::{Maximize, Maximum, Rows};
use crate::Model;
use crate::kernel::{Across, Column, Lanes, Real, Vector, Weighted};

const ROWS: usize = 64;

/// A built-in set's support function for [`Tiles`], from [`UncertaintySet::tiled`](super::UncertaintySet::tiled).
#[derive(Clone, Copy)]
pub struct Tiled<'a>(&'a dyn OnTiles);

impl<'a> Tiled<'a> {
    pub(super) fn new(set: &'a impl Maximize) -> Self {
        Self(set)
    }
}

trait OnTiles: Send + Sync {
    fn run(&self, tiles: &mut Tiles, level: Level, accuracy: f64);
}

impl<M: Maximize> OnTiles for M {
    fn run(&self, tiles: &mut Tiles, level: Level, accuracy: f64) {
        match tiles.precision {
            Precision::Single => {
                dispatch!(level, simd => tiles.run(simd, |tiles| &mut tiles.single, self, accuracy))
            }
            Precision::Double => {
                dispatch!(level, simd => tiles.run(simd, |tiles| &mut tiles.double, self, accuracy))
            }
        }
    }
}

/// The precision of [`Tiles`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Twice the rows at a time, for those that it [suits](Self::suits).
    Single,
    /// For any row.
    #[default]
    Double,
}

impl Precision {
    /// Whether it has the range for the rows of `model`, with outcomes of about this `size`. One that is far
    /// larger may give a value that is not finite.
    pub fn suits(self, model: &Model, size: f64) -> bool {
        self == Self::Double || model.least_probability() >= 1e-15 && (1e-15..1e15).contains(&size)
    }

    /// The rounding to allow for each of a row's outcomes of this `size`, and for 8 more.
    #[inline(always)]
    pub fn rounding(self, size: f64) -> f64 {
        match self {
            Self::Single => f64::from(f32::EPSILON) * size + f64::from(f32::MIN_POSITIVE),
            Self::Double => f64::EPSILON * size,
        }
    }
}

/// Rows in tiles of 8, or 16 in single precision, whose support functions are found together.
///
/// [`load`](Self::load) the rows and set their inputs, [`maximize`](Self::maximize), and read the results. Each
/// array has an entry for each row, in the order of loading.
pub struct Tiles {
    /// Input: the row's pair.
    pub pairs: [usize; ROWS],
    /// Input: the best outcome that it does not list, or −∞.
    pub unlisted: [f64; ROWS],
    /// Input and result: as [`Scratch::warm_start`](super::Scratch::warm_start).
    pub warm_starts: [f32; ROWS],
    /// Result: [`Worst::value`](super::Worst::value).
    pub values: [f64; ROWS],
    /// Result: [`Worst::error`](super::Worst::error).
    pub errors: [f64; ROWS],
    /// Result: the largest size of its outcomes.
    pub sizes: [f64; ROWS],
    /// Result: the highest of them.
    pub tops: [f64; ROWS],
    /// Result: the probability of the unlisted outcome.
    pub jumps: [f64; ROWS],
    precision: Precision,
    count: usize,
    /// The columns that each tile has room for.
    stride: usize,
    lengths: [u8; ROWS],
    single: Columns<f32>,
    double: Columns<f64>,
}

#[derive(Default)]
struct Columns<T: Real> {
    nominal: Vec<Column<T>>,
    outcomes: Vec<Column<T>>,
    reply: Vec<Column<T>>,
    spare: [Vec<Column<T>>; 2],
}

impl Default for Tiles {
    fn default() -> Self {
        let ([values, errors, sizes, tops, jumps], (precision, single, double)) =
            ([[0.0; ROWS]; 5], Default::default());
        let (pairs, unlisted, warm_starts) = ([0; ROWS], [f64::NEG_INFINITY; ROWS], [f32::NAN; ROWS]);
        Self {
            pairs,
            unlisted,
            warm_starts,
            values,
            errors,
            sizes,
            tops,
            jumps,
            precision,
            count: 0,
            stride: 0,
            lengths: [0; ROWS],
            single,
            double,
        }
    }
}

impl Tiles {
    /// The most rows.
    pub const ROWS: usize = ROWS;
    /// The most outcomes in a row. Longer rows fill vectors by themselves.
    pub const LONGEST_ROW: usize = 48;

    /// Takes `count` rows, none longer than `longest`, whose nominal probabilities and outcomes `row` gives.
    ///
    /// # Panics
    /// If there are too many rows, or one is too long.
    #[inline]
    pub fn load<'r, I: Iterator<Item = f64>>(
        &mut self,
        precision: Precision,
        (count, longest): (usize, usize),
        row: impl Fn(usize) -> (&'r [f64], I),
    ) {
        assert!(longest <= Self::LONGEST_ROW, "the rows are too long for a tile");
        (self.precision, self.count, self.stride) = (precision, count, longest);
        match precision {
            Precision::Single => self.single.load(longest, &mut self.lengths[..count], row),
            Precision::Double => self.double.load(longest, &mut self.lengths[..count], row),
        }
    }

    /// Finds each row's support function, within `accuracy` if the set iterates.
    pub fn maximize(&mut self, set: Tiled<'_>, accuracy: f64) {
        set.0.run(self, Level::new(), accuracy);
    }

    /// Hands nature's probability for each outcome of `row` to `write`, with an item of `out`.
    #[inline(always)]
    pub fn reply<W>(&self, row: usize, out: impl Iterator<Item = W>, write: impl FnMut(W, f64)) {
        match self.precision {
            Precision::Single => self.single.reply(row, self.stride, out, write),
            Precision::Double => self.double.reply(row, self.stride, out, write),
        }
    }

    #[inline(always)]
    fn run<S: Simd, T: Real>(
        &mut self,
        simd: S,
        own: impl Fn(&mut Self) -> &mut Columns<T>,
        set: &impl Maximize,
        accuracy: f64,
    ) {
        let (count, stride, first_pair) = (self.count, self.stride, self.pairs[0]);
        let padding = count..count.next_multiple_of(T::LANES);
        self.lengths[padding.clone()].fill(0);
        self.pairs[padding].fill(first_pair);
        let mut columns = std::mem::take(own(self));
        for first in (0..count).step_by(T::LANES) {
            let rows = first..first + T::LANES;
            let lanes = Across::<S, T>::new(simd, &Column::of(&self.lengths[rows.clone()]));
            let own = first / T::LANES * stride..first / T::LANES * stride + lanes.columns().len();
            let (weights, outcomes) = (&mut columns.nominal[own.clone()], &mut columns.outcomes[own.clone()]);
            let (sizes, tops) = pad(lanes, weights, outcomes);
            let [one, other] = &mut columns.spare;
            let tile = Rows {
                nominal: Weighted { lanes, weights, outcomes },
                pairs: &self.pairs[rows.clone()],
                unlisted: lanes.load(&Column::of(&self.unlisted[rows.clone()])),
                warm_start: lanes.load(&Column::of(&self.warm_starts[rows.clone()])),
                accuracy,
                spare: [one, other],
            };
            let Maximum { value, error, jump, warm_start } = set.maximize(tile, &mut columns.reply[own]);
            Across::unload(value).write(&mut self.values[rows.clone()]);
            Across::unload(error).write(&mut self.errors[rows.clone()]);
            Across::unload(jump).write(&mut self.jumps[rows.clone()]);
            Across::unload(tops).write(&mut self.tops[rows.clone()]);
            Across::unload(sizes).write(&mut self.sizes[rows.clone()]);
            Across::unload(warm_start).write(&mut self.warm_starts[rows]);
        }
        *own(self) = columns;
    }
}

/// Fills each row up with copies of its first outcome, of no weight, and an empty lane with one sure outcome of 0.
/// Returns the size of each row's outcomes, and the highest.
#[inline(always)]
fn pad<L: Lanes>(lanes: L, weights: &mut [L::Cell], outcomes: &mut [L::Cell]) -> (L::Vector, L::Vector) {
    let is_empty = lanes.lengths().eq(0.0);
    let first = lanes.outcomes(outcomes, 0).only_if(!is_empty);
    let (mut bottom, mut top) = (first, first);
    let mut filler = lanes.splat(1.0).only_if(is_empty);
    for column in lanes.columns() {
        let is_listed = lanes.places(column).lt(lanes.lengths());
        let (p, z) =
            (lanes.weights(weights, column), lanes.outcomes(outcomes, column).if_else(is_listed, first));
        lanes.store(weights, column, p.if_else(is_listed, std::mem::replace(&mut filler, lanes.splat(0.0))));
        lanes.store(outcomes, column, z);
        (bottom, top) = (bottom.min(z), top.max(z));
    }
    (top.max(-bottom), top)
}

impl<T: Real> Columns<T> {
    #[inline]
    fn load<'r, I: Iterator<Item = f64>>(
        &mut self,
        stride: usize,
        lengths: &mut [u8],
        row: impl Fn(usize) -> (&'r [f64], I),
    ) {
        if self.spare[0].len() < stride {
            self.spare.iter_mut().for_each(|columns| columns.resize(stride, Column::default()));
            for columns in [&mut self.nominal, &mut self.outcomes, &mut self.reply] {
                columns.resize(stride * ROWS / T::LANES, Column::default());
            }
        }
        transpose(&mut self.nominal, &mut self.outcomes, stride, lengths, row);
    }

    #[inline(always)]
    fn reply<W>(
        &self,
        row: usize,
        stride: usize,
        out: impl Iterator<Item = W>,
        mut write: impl FnMut(W, f64),
    ) {
        let columns = &self.reply[row / T::LANES * stride..];
        out.zip(columns).for_each(|(out, column)| write(out, column.0[row % T::LANES].widened()));
    }
}

/// A function of its own, so that the compiler knows that its writes change nothing that `row` reads.
#[inline(never)]
fn transpose<'r, T: Real, I: Iterator<Item = f64>>(
    nominal: &mut [Column<T>],
    outcomes: &mut [Column<T>],
    stride: usize,
    lengths: &mut [u8],
    row: impl Fn(usize) -> (&'r [f64], I),
) {
    for (index, length) in lengths.iter_mut().enumerate() {
        let ((probabilities, own), first, lane) = (row(index), index / T::LANES * stride, index % T::LANES);
        let range = first..first + probabilities.len();
        let columns = nominal[range.clone()].iter_mut().zip(&mut outcomes[range]);
        for ((p, z), (&probability, outcome)) in columns.zip(probabilities.iter().zip(own)) {
            (p.0[lane], z.0[lane]) = (T::of(probability), T::of(outcome));
        }
        *length = probabilities.len() as u8;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::kernel::tests::instruction_sets;
    use crate::sets::*;
    use crate::{Model, ModelBuilder, Objective};

    const STATES: usize = 64;

    /// One row for each state, with zeros and rare outcomes among its probabilities.
    fn model(rng: &mut ChaCha8Rng) -> Model {
        let mut builder = ModelBuilder::new(STATES, 1, Objective::Minimize).unwrap();
        for state in 0..STATES {
            let length = 1 + rng.random_range(0..Tiles::LONGEST_ROW) / rng.random_range(1..12);
            let weight = |index| {
                rng.random_range(0.1..1.0) * [1.0, 1.0, 1e-9, 0.0][index * rng.random_range(0..4) % 4]
            };
            let weights: Vec<f64> = (0..length).map(weight).collect();
            for (target, weight) in weights.iter().enumerate() {
                builder.transition(state, 0, target, weight / weights.iter().sum::<f64>(), 0.0).unwrap();
            }
        }
        builder.build().unwrap()
    }

    fn sets(model: &Model, rng: &mut ChaCha8Rng) -> Vec<Box<dyn UncertaintySet>> {
        let choices = [0.0, 1e-60, 1e-9, 0.02, 0.3, 1.0];
        let radii: Vec<f64> = (0..STATES).map(|_| choices[rng.random_range(0..choices.len())]).collect();
        let mapped = |f: fn(f64) -> f64| radii.iter().copied().map(f).collect::<Vec<_>>();
        let (lower, upper) =
            model.parts().probabilities.iter().map(|p| (0.8 * p, (p + 0.01).min(1.0))).unzip();
        vec![
            Box::new(Contamination::new(radii.clone()).unwrap()),
            Box::new(TotalVariation::new(radii.clone()).unwrap()),
            Box::new(TotalVariation::new(0.1).unwrap().with_support(Support::Listed)),
            Box::new(LInfinity::new(radii.clone()).unwrap()),
            Box::new(Cvar::new(mapped(|radius| radius.max(1e-300))).unwrap()),
            Box::new(ChiSquare::new(radii.clone()).unwrap()),
            Box::new(ChiSquare::new(mapped(|radius| 1e100_f64.powf(radius))).unwrap()),
            Box::new(KullbackLeibler::new(radii.clone()).unwrap()),
            Box::new(KullbackLeibler::new(mapped(|radius| 30.0 * radius)).unwrap()),
            Box::new(Interval::new(model, lower, upper).unwrap()),
        ]
    }

    fn check(
        model: &Model,
        set: &dyn UncertaintySet,
        values: &[f64],
        count: usize,
        precision: Precision,
        level: Level,
    ) {
        let (sweep, mut tiles) = (Sweep::new(set, values, 0), Tiles::default());
        let row = |pair| {
            let targets = model.targets(pair);
            sweep.row(pair, targets, model.probabilities(pair), &values[..targets.len()])
        };
        for row in (0..count).map(row) {
            tiles.pairs[row.pair] = row.pair;
            tiles.unlisted[row.pair] = row.best_unlisted().map_or(f64::NEG_INFINITY, |(_, outcome)| outcome);
            tiles.warm_starts[row.pair] = [f32::NAN, 0.0, 2.0][row.pair % 3];
        }
        tiles.load(precision, (count, model.longest_row()), |pair| {
            (row(pair).nominal, row(pair).outcomes.iter().copied())
        });
        set.tiled().unwrap().0.run(&mut tiles, level, 0.0);
        for (index, row) in (0..count).map(row).enumerate() {
            let (plain, jump) = (set.support(&row, &mut Scratch::default(), None), tiles.jumps[index]);
            let rounding = (row.nominal.len() + 8) as f64 * precision.rounding(1.0);
            let allowed = plain.error + tiles.errors[index] + 2.0 * rounding;
            assert!(
                (tiles.values[index] - plain.value).abs() <= allowed,
                "{} against {plain:?}",
                tiles.values[index]
            );

            let mut reply = vec![0.0; row.nominal.len()];
            tiles.reply(index, reply.iter_mut(), |out, q| *out = q);
            let jumped = row.best_unlisted().map_or(0.0, |(_, outcome)| jump * outcome);
            assert!(reply.iter().all(|&q| q >= 0.0), "{reply:?}");
            assert!((reply.iter().sum::<f64>() + jump - 1.0).abs() <= 4.0 * rounding, "{reply:?}");
            assert!((crate::kernel::dot(&reply, row.outcomes) + jumped - plain.value).abs() <= 4.0 * allowed);
        }
    }

    #[test]
    fn a_tile_gives_what_each_row_does_alone_in_both_precisions() {
        for seed in 0..20 {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            let model = model(rng);
            let levels = [4, 1 << 30][seed as usize % 2];
            let values: Vec<f64> =
                (0..STATES).map(|_| -f64::from(rng.random_range(0..levels)) / f64::from(levels)).collect();
            for set in sets(&model, rng) {
                for level in instruction_sets() {
                    for precision in [Precision::Single, Precision::Double] {
                        check(&model, &*set, &values, STATES - seed as usize, precision, level);
                    }
                }
            }
        }
    }
}
