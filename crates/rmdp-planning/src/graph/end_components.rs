//! Maximal end components: the largest sets of states in which the players can together stay for ever,
//! and visit every member. Every endless play ends up in one.

use std::iter::once;

use rmdp_core::sets::Support;

use super::components::{Adjacency, Components, NO_COMPONENT};
use super::moves::Moves;
use super::worklist::Worklist;
use crate::game::Game;

/// The class of a state that can stay where it is, and nowhere else.
const ALONE: u32 = NO_COMPONENT - 1;

pub(crate) struct EndComponents {
    pub components: Components,
    /// Whether each pair can stay within its state's end component.
    pub stays: Vec<bool>,
    /// The end component in which nature can jump to unlisted states. It can go anywhere, so there is one at most.
    pub jumping: Option<u32>,
}

impl EndComponents {
    /// The end components that lie within one of `classes`. If `free`, their outcomes must cost nothing.
    /// A terminal state is one of its own.
    pub fn new(game: &Game<'_>, classes: &Components, free: bool) -> Self {
        Moves::with(game, |moves| {
            let mut stays = vec![false; game.model.pair_count()];
            let mut ids = classes.ids.clone();
            for members in classes.members.iter() {
                if let (&[state], Support::Listed) = (members, game.support)
                    && !game.may_stay(state as usize)
                {
                    ids[state as usize] = NO_COMPONENT;
                    continue;
                }
                members
                    .iter()
                    .for_each(|&state| game.playable(state as usize).for_each(|pair| stays[pair] = true));
            }
            let mut search = Search { moves, classes: ids, stays, free };
            let successors =
                |state| if search.classes[state] == NO_COMPONENT { &[][..] } else { game.successors(state) };
            let predecessors = Adjacency::reversed(game.state_count(), successors);
            loop {
                search.prune(&predecessors);
                if search.classes.iter().all(|&class| class == NO_COMPONENT) {
                    return Self {
                        components: Components::with_ids(search.classes, 0),
                        stays: search.stays,
                        jumping: None,
                    };
                }
                let (graph, jumpers) = search.edges();
                let components = search.components(&graph, &jumpers);
                if !search.is_split(&components) {
                    let jumping = jumpers.first().map(|&state| components.ids[state]);
                    return Self { components, stays: search.stays, jumping };
                }
                search.classes = components.ids;
            }
        })
    }

    pub fn of(&self, state: usize) -> Option<usize> {
        Some(self.components.ids[state]).filter(|&id| id != NO_COMPONENT).map(|id| id as usize)
    }
}

struct Search<'a, 'b> {
    moves: &'a mut Moves<'b>,
    /// No end component has members in two classes.
    classes: Vec<u32>,
    stays: Vec<bool>,
    free: bool,
}

fn together(classes: &[u32], state: usize, other: usize) -> bool {
    state == other || classes[state] == classes[other] && classes[state] < ALONE
}

impl Search<'_, '_> {
    /// Drops the pairs that cannot stay in their class, and the states that are left with none.
    fn prune(&mut self, predecessors: &Adjacency) {
        let (game, states) = (self.moves.game, self.classes.len());
        let (mut work, mut targets) = (Worklist::new(states), Vec::new());
        loop {
            (0..states)
                .filter(|&state| self.classes[state] != NO_COMPONENT)
                .for_each(|state| work.push(game, state));
            let mut changed = false;
            while let Some(state) = work.pop() {
                let class = self.classes[state];
                self.examine(state, &mut targets);
                if self.classes[state] != class {
                    changed = true;
                    let sources = predecessors.of(state).iter().map(|&source| source as usize);
                    sources
                        .filter(|&source| self.classes[source] == class)
                        .for_each(|source| work.push(game, source));
                }
            }
            // The predecessors cover neither jumps nor the rows of other processes.
            if game.support == Support::Listed && game.workers.is_alone() || !game.workers.any(changed) {
                return;
            }
            let mut classes: Vec<f64> = self.classes.iter().copied().map(f64::from).collect();
            game.workers.share(0..states, &mut classes);
            self.classes = classes.into_iter().map(|class| class as u32).collect();
        }
    }

