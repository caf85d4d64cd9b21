"""Names for the kinds of array that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]
"""An image, indexed by row and column; 8-bit grey unless said otherwise."""

Points = NDArray[Any]
"""N rows of (x, y)."""

Floats = NDArray[Any]
