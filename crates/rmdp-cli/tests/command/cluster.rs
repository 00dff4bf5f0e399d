//! `rmdp solve` under `mpirun`, with every rank on this machine.

use super::*;

const LOCAL_RANKS: &str = "--oversubscribe --host localhost:3 --mca btl self,vader \
                           --mca oob_tcp_if_include lo --allow-run-as-root --quiet --timeout 120";

impl Folder {
    #[track_caller]
    fn exits_on(&self, ranks: usize, status: i32, arguments: &str) -> Output {
        let mut command = Command::new("mpirun");
        command.args(LOCAL_RANKS.split_whitespace()).args(["-n", &ranks.to_string()]);
        // Open MPI need not probe for network hardware, pause after a failure, or spin while it waits.
        command.args(["--mca", "mpi_yield_when_idle", "1"]);
        command.args(["--mca", "pml", "ob1", "--mca", "odls_base_sigkill_timeout", "0"]);
        command.arg(env!("CARGO_BIN_EXE_rmdp")).args(arguments.split_whitespace());
        let output = command.current_dir(self.0.path()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{ranks} ranks: rmdp {arguments}\n{errors}");
        output
    }

    /// The values are those of one process, and the policy that the ranks write attains them.
    #[track_caller]
    fn agrees_on(&self, ranks: usize, problem: &str) {
        let output = self.exits_on(ranks, 0, &format!("solve {problem} --json --out policy.csv"));
        let together: Value = serde_json::from_slice(&output.stdout).unwrap();
        for command in ["solve", "evaluate --policy policy.csv"] {
            let alone = self.json(&format!("{command} {problem}"));
            assert_eq!(together["states"], alone["states"]);
            let error = error(&together, &values(&alone));
            assert!(error <= bound(&together) + bound(&alone), "{ranks} ranks, {problem}: off by {error}");
        }
    }

    #[track_caller]
    fn fails_once(&self, status: i32, arguments: &str, cause: &str) {
        let output = self.exits_on(3, status, arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(cause) && message.matches("error:").count() == 1, "{arguments}\n{message}");
        assert!(output.stdout.is_empty(), "rmdp {arguments} printed a result");
    }
}

#[test]
fn one_two_and_three_ranks_agree_under_each_criterion() {
    let folder = Folder::new();
    for criterion in ["--discount 0.95", "--horizon 6", "--average --threads 2"] {
        for ranks in 1..=3 {
            folder.agrees_on(ranks, &format!("garnet:50x3x4 --seed 7 --set tv:0.1 {criterion}"));
        }
    }
}

#[test]
fn tables_are_shared_out_with_the_sets_that_they_carry() {
    let rows = "c,x,a,0.5,1,0.1 a,x,b,1,2,0.3 b,y,c,0.4,0,0 a,y,end,1,9,0.2 b,y,a,0.6,3,0 c,x,b,0.5,4,0.1";
    let folder = Folder::with_model(&format!("{COSTS},tv_radius"), rows);
    folder.agrees_on(3, "model.csv --discount 0.9");
    folder.agrees_on(3, "interval.csv --discount 0.9");
}

#[test]
fn ranks_agree_on_outcomes_durations_and_terminal_values() {
    let rows = "a,x,b,0.5,1,2 a,x,b,0.5,7,2 a,y,c,1,2,0.5 b,x,a,0.4,0,1 b,x,c,0.6,3,1 c,x,a,1,4,3";
    let folder = Folder::with_model(&format!("{COSTS},duration"), rows);
    folder.write("ends.csv", "state,value\nb,10\nc,-4\n");
    folder.agrees_on(3, "model.csv --average --set kl:0.1");
    folder.agrees_on(2, "model.csv --ignore duration --horizon 3 --terminal-values ends.csv --set tv:0.1");
}

#[test]
fn other_models_are_cut_with_the_sets_that_they_carry() {
    let rows = "0,0,0,1,1,2 0,0,1,2,1,5 1,0,0,0,1,1 1,1,0,2,1,0 1,1,1,1,1,3 2,0,0,0,1,4 2,0,1,1,1,7";
    let folder = Folder::with_model("idstatefrom,idaction,idoutcome,idstateto,probability,reward", rows);
    folder.agrees_on(3, "model.csv --discount 0.9");
    folder.text("convert interval.csv interval.npz");
    folder.agrees_on(2, "interval.npz --discount 0.9");
    folder.agrees_on(3, "frozenlake:4x4 --discount 0.9 --set kl:0.1 --rectangular s");
}

#[test]
fn there_may_be_more_ranks_than_states() {
    let folder = Folder::with_model(COSTS, "on,wait,on,0.5,1 on,wait,off,0.5,2");
    folder.agrees_on(3, "model.csv --discount 0.9 --set tv:0.1");
    folder.agrees_on(3, "garnet:2x2x2 --average --set kl:0.1");
}

#[test]
fn the_summary_describes_the_whole_model_once() {
    let (folder, arguments) = (Folder::new(), "solve frozenlake:4x4 --horizon 20 --set tv:0.05");
    let together = String::from_utf8(folder.exits_on(3, 0, arguments).stdout).unwrap();
    let untimed = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| !line.starts_with("status") && !line.starts_with("error"));
        lines.map(String::from).collect()
    };
    assert_eq!(untimed(&together), untimed(&folder.text(arguments)));
}

#[test]
fn a_solve_that_stops_early_prints_its_result_and_exits_with_3() {
    let arguments = "solve garnet:50x3x4 --discount 0.99 --max-iterations 1 --json";
    let result: Value = serde_json::from_slice(&Folder::new().exits_on(3, 3, arguments).stdout).unwrap();
    assert_eq!(result["converged"], false);
}

#[test]
fn an_error_on_one_rank_ends_all_with_one_message() {
    let folder = Folder::with_model(COSTS, "0,a,1,1,1 1,a,2,1,1 2,a,0,0.5,1");
    folder.fails_once(1, "solve model.csv --discount 0.9", "model.csv, line 4");
    folder.fails_once(1, "solve small.csv --discount 0.9 --out nowhere/policy.csv", "nowhere");
    folder.fails_once(1, "solve garnet:4000000000x1000x1000 --average", "bytes of memory");
}

#[test]
fn what_a_cluster_cannot_do_is_refused_once() {
    let folder = Folder::new();
    folder.fails_once(2, "solve small.csv --discount 0.9 --worst-case worst.csv", "--worst-case");
    folder.fails_once(2, "solve - --discount 0.9", "standard input");
    folder.fails_once(2, "solve small.csv --total", "several ranks");
    folder.fails_once(2, "info small.csv", "only 'rmdp solve'");
    folder.fails_once(2, "solve small.csv --discont 0.9", "--discont");
}
