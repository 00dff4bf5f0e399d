"""Other solvers, timed for `cargo xtask bench peers`.

`python -m peers.NAME FOLDER` reads a task from FOLDER and prints one JSON object: the
fastest setting whose answer agrees with rmdp's.
"""
