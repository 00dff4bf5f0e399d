//! The largest of many numbers that rise and fall one at a time.

const FAN_OUT: usize = 16;

/// A tournament tree. A change climbs only as far as it alters a winner: in constant time as a
/// rule, and in logarithmic time at worst.
pub(super) struct Maximum {
    /// The numbers, then the largest of each group in the level before, up to a single one.
    levels: Vec<Vec<f64>>,
}

fn largest(group: &[f64]) -> f64 {
    group.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

impl Maximum {
    pub fn new(numbers: Vec<f64>) -> Self {
        let above =
            |level: &Vec<f64>| (level.len() > 1).then(|| level.chunks(FAN_OUT).map(largest).collect());
        Self { levels: std::iter::successors(Some(numbers), above).collect() }
    }

    #[inline]
    pub fn largest(&self) -> f64 {
        self.levels[self.levels.len() - 1][0]
    }

    #[inline]
    pub fn set(&mut self, mut index: usize, mut number: f64) {
        let mut old = std::mem::replace(&mut self.levels[0][index], number);
        for level in 1..self.levels.len() {
            index /= FAN_OUT;
            let winner = self.levels[level][index];
            if number <= winner {
                if old < winner || old == number {
                    return;
                }
                let group = &self.levels[level - 1][index * FAN_OUT..];
                number = largest(&group[..group.len().min(FAN_OUT)]);
            }
            (old, self.levels[level][index]) = (winner, number);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_tree_agrees_with_a_scan_as_numbers_rise_fall_and_tie() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for count in [1, 2, 16, 17, 300] {
            let mut tree = Maximum::new(vec![f64::NEG_INFINITY; count]);
            for _ in 0..20_000 {
                tree.set(rng.random_range(0..count), rng.random_range(0..2 * count) as f64);
                assert_eq!(tree.largest(), largest(&tree.levels[0]));
            }
        }
    }
}
