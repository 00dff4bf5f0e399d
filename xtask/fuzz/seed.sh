#!/usr/bin/env bash
# Usage: seed.sh RMDP FOLDER. Writes valid inputs for each fuzz target into a folder of its name.
set -euo pipefail
rmdp=$1 root=$(cd "$(dirname "$0")/../.." && pwd)
examples=$root/docs/examples
cd "$2"
mkdir -p model_table other_tables explicit drn bmdp npz json options parts

"$rmdp" simulate "$examples/pump.csv" --episodes 3 --horizon 4 --out other_tables/log.csv
"$rmdp" solve "$examples/pump.csv" --horizon 2 --set tv:0.3 --rectangular s --out other_tables/policy.csv
cp "$examples"/pump-*.csv other_tables

cp "$examples"/{pump,courier,fork}.csv "$root"/crates/rmdp-cli/tests/reference/{ragged,interval}.csv model_table
"$rmdp" fit other_tables/log.csv --out model_table/radii.csv
printf 'Title\r\nState;Action;Next state;Probability;Reward\r\n"a;b";go;7.0;0,5;1/4\r\n"a;b";go;c;50%%;-2\r\n' >model_table/saved.csv
printf 'idstatefrom,idaction,idoutcome,idstateto,probability,reward\n0,0,0,0,1,1\n0,0,1,1,1,1\n' >model_table/scenarios.csv

for model in "$examples"/{pump,courier}.csv grid:2x2; do
    name=$(basename "$model" .csv)
    "$rmdp" convert "$model" "drn/$name.drn"
    "$rmdp" convert "$model" "npz/$name.npz"
    "$rmdp" convert "$model" "explicit/$name.pexp"
done
for format in prism storm; do
    rm -f parts/*
    "$rmdp" convert grid:2x2 parts/m.tra --to $format
    for ending in tra lab srew trew state.rew trans.rew; do
        [[ ! -f parts/m.$ending ]] || cat parts/m.$ending
        printf '\f'
    done >explicit/$format
done
printf '3\n2\n1\n2\n0 0 1 0.2 0.8\n0 0 2 0.2 0.8\n0 1 0 1 1\n1 0 2 0.5 1\n1 0 0 0 0.5\n' >bmdp/small
cp "$root"/crates/rmdp-io/tests/files/archives/*.npz npz

cat >json/problem.json <<'JSON'
{"states": 2, "actions": 1, "horizon": 2, "initial": [1, 0], "reference_policy": [[1], [1]],
 "support": [[[1, 1]], [[0, 1]]], "reward": [[[0, 1]], [[0, 0]]], "features": [[[[0], [1]]], [[[0], [0]]]],
 "kappa_hat": [0.5], "lambda": 1, "beta": 0.1, "slack_norm": "l2"}
JSON
"$rmdp" policy-conditioned json/problem.json --out json/exact.json
"$rmdp" policy-conditioned json/problem.json --grid-nodes 3 --out json/grid.json

count=0
for text in frozenlake:SFF/FHG,slip=0.2 garnet:9x2x3 perishable:life=2,max-order=3 grid:4x5,goal=1x2 gridworld:4x4,noise=0.1 invasive-species:treat=0.5 \
    inventory:capacity=9,max-order=3,max-demand=4,price=8 machine-replacement:levels=5,wear=0.1 recycling-robot:stay-low=0.5 \
    cartpole:length=0.8 wasserstein:0.1 box:0.1,0.2 1,0.1,0.7; do
    printf %s "$text" >options/$((count += 1))
done
