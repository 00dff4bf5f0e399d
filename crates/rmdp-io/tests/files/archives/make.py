"""Saves the archives that the tests read, with NumPy. `version-1.npz` must never change."""

import numpy as np

# As many states as actions, so that only names tell the layouts apart.
Q = np.array([[[0.5, 0.5], [0.0, 1.0]], [[0.25, 0.75], [1.0, 0.0]]])
R = np.array([[5, 10], [-1, 2]])
P = Q.transpose(1, 0, 2)

np.savez("toolbox.npz", P=P, R=R)
np.savez_compressed("fortran.npz", P=np.asfortranarray(P, "f4"), R=np.asfortranarray(R, ">i2"))
np.savez("product.npz", Q=Q, R=R, beta=0.9)
np.savez(
    "pairs.npz",
    Q=Q.reshape(4, 2)[::-1],
    R=R.ravel()[::-1],
    s_indices=[1, 1, 0, 0],
    a_indices=[1, 0, 1, 0],
)
np.savez("halves.npz", P=P.astype("f2"), R=R.astype("f2"), followers=[3, 4])
np.savez("lacking.npz", P=P, R=np.where(R == 10, -np.inf, R))
np.savez("both.npz", P=P, Q=Q, R=R)
np.savez("pickled.npz", P=np.array([None, {}]), R=R)
np.savez("bounded.npz", P=P, R=R, P_lower=P)
np.savez(
    "version-1.npz",
    rmdp_version=1,
    objective="maximize",
    state_names=["good", "wörn"],
    action_names=["run"],
    action_count=1,
    pair_starts=[0, 1, 1],
    pair_actions=[0],
    row_starts=[0, 2],
    targets=[0, 1],
    probabilities=[0.75, 0.25],
    transition_payoffs=[1.0, -2.0],
    lower=[0.5, 0.125],
    upper=[0.875, 0.5],
    initial_state=0,
    coordinates=[[0.0, 0.0], [3.0, 4.0]],
    metric="manhattan",
    label_names=["goal", "none"],
    label_starts=[0, 1, 1],
    label_states=[1],
)
