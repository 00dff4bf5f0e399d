use rand::SeedableRng;
use rand::distr::{Distribution, Uniform};
use rand_chacha::ChaCha8Rng;
use rmdp_core::simulator::{
    Environment, Episodes, Features, GenerativeModel, Resumable, Sampler, Simulator, Tabular,
};
use rmdp_envs::{
    Builtin, CartPole, Discretised, Fourier, Grid, PerturbedObservations, PerturbedTransitions, Physics,
    Region, Scaled, Tiles,
};

fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

fn phi<S>(features: &impl Features<S>, state: &S) -> Vec<(usize, f64)> {
    let mut out = vec![(usize::MAX, 9.0)];
    features.write(state, &mut out);
    out
}

#[test]
fn cart_pole_steps_as_gymnasium_does() {
    type Recorded = ([f64; 4], usize, [f64; 4], bool);
    let steps: Vec<Recorded> = serde_json::from_str(include_str!("cart_pole.json")).unwrap();
    for (state, action, next, terminated) in steps {
        let step = CartPole::default().sample(&state, action, &mut rng());
        assert!(step.next.iter().zip(next).all(|(a, b)| (a - b).abs() < 1e-12), "from {state:?}");
        assert_eq!((step.cost, step.terminated), (-1.0, terminated));
    }
}

#[test]
fn always_pushing_right_reaches_the_terminal_state_at_step_nine() {
    let mut cells = Discretised::new(Episodes::new(CartPole::default()), CartPole::grid());
    cells.resume(Some(([0.0; 4], 0)));
    for count in 1..=9 {
        let step = cells.step(1, &mut rng());
        let ended = count == 9;
        assert_eq!((step.terminated, step.next == 324), (ended, ended));
        assert_eq!(cells.actions(&step.next).len(), if ended { 0 } else { 2 });
    }
    assert_eq!(cells.state_count(), 325);
}

#[test]
fn each_cart_pole_key_sets_its_own_constant() {
    let text = "cartpole:gravity=1,cart-mass=2,pole-mass=3,length=4,force=5,time-step=6";
    let physics =
        Physics { gravity: 1.0, cart_mass: 2.0, pole_mass: 3.0, length: 4.0, force: 5.0, time_step: 6.0 };
    assert_eq!(text.parse(), Ok(Builtin::CartPole(CartPole::new(physics).unwrap())));
}

#[test]
fn cells_count_the_last_axis_fastest_and_reach_beyond_the_box() {
    let grid = Grid::new(Region::new([0.0, -1.0], [3.0, 1.0]).unwrap(), [3, 4]).unwrap();
    let states = [[0.5, -0.4], [1.5, 0.1], [3.0, 1.0], [-9.0, 9.0]];
    assert_eq!(states.map(|state| grid.cell(&state)), [1, 6, 11, 3]);
}

#[test]
fn features_have_distinct_indices_in_range_and_norm_at_most_one() {
    fn check(features: impl Features<[f64; 4]>) {
        for state in Region::new([-3.0; 4], [3.0; 4]).unwrap().sample_iter(rng()).take(500) {
            let entries = phi(&features, &state);
            assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
            assert!(entries.last().unwrap().0 < features.dimension());
            assert!(entries.iter().map(|(_, x)| x * x).sum::<f64>() <= 1.0 + 1e-12);
        }
    }
    check(Tiles::new(CartPole::region(), 8, 4).unwrap());
    check(Fourier::new(CartPole::region(), 2).unwrap());
    check(Scaled::new(CartPole::region()));
    check(CartPole::grid());
}

#[test]
fn fourier_features_are_the_cosines_of_all_frequencies() {
    let fourier = Fourier::new(Region::new([0.0; 2], [1.0, 2.0]).unwrap(), 2).unwrap();
    for (index, value) in phi(&fourier, &[0.3, 1.4]) {
        let phase = (index % 3) as f64 * 0.3 + (index / 3) as f64 * 0.7;
        assert!((3.0 * value - (std::f64::consts::PI * phase).cos()).abs() < 1e-12);
    }
}

#[test]
fn states_half_a_tile_apart_share_half_their_tiles() {
    let tiles = Tiles::new(Region::new([0.0], [4.0]).unwrap(), 8, 4).unwrap();
    let (here, there) = (phi(&tiles, &[1.01]), phi(&tiles, &[1.51]));
    assert_eq!(here.iter().filter(|entry| there.contains(entry)).count(), 4);
    assert_eq!(serde_json::from_str::<Tiles<1>>(&serde_json::to_string(&tiles).unwrap()).unwrap(), tiles);
}

#[test]
fn empty_boxes_and_huge_bases_are_refused() {
    for high in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Region::new([0.0], [high]).is_err());
    }
    for count in [0, 100_000, usize::MAX] {
        assert!(Grid::new(CartPole::region(), [count; 4]).is_err());
        assert!(Tiles::new(CartPole::region(), 8, count).is_err());
        assert!(Fourier::new(CartPole::region(), count).is_err());
    }
}

#[test]
fn perturbed_transitions_mix_the_row_with_the_noise() {
    let (lake, mut rng) = (crate::model("frozenlake:SF/HG,slip=0"), rng());
    let jumpy = PerturbedTransitions::new(Sampler::new(&lake), 0.4, Uniform::new(0, 4).unwrap()).unwrap();
    let mut shares = [0.0_f64; 4];
    for _ in 0..100_000 {
        let step = jumpy.sample(&0, 2, &mut rng);
        assert_eq!(step.terminated, step.next >= 2);
        shares[step.next] += 1e-5;
    }
    assert!(shares.iter().zip([0.1, 0.7, 0.1, 0.1]).all(|(share, p)| (share - p).abs() < 0.006));
}

#[test]
fn perturbed_observations_leave_the_dynamics_and_never_show_a_false_end() {
    let (lake, mut rng) = (crate::model("frozenlake:SFG,slip=0"), rng());
    let episodes = Episodes::new(Sampler::new(&lake));
    let mut blurred = PerturbedObservations::new(episodes, 0.6, Uniform::new(0, 3).unwrap()).unwrap();
    let mut wrong = 0.0_f64;
    for _ in 0..100_000 {
        assert_ne!(blurred.reset(&mut rng), 2);
        wrong += f64::from(blurred.step(2, &mut rng).next != 1) * 1e-5;
        let last = blurred.step(2, &mut rng);
        assert_eq!((last.next, last.cost, last.terminated), (2, -1.0, true));
    }
    assert!((wrong - 0.2).abs() < 0.006);
}
