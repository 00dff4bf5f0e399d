//! Policy-conditioned problems, and their saved policies.

#![no_main]

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_planning::policy_conditioned::BeliefPolicy;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = rmdp_fuzz::file("input.json", bytes);
    let _ = rmdp_io::read_problem(&path);
    if let Ok(policy) = rmdp_io::read_json::<BeliefPolicy>(&path) {
        let (mut tracker, mut rng) = (policy.start(), ChaCha8Rng::seed_from_u64(0));
        for state in 0..8 {
            let _ = tracker.act(state % 3, &mut rng);
        }
    }
});
