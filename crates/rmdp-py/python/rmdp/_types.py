"""Names for the types that the modules share."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Figure: TypeAlias = Any
"""A matplotlib figure. matplotlib is optional."""
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Names: TypeAlias = Sequence[Any]
"""A range of numbers, or a tuple of names."""
Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Any
"""A pandas data frame. pandas is optional."""
Tuples: TypeAlias = Mapping[str, Any]
"""The states and actions that a name would not give back, such as tuples, by name."""
