//! Where a target is reached with positive probability, and where with probability 1, when the agent
//! and nature each help or hinder.
//!
//! A state is *ranked* once its move is sure to approach states of lower rank, at no risk of a *lost* one.
//! A state that gets no rank is lost. That may take the rank from others, which are then tried again.

use rmdp_core::sets::Support;

use super::components::Adjacency;
use super::moves::Moves;
use super::worklist::Worklist;
use crate::game::Game;

pub(crate) const UNRANKED: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    pub target: &'a [bool],
    /// States that end a play in failure, unless they are targets. Empty if there are none.
    pub avoid: &'a [bool],
    pub agent_helps: bool,
    pub nature_helps: bool,
    /// Whether a play that stops paying for ever is as good as one that reaches the target.
    pub idling: bool,
}

pub(crate) struct Attractor {
    /// [`UNRANKED`] for the lost states, and for the others an order in which they approach the target.
    pub ranks: Vec<u64>,
    /// For each lost state the round that lost it, from 1, and otherwise 0. Those of round 1 miss the
    /// target for sure, and later ones risk an earlier round.
    pub rounds: Vec<u32>,
    /// When each state last failed to get a rank, which orders the states of a round.
    pub failures: Vec<u64>,
    /// The index among its pairs of one that serves the agent's aim.
    pub choices: Vec<u32>,
}

impl Attractor {
    /// `predecessors` must cover the model's listed transitions.
    pub fn new(game: &Game<'_>, predecessors: &Adjacency, goal: Goal<'_>) -> Self {
        let states = game.state_count();
        let ranks = goal.target.iter().map(|&target| if target { 0 } else { UNRANKED }).collect();
        let found =
            Self { ranks, rounds: vec![0; states], failures: vec![0; states], choices: vec![0; states] };
        Moves::with(game, |moves| {
            let (work, unranked) =
                (Worklist::new(states), (0..states).filter(|&state| !goal.target[state]).collect());
            let extremes = Extremes::default();
            let mut search =
                Search { moves, predecessors, goal, found, work, unranked, clock: 0, round: 0, extremes };
            while search.attract() {
                search.lose();
            }
            search.found
        })
    }
}

/// What a jump to an unlisted state can bring about.
#[derive(Clone, Copy, Default, PartialEq)]
struct Extremes {
    lowest_rank: u64,
    highest_rank: u64,
    /// The number of states that have it.
    highest_count: usize,
    some_lost: bool,
}

/// What a pair does for the helping side.
#[derive(Clone, Copy)]
struct Verdict {
    safe: bool,
    approaches: bool,
    idles: bool,
}

struct Search<'a, 'b> {
    moves: &'a mut Moves<'b>,
    predecessors: &'a Adjacency,
    goal: Goal<'a>,
    found: Attractor,
    work: Worklist,
    /// Holds every state that is neither ranked nor lost.
    unranked: Vec<usize>,
    clock: u64,
    round: u32,
    extremes: Extremes,
}

impl Search<'_, '_> {
    /// Ranks all the states that can be, and says whether some are left.
    fn attract(&mut self) -> bool {
        let game = self.moves.game;
        loop {
            self.measure_extremes();
            // In the first round the search spreads from the target, so that ranks follow the distance to it.
            let spreads = self.clock == 0 && game.support == Support::Listed && !self.goal.idling;
            let targets =
                (0..if spreads { game.state_count() } else { 0 }).filter(|&state| self.goal.target[state]);
            let near = targets.flat_map(|state| self.predecessors.of(state)).map(|&source| source as usize);
            near.chain(self.unranked.iter().copied().filter(|_| !spreads))
                .for_each(|state| self.work.push(game, state));
            let before = self.unranked.len();
            while let Some(state) = self.work.pop() {
                if self.is_open(state) && self.try_rank(state) {
                    for &source in self.predecessors.of(state) {
                        if self.is_open(source as usize) {
                            self.work.push(game, source as usize);
                        }
                    }
                }
            }
            self.unranked.retain(|&state| self.found.ranks[state] == UNRANKED);
            if self.goal.idling {
                self.rank_idlers();
            }
            let may_go_on = self.goal.idling || game.support == Support::Full;
            if self.unranked.is_empty() || !may_go_on || self.unranked.len() == before {
                return !self.unranked.is_empty();
            }
        }
    }

