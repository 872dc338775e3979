"""Problems as files state them: what formats read and write, and what problems build instances from."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Landscape:
    """An NK landscape. Its objective is the mean of one table value per subfunction."""

    links: np.ndarray
    """[N, K+1] integers: the distinct variables that each subfunction reads, most significant bit first."""
    tables: np.ndarray
    """[N, 2^(K+1)] float64."""
