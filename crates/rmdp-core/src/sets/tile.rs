//! Many short rows at once, each in a lane of a vector.

use fearless_simd::{Level, Simd, dispatch};

use super::Worst;
use super::maximize::{Maximize, Maximum, Rows};
use crate::Model;
use crate::kernel::{Across, Column, Lanes, Real, Vector, Weighted};

const MOST_ROWS: usize = f32::LANES;

/// A built-in set's support function for a [`Tile`], from [`UncertaintySet::tiled`](super::UncertaintySet::tiled).
#[derive(Clone, Copy)]
pub struct Tiled<'a>(&'a dyn OnTile);

impl<'a> Tiled<'a> {
    pub(super) fn new(set: &'a impl Maximize) -> Self {
        Self(set)
    }
}

trait OnTile: Send + Sync {
    fn run(&self, tile: &mut Tile, level: Level, accuracy: f64);
}

impl<M: Maximize> OnTile for M {
    fn run(&self, tile: &mut Tile, level: Level, accuracy: f64) {
        let Tile { single, double, precision, pairs, count } = tile;
        match precision {
            Precision::Single => dispatch!(level, simd => single.run(simd, self, pairs, *count, accuracy)),
            Precision::Double => dispatch!(level, simd => double.run(simd, self, pairs, *count, accuracy)),
        }
    }
}

/// The precision of a [`Tile`].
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

/// Up to 8 rows, or 16 in single precision, whose support functions are found together.
///
/// [`push`](Self::push) rows until it [is full](Self::is_full), [`maximize`](Self::maximize), read each row's
/// results by the order in which it came, and [`clear`](Self::clear).
#[derive(Default)]
pub struct Tile {
    precision: Precision,
    count: usize,
    pairs: [usize; MOST_ROWS],
    single: Columns<f32>,
    double: Columns<f64>,
}

/// What a tile found for one row.
#[derive(Clone, Copy, Debug)]
pub struct TileResult {
    /// The support function.
    pub worst: Worst,
    /// The largest size of the row's outcomes.
    pub size: f64,
    /// The probability of the unlisted outcome.
    pub jump: f64,
    /// What to start from next time.
    pub warm_start: f32,
}

/// Evaluates `$work` on the columns of the tile's precision.
macro_rules! in_precision {
    ($tile:ident, $columns:pat => $work:expr) => {
        match *$tile {
            Tile { precision: Precision::Single, single: $columns, .. } => $work,
            Tile { precision: Precision::Double, double: $columns, .. } => $work,
        }
    };
}

impl Tile {
    /// The most outcomes in a row. Longer rows fill vectors by themselves.
    pub const LONGEST_ROW: usize = 48;

    /// Removes the rows, and sets the precision of the next ones.
    #[inline]
    pub fn clear(&mut self, precision: Precision) {
        (self.precision, self.count) = (precision, 0);
    }

    /// Whether another row would not fit.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.count == if self.precision == Precision::Single { f32::LANES } else { f64::LANES }
    }

    /// Adds the row of `pair`, with the best outcome that it does not list, or −∞, and a warm start or NaN.
    ///
    /// # Panics
    /// If the tile is full, or the row is longer than [`LONGEST_ROW`](Self::LONGEST_ROW).
    #[inline(always)]
    pub fn push(
        &mut self,
        pair: usize,
        nominal: &[f64],
        outcomes: impl Iterator<Item = f64>,
        unlisted: f64,
        warm_start: f32,
    ) {
        let lane = self.count;
        (self.pairs[lane], self.count) = (pair, lane + 1);
        in_precision!(self, ref mut columns => columns.set(lane, nominal, outcomes, unlisted, warm_start));
    }

    /// Finds each row's support function, within `accuracy` if the set iterates.
    #[inline]
    pub fn maximize(&mut self, set: Tiled<'_>, accuracy: f64) {
        self.maximize_on(Level::new(), set, accuracy);
    }

    #[inline]
    pub(crate) fn maximize_on(&mut self, level: Level, set: Tiled<'_>, accuracy: f64) {
        set.0.run(self, level, accuracy);
    }

    /// The results for the row in `lane`.
    #[inline(always)]
    pub fn result(&self, lane: usize) -> TileResult {
        in_precision!(self, ref columns => TileResult {
            worst: Worst { value: columns.value.0[lane].widened(), error: columns.error.0[lane].widened() },
            size: columns.size.0[lane].widened(),
            jump: columns.jump.0[lane].widened(),
            warm_start: columns.warm_start.0[lane].widened() as f32,
        })
    }

    /// Hands nature's probability for each outcome of the row in `lane` to `write`, with its entry of `out`.
    #[inline(always)]
    pub fn reply<W>(&self, lane: usize, out: impl Iterator<Item = W>, mut write: impl FnMut(W, f64)) {
        in_precision!(self, ref columns => {
            assert!(lane < columns.lengths.0.len());
            out.zip(&columns.reply).for_each(|(out, column)| write(out, column.0[lane].widened()));
        });
    }
}

#[derive(Default)]
struct Columns<T: Real> {
    nominal: Vec<Column<T>>,
    outcomes: Vec<Column<T>>,
    reply: Vec<Column<T>>,
    spare: [Vec<Column<T>>; 2],
    lengths: Column<T>,
    unlisted: Column<T>,
    warm_start: Column<T>,
    value: Column<T>,
    error: Column<T>,
    size: Column<T>,
    jump: Column<T>,
}

