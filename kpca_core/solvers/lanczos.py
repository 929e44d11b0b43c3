"""The polynomials orthogonal on a set of weighted points, by Lanczos's method."""

import math

import numpy as np

from kpca_core._utils.arrays import Vector


class Lanczos:
    """Tridiagonalise diag(t) from a start vector, with full reorthogonalisation, as far as is asked."""

    def __init__(self, t: Vector, start: Vector) -> None:
        self.t = t
        self.norm = float(np.linalg.norm(start))
        self.vectors = (start / self.norm)[None, :]
        self.diagonal = [float(self.vectors[0] ** 2 @ t)]
        self.off_diagonal: list[float] = []

    def extend(self, steps: int) -> None:
        """Go on until there are `steps` vectors, or the points allow no more."""
        done = len(self.vectors)
        vectors = np.empty((steps, len(self.t)))
        vectors[:done] = self.vectors
        product = self.t * vectors[done - 1]
        while done < steps:
            basis = vectors[:done]
            product -= self.diagonal[-1] * basis[-1]
            if done > 1:
                product -= self.off_diagonal[-1] * basis[-2]
            for _ in range(3):  # Kahan's rule: again only if the pass removed a good part of the vector
                overlap = basis @ product
                product -= overlap @ basis
                length = math.sqrt(product @ product)
                if overlap @ overlap <= 1e-4 * length**2:
                    break
            if length < 1e-150:
                break
            vector = np.divide(product, length, out=vectors[done])
            product = self.t * vector
            self.off_diagonal.append(length)
            self.diagonal.append(float(product @ vector))
            done += 1
        self.vectors = vectors[:done]
