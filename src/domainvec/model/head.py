"""The linear layer that ends every member, in training and in serving."""

from typing import Any, NamedTuple

from domainvec.model.arrays import Arrays, Matrix


class Head(NamedTuple):
    coefficients: Matrix  # a row per feature, a column per class
    intercepts: Matrix

    @classmethod
    def of(cls, arrays: Arrays) -> "Head":
        return cls(arrays["coefficients"], arrays["intercepts"])

    def __call__(self, features: Any) -> Matrix:
        """The logits of a matrix of features, dense or sparse."""
        return features @ self.coefficients + self.intercepts
