use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::ModelBuilder;
use crate::simulator::{GenerativeModel, Sampler, Simulator};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Stay,
    Walk,
}

/// A walk from 0 that ends at −2 or 2. `fault` spoils the second outcome of walking from 1.
#[derive(Clone, Copy)]
struct Walk(fn(Outcome<i32>) -> Outcome<i32>);

const SOUND: Walk = Walk(|outcome| outcome);

impl Dynamics for Walk {
    type State = i32;
    type Action = Move;

    fn start(&self) -> i32 {
        0
    }

    fn actions(&self) -> Vec<Move> {
        vec![Move::Stay, Move::Walk]
    }

    fn allows(&self, place: &i32, _: &Move) -> bool {
        place.abs() != 2
    }

    fn outcomes(&self, &place: &i32, &action: &Move, add: impl FnMut(Outcome<i32>)) {
        let step = i32::from(action == Move::Walk);
        let outcome = |next, probability| Outcome { next, probability, payoff: f64::from(next) };
        let fault = if (place, step) == (1, 1) { self.0 } else { SOUND.0 };
        [outcome(place + step, 0.25), fault(outcome(place - step, 0.75)), outcome(99, 0.0)]
            .into_iter()
            .for_each(add);
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Indexed for Walk {
    fn state_count(&self) -> usize {
        5
    }

    fn state(&self, index: usize) -> i32 {
        index as i32 - 2
    }

    fn index(&self, place: &i32) -> Option<usize> {
        (place + 2).try_into().ok()
    }
}

#[test]
fn both_routes_give_the_model_that_a_builder_does() {
    let built = |states: &[i32]| {
        let index = |place| states.iter().position(|&own| own == place).unwrap();
        let names: Vec<_> = states.iter().map(i32::to_string).collect();
        let mut builder = ModelBuilder::new(names, ["Stay", "Walk"], Objective::Maximize).unwrap();
        for place in -1..=1 {
            for (action, next, p) in [(0, place, 1.0), (1, place + 1, 0.25), (1, place - 1, 0.75)] {
                builder.transition(index(place), action, index(next), p, next.into()).unwrap();
            }
        }
        builder.initial_state(index(0));
        builder.build().unwrap()
    };
    let (explored, states) = explore(&SOUND, 5).unwrap();
    assert_eq!((explored, &states[..]), (built(&states), &[0, 1, -1, 2, -2][..]));
    let generated = GeneratedModel::new(SOUND).unwrap();
    assert_eq!(generated.stored().unwrap(), built(&[-2, -1, 0, 1, 2]));
    assert_eq!(generated.outline().transition_count(), 9);
}

#[test]
fn bad_dynamics_are_refused_with_the_state_the_action_and_the_cause() {
    for (walk, cause) in [
        (Walk(|own| Outcome { probability: 0.5, ..own }), "sum to 0.75"),
        (Walk(|own| Outcome { probability: f64::NAN, ..own }), "NaN is not a probability"),
        (Walk(|own| Outcome { probability: -0.5, ..own }), "-0.5 is not a probability"),
        (Walk(|own| Outcome { payoff: f64::INFINITY, ..own }), "not finite"),
    ] {
        for error in [explore(&walk, 5).unwrap_err(), GeneratedModel::new(walk).unwrap_err()] {
            let message = error.to_string();
            assert!(message.starts_with("state '1', action 'Walk'") && message.contains(cause), "{message}");
        }
    }
    let escaping = Walk(|own| Outcome { next: 1000, ..own });
    let message = GeneratedModel::new(escaping).unwrap_err().to_string();
    assert_eq!(message, "state '1', action 'Walk': the next state '1000' is out of range");
    assert!(explore(&escaping, 100).unwrap_err().to_string().contains("limit of 100"));
}

#[test]
fn both_simulators_draw_the_outcomes_at_their_rates() {
    let (generated, mut rng) = (GeneratedModel::new(SOUND).unwrap(), ChaCha8Rng::seed_from_u64(0));
    let (simulation, sampler) = (Simulation::new(SOUND), Sampler::from(&generated));
    let mut endings = [0; 2];
    for _ in 0..10_000 {
        let (own, numbered) = (simulation.sample(&1, 1, &mut rng), sampler.sample(&3, 1, &mut rng));
        assert_eq!((own.cost, numbered.cost), (-f64::from(own.next), 2.0 - numbered.next as f64));
        endings[0] += i32::from(own.terminated);
        endings[1] += i32::from(numbered.terminated);
    }
    assert!(endings.iter().all(|count| (count - 2500).abs() < 200), "{endings:?}");
    assert_eq!(simulation.actions(&2).len(), 0);
    assert!(
        Simulation::new(Walk(|own| Outcome { probability: 0.5, ..own }))
            .sample(&1, 1, &mut rng)
            .cost
            .is_nan()
    );
}
