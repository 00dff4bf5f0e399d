//! Gymnasium's FrozenLake.

use rmdp_core::{Model, Objective};

use crate::EnvError;
use crate::lattice::Lattice;

/// Gymnasium's rate: the intended move and the two sideways ones are equally likely.
const DEFAULT_SLIP: f64 = 2.0 / 3.0;

/// One cell of a lake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// `S`: ice, and the initial state.
    Start,
    /// `F`: ice.
    Frozen,
    /// `H`: terminal.
    Hole,
    /// `G`: terminal, and stepping onto it earns 1.
    Goal,
}

impl Tile {
    fn from_letter(letter: char) -> Option<Self> {
        match letter.to_ascii_uppercase() {
            'S' => Some(Self::Start),
            'F' => Some(Self::Frozen),
            'H' => Some(Self::Hole),
            'G' => Some(Self::Goal),
            _ => None,
        }
    }
}

/// A walk over slippery ice to a goal, past holes: Gymnasium's `FrozenLake-v1`, with no time limit.
///
/// The state is `row * columns + column`, and the actions are `left`, `down`, `right` and `up`. A
/// move goes as intended with probability `1 - slip` and to either side with `slip / 2`, and one
/// into the shore stays put. Rewards are maximised. The distance between states counts moves.
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenLake {
    lattice: Lattice,
    tiles: Vec<Tile>,
    start: usize,
}

impl FrozenLake {
    /// Gymnasium's 4×4 map.
    pub fn four_by_four() -> Self {
        Self::from_map(["SFFF", "FHFH", "FFFH", "HFFG"]).expect("the map is valid")
    }

    /// Gymnasium's 8×8 map.
    pub fn eight_by_eight() -> Self {
        let map =
            ["SFFFFFFF", "FFFFFFFF", "FFFHFFFF", "FFFFFHFF", "FFFHFFFF", "FHHFFFHF", "FHFFHFHF", "FFFHFFFG"];
        Self::from_map(map).expect("the map is valid")
    }

    /// The lake with these rows of [`Tile`] letters, top row first, and a slip rate of 2/3.
    ///
    /// # Errors
    /// If a letter is unknown, the rows differ in length, or the map does not have exactly one
    /// start and at least one goal.
    pub fn from_map(map: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, EnvError> {
        let (mut tiles, mut width) = (Vec::new(), None);
        for (row, letters) in map.into_iter().enumerate() {
            let letters = letters.as_ref();
            for (column, found) in letters.chars().enumerate() {
                tiles.push(Tile::from_letter(found).ok_or(EnvError::Tile { row, column, found })?);
            }
            let expected = *width.get_or_insert(letters.len());
            if letters.len() != expected {
                return Err(EnvError::RaggedMap { row, found: letters.len(), expected });
            }
        }
        let starts: Vec<usize> = (0..tiles.len()).filter(|&state| tiles[state] == Tile::Start).collect();
        let goals = tiles.iter().filter(|&&tile| tile == Tile::Goal).count();
        let (&[start], 1.., Some(columns)) = (starts.as_slice(), goals, width) else {
            return Err(EnvError::Landmarks { starts: starts.len(), goals });
        };
        Ok(Self { lattice: Lattice::new(tiles.len() / columns, columns, DEFAULT_SLIP)?, tiles, start })
    }

    /// The same map, where a move goes sideways with probability `slip`.
    ///
    /// # Errors
    /// If `slip` lies outside `[0, 1]`.
    pub fn with_slip(self, slip: f64) -> Result<Self, EnvError> {
        Ok(Self { lattice: self.lattice.with_slip(slip)?, ..self })
    }

    /// The height of the map.
    pub fn rows(&self) -> usize {
        self.lattice.rows
    }

    /// The width of the map.
    pub fn columns(&self) -> usize {
        self.lattice.columns
    }

    /// The tile of `state`.
    ///
    /// # Panics
    /// If `state` is off the map.
    pub fn tile(&self, state: usize) -> Tile {
        self.tiles[state]
    }

    /// The transition table. Moves of probability 0 are not listed.
    ///
    /// # Errors
    /// If it would not fit in memory.
    pub fn model(&self) -> Result<Model, EnvError> {
        let is_terminal = |state| matches!(self.tile(state), Tile::Hole | Tile::Goal);
        let reward = |state| f64::from(self.tile(state) == Tile::Goal);
        self.lattice.model(self.start, Objective::Maximize, is_terminal, reward)
    }
}