    /// The edges of the pairs that stay, and the states among them that can jump.
    fn edges(&mut self) -> (Adjacency, Vec<usize>) {
        let (workers, states) = (self.moves.game.workers, self.classes.len());
        let (mut graph, mut targets, mut jumps) = (Adjacency::default(), Vec::new(), vec![0.0; states]);
        for (state, jumps) in jumps.iter_mut().enumerate() {
            *jumps = f64::from(self.examine(state, &mut targets));
            graph.push(targets.iter().copied());
        }
        if let Some(rows) =
            workers.share_rows(0..states, |state| graph.of(state).iter().map(|&next| (next as usize, 0.0)))
        {
            graph = rows.iter().map(|row| row.iter().map(|&(next, _)| next as u32)).collect();
        }
        workers.share(0..states, &mut jumps);
        (graph, (0..states).filter(|&state| jumps[state] > 0.0).collect())
    }

    /// Updates the class of `state` and which of its pairs stay, and lists the other states that those
    /// can lead to. Says whether one of them can jump.
    fn examine(&mut self, state: usize, targets: &mut Vec<u32>) -> bool {
        let Self { moves, classes, stays, free } = self;
        let game = moves.game;
        targets.clear();
        if classes[state] == NO_COMPONENT || !game.workers.owns(state) {
            return false;
        }
        let leaves = |target: usize, cost: f64| !together(classes, state, target) || *free && cost != 0.0;
        let (mut some, mut all, mut jumps) = (game.model.is_terminal(state), true, false);
        for pair in game.playable(state) {
            let support = stays[pair].then(|| moves.avoid(pair, leaves)).flatten();
            stays[pair] = support.is_some();
            (some, all) = (some || stays[pair], all && stays[pair]);
            if stays[pair] {
                jumps |= support == Some(Support::Full) && !leaves(state, game.expected_cost(pair));
                targets.extend(
                    moves.possible(pair).filter(|&(next, _)| next != state).map(|(next, _)| next as u32),
                );
            }
        }
        // A policy that mixes actions stays only if they all do, and on one budget if they share it.
        let masses = |pair| {
            let outcomes = game.outcomes(pair).zip(game.rows.probabilities(pair));
            outcomes.fold((0.0, 0.0), |(kept, dropped), ((next, cost), p)| {
                if leaves(next, cost) { (kept, dropped + p) } else { (kept + p, dropped) }
            })
        };
        let affordable = || {
            game.shared_budget()
                .is_none_or(|set| set.can_drop(&game.playable(state).map(masses).collect::<Vec<_>>()))
        };
        if !some || game.rule.is_some() && !(all && affordable()) {
            game.playable(state).for_each(|pair| stays[pair] = false);
            (classes[state], jumps) = (NO_COMPONENT, false);
            targets.clear();
        } else if targets.is_empty() && !jumps {
            classes[state] = ALONE;
        }
        jumps
    }

    /// The strongly connected components of `graph`. All jumps pass through one state, which leads to
    /// its whole class, so that they add an edge a state and not one a pair of states.
    fn components(&self, graph: &Adjacency, jumpers: &[usize]) -> Components {
        let included = |state: usize| self.classes[state] != NO_COMPONENT;
        let Some(&hub) = jumpers.first() else {
            return Components::new(graph.len(), included, |state| graph.of(state));
        };
        let edges = |state: usize| {
            let class = (0..if state == hub { graph.len() } else { 0 })
                .filter(|&other| together(&self.classes, hub, other));
            let jump = once(hub).filter(move |_| jumpers.binary_search(&state).is_ok());
            graph.of(state).iter().copied().chain(class.chain(jump).map(|next| next as u32))
        };
        let graph: Adjacency = (0..graph.len()).map(edges).collect();
        Components::new(graph.len(), included, |state| graph.of(state))
    }

    /// Whether some class has members in several of `components`.
    fn is_split(&self, components: &Components) -> bool {
        let mut seen = vec![false; self.classes.len()];
        let classes = components.members.iter().map(|members| self.classes[members[0] as usize]);
        classes.filter(|&class| class < ALONE).any(|class| std::mem::replace(&mut seen[class as usize], true))
    }
}
