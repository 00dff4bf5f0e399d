"""Stable-Baselines3's DQN, with the network, minibatch and update rate of `deep-q`."""

import json
from importlib.metadata import version
from time import perf_counter

import gymnasium
import torch
from stable_baselines3 import DQN

from .task import Task

WARM_UP = 1000


def main() -> None:
    task = Task()
    name, samples = (task.folder / "problem").read_text().split()
    torch.set_num_threads(1)
    seconds = {}
    for fused in (False, True):
        environment = gymnasium.make(name, disable_env_checker=True)
        if name.startswith("Pendulum"):
            environment = gymnasium.wrappers.DiscretizeAction(environment, 5)
        learner = DQN(
            "MlpPolicy",
            environment,
            batch_size=64,
            train_freq=4,
            learning_starts=WARM_UP,
            gamma=task.parameters["discount"],
            policy_kwargs={"net_arch": [64, 64], "optimizer_kwargs": {"fused": fused}},
            device="cpu",
            seed=0,
        )
        learner.learn(2 * WARM_UP)
        began = perf_counter()
        learner.learn(int(samples), reset_num_timesteps=False)
        seconds["fused Adam" if fused else "Adam"] = perf_counter() - began
    best = min(seconds, key=seconds.__getitem__)
    program = f"Stable-Baselines3 {version('stable-baselines3')}"
    print(
        json.dumps({"program": program, "setting": best, "seconds": seconds[best], "difference": 0})
    )


if __name__ == "__main__":
    main()