    fn is_open(&self, state: usize) -> bool {
        self.found.ranks[state] == UNRANKED && self.found.rounds[state] == 0
    }

    fn try_rank(&mut self, state: usize) -> bool {
        self.clock += 1;
        self.found.ranks[state] = self.clock;
        self.keeps_rank(state)
    }

    /// Gives one rank to the largest set of open states that can idle among themselves.
    fn rank_idlers(&mut self) {
        self.clock += 1;
        for state in std::mem::take(&mut self.unranked) {
            self.found.ranks[state] = self.clock;
            self.work.push(self.moves.game, state);
        }
        self.revoke();
    }

    /// Declares the unranked states lost, then those that cannot help risking one, and takes their ranks from
    /// the others that relied on them.
    fn lose(&mut self) {
        self.round += 1;
        for state in std::mem::take(&mut self.unranked) {
            self.mark_lost(state);
        }
        self.measure_extremes();
        let mut suspects = Vec::new();
        while let Some(state) = self.work.pop() {
            if self.found.ranks[state] == UNRANKED || self.goal.target[state] {
                continue;
            } else if self.is_safe(state) {
                suspects.push(state);
            } else {
                (self.round, self.found.ranks[state]) = (self.round + 1, UNRANKED);
                self.mark_lost(state);
            }
        }
        suspects.into_iter().for_each(|state| self.work.push(self.moves.game, state));
        self.revoke();
    }

    fn mark_lost(&mut self, state: usize) {
        self.found.rounds[state] = self.round;
        let sources = self.predecessors.of(state).iter().map(|&source| source as usize);
        let ranked = sources.filter(|&source| self.found.ranks[source] != UNRANKED);
        ranked.for_each(|source| self.work.push(self.moves.game, source));
    }

    /// Whether a play can be kept from the lost states for one step from `state`.
    fn is_safe(&mut self, state: usize) -> bool {
        let game = self.moves.game;
        if self.goal.agent_helps && game.rule.is_none() {
            return game.playable(state).any(|pair| self.judge(state, pair).safe);
        }
        let Some(risky) = game.playable(state).find(|&pair| !self.judge(state, pair).safe) else {
            return true;
        };
        self.found.choices[state] = (risky - game.pairs(state).start) as u32;
        false
    }

    /// Checks the rank of each state in the worklist, and of those that relied on one that fails.
    fn revoke(&mut self) {
        let game = self.moves.game;
        loop {
            self.measure_extremes();
            // A jump depends on states that its row does not list.
            (0..if game.support == Support::Full { game.state_count() } else { 0 })
                .for_each(|state| self.work.push(game, state));
            let before = self.unranked.len();
            while let Some(state) = self.work.pop() {
                let rank = self.found.ranks[state];
                if rank == UNRANKED || self.goal.target[state] || self.keeps_rank(state) {
                    continue;
                }
                self.unranked.push(state);
                let sources = self.predecessors.of(state).iter().map(|&source| source as usize);
                let reliant = sources.filter(|&source| (rank..UNRANKED).contains(&self.found.ranks[source]));
                reliant.for_each(|source| self.work.push(game, source));
            }
            if game.support == Support::Listed || self.unranked.len() == before {
                return;
            }
        }
    }

    fn measure_extremes(&mut self) {
        if self.moves.game.support == Support::Full {
            let ranks = || self.found.ranks.iter().copied();
            let highest_rank = ranks().max().unwrap_or(UNRANKED);
            self.extremes = Extremes {
                lowest_rank: ranks().min().unwrap_or(UNRANKED),
                highest_rank,
                highest_count: ranks().filter(|&rank| rank == highest_rank).count(),
                some_lost: self.found.rounds.iter().any(|&round| round > 0),
            };
        }
    }