impl<T: Real> Columns<T> {
    #[inline(always)]
    fn set(
        &mut self,
        lane: usize,
        nominal: &[f64],
        outcomes: impl Iterator<Item = f64>,
        unlisted: f64,
        warm_start: f32,
    ) {
        if nominal.len() > self.nominal.len() {
            self.widen(nominal.len());
        }
        self.lengths.0[lane] = T::of(f64::from(nominal.len() as i32));
        (self.unlisted.0[lane], self.warm_start.0[lane]) = (T::of(unlisted), T::of(warm_start.into()));
        let columns = self.nominal.iter_mut().zip(&mut self.outcomes);
        for ((p, z), (&probability, outcome)) in columns.zip(nominal.iter().zip(outcomes)) {
            (p.0[lane], z.0[lane]) = (T::of(probability), T::of(outcome));
        }
    }

    #[cold]
    fn widen(&mut self, width: usize) {
        assert!(width <= Tile::LONGEST_ROW, "the row is too long for a tile");
        for columns in
            [&mut self.nominal, &mut self.outcomes, &mut self.reply].into_iter().chain(&mut self.spare)
        {
            columns.resize(width.next_multiple_of(8), Column::default());
        }
    }

    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        set: &impl Maximize,
        pairs: &mut [usize],
        count: usize,
        accuracy: f64,
    ) {
        for lane in count..T::LANES {
            pairs[lane] = pairs[0];
            self.set(lane, &[1.0], std::iter::once(0.0), f64::NEG_INFINITY, f32::NAN);
        }
        let lanes = Across::new(simd, &self.lengths);
        let width = lanes.columns().len();
        let (weights, outcomes) = (&mut self.nominal[..width], &mut self.outcomes[..width]);
        let (first, mut size) = (lanes.load(&outcomes[0]), lanes.splat(0.0));
        for column in lanes.columns() {
            let is_listed = lanes.places(column).lt(lanes.lengths());
            let (p, z) =
                (lanes.load(&weights[column]), lanes.load(&outcomes[column]).if_else(is_listed, first));
            lanes.store(weights, column, p.only_if(is_listed));
            lanes.store(outcomes, column, z);
            size = size.max(z.abs());
        }
        let [one, other] = &mut self.spare;
        let rows = Rows {
            nominal: Weighted { lanes, weights, outcomes },
            pairs,
            unlisted: lanes.load(&self.unlisted),
            warm_start: lanes.load(&self.warm_start),
            accuracy,
            spare: [one, other],
        };
        let Maximum { value, error, jump, warm_start } = set.maximize(rows, &mut self.reply[..width]);
        (self.value, self.error, self.size) =
            (Across::unload(value), Across::unload(error), Across::unload(size));
        (self.jump, self.warm_start) = (Across::unload(jump), Across::unload(warm_start));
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
            let length = 1 + rng.random_range(0..Tile::LONGEST_ROW) / rng.random_range(1..12);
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

    /// Runs the rows from `first` on as a tile, and returns how many it took.
    fn check(
        model: &Model,
        set: &dyn UncertaintySet,
        values: &[f64],
        first: usize,
        tile: &mut Tile,
        level: Level,
    ) -> usize {
        let sweep = Sweep::new(set, values, 0);
        let row = |pair| {
            let targets = model.targets(pair);
            sweep.row(pair, targets, model.probabilities(pair), &values[..targets.len()])
        };
        for row in (first..STATES.min(first + 13)).map(row) {
            if !tile.is_full() {
                let unlisted = row.best_unlisted().map_or(f64::NEG_INFINITY, |(_, outcome)| outcome);
                let warm_start = [f32::NAN, 0.0, 2.0][row.pair % 3];
                tile.push(row.pair, row.nominal, row.outcomes.iter().copied(), unlisted, warm_start);
            }
        }
        tile.maximize_on(level, set.tiled().unwrap(), 0.0);
        for (lane, row) in (first..first + tile.count).map(row).enumerate() {
            let (plain, result) = (set.support(&row, &mut Scratch::default(), None), tile.result(lane));
            let rounding = (row.nominal.len() + 8) as f64 * tile.precision.rounding(1.0);
            let allowed = plain.error + result.worst.error + 2.0 * rounding;
            assert!((result.worst.value - plain.value).abs() <= allowed, "{result:?} against {plain:?}");

            let mut reply = vec![0.0; row.nominal.len()];
            tile.reply(lane, reply.iter_mut(), |out, q| *out = q);
            let jumped = row.best_unlisted().map_or(0.0, |(_, outcome)| result.jump * outcome);
            assert!(reply.iter().all(|&q| q >= 0.0), "{reply:?}");
            assert!((reply.iter().sum::<f64>() + result.jump - 1.0).abs() <= 4.0 * rounding, "{reply:?}");
            assert!((crate::kernel::dot(&reply, row.outcomes) + jumped - plain.value).abs() <= 4.0 * allowed);
        }
        tile.count
    }

    #[test]
    fn a_tile_gives_what_each_row_does_alone_in_both_precisions() {
        let mut tile = Tile::default();
        for seed in 0..20 {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            let model = model(rng);
            let levels = [4, 1 << 30][seed as usize % 2];
            let values: Vec<f64> =
                (0..STATES).map(|_| -f64::from(rng.random_range(0..levels)) / f64::from(levels)).collect();
            for set in sets(&model, rng) {
                for level in instruction_sets() {
                    for precision in [Precision::Single, Precision::Double] {
                        let mut first = 0;
                        while first < STATES {
                            tile.clear(precision);
                            first += check(&model, &*set, &values, first, &mut tile, level);
                        }
                    }
                }
            }
        }
    }
}