    /// Whether `state` deserves its rank, which it otherwise loses.
    fn keeps_rank(&mut self, state: usize) -> bool {
        let keeps = self.goal.avoid.get(state) != Some(&true) && self.decide(state);
        if !keeps {
            self.clock += 1;
            (self.found.ranks[state], self.found.failures[state]) = (UNRANKED, self.clock);
        }
        keeps
    }

    fn decide(&mut self, state: usize) -> bool {
        let game = self.moves.game;
        let succeeds = |verdict: Verdict| verdict.idles || verdict.safe && verdict.approaches;
        if game.model.is_terminal(state) {
            return false;
        }
        if game.rule.is_some() {
            let verdicts = game.playable(state).map(|pair| self.judge(state, pair));
            let mixed = verdicts.reduce(|a, b| Verdict {
                safe: a.safe && b.safe,
                approaches: a.approaches || b.approaches,
                idles: a.idles && b.idles,
            });
            return mixed.is_some_and(succeeds);
        }
        // A helping agent takes the likeliest approach, since the first might take for ever.
        let (first, mut likeliest) = (game.pairs(state).start, -1.0);
        for pair in game.pairs(state).filter(|&pair| game.allows(pair)) {
            match (succeeds(self.judge(state, pair)), self.goal.agent_helps) {
                (false, false) => {
                    self.found.choices[state] = (pair - first) as u32;
                    return false;
                }
                (true, true) => {
                    let (ranks, row) = (
                        &self.found.ranks,
                        game.rows.targets(pair).iter().zip(game.rows.probabilities(pair)),
                    );
                    let chance: f64 =
                        row.filter(|&(&next, _)| ranks[next as usize] < ranks[state]).map(|(_, p)| p).sum();
                    if chance > likeliest {
                        (likeliest, self.found.choices[state]) = (chance, (pair - first) as u32);
                    }
                }
                _ => {}
            }
        }
        !self.goal.agent_helps || likeliest >= 0.0
    }

    #[inline]
    fn judge(&mut self, state: usize, pair: usize) -> Verdict {
        let Self { moves, found: Attractor { ranks, rounds, .. }, goal, extremes, .. } = self;
        let (rank, jumps) = (ranks[state], |support| support == Some(Support::Full));
        let is_busy = |next: usize, cost: f64| cost != 0.0 || ranks[next] > rank;
        if goal.nature_helps {
            let support = moves.avoid(pair, |next, _| rounds[next] > 0);
            let approaches = support.is_some()
                && (jumps(support) && extremes.lowest_rank < rank
                    || moves.possible(pair).any(|(next, _)| ranks[next] < rank));
            let idles = goal.idling && moves.avoid(pair, is_busy).is_some();
            return Verdict { safe: support.is_some(), approaches, idles };
        }
        let support = moves.avoid(pair, |_, _| false);
        let safe =
            !(jumps(support) && extremes.some_lost || moves.possible(pair).any(|(next, _)| rounds[next] > 0));
        let support = moves.avoid(pair, |next, _| ranks[next] < rank);
        let listed = moves.game.rows.targets(pair).chunk_by(|a, b| a == b);
        let has_unlisted_peer =
            || listed.filter(|group| ranks[group[0] as usize] == rank).count() < extremes.highest_count;
        let jump_is_busy = jumps(support)
            && (extremes.highest_rank > rank || moves.game.expected_cost(pair) != 0.0 && has_unlisted_peer());
        let idles = goal.idling
            && safe
            && (support.is_none()
                || !jump_is_busy && !moves.possible(pair).any(|(next, cost)| is_busy(next, cost)));
        Verdict { safe, approaches: support.is_none(), idles }
    }
}
