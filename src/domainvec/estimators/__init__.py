"""The scikit-learn interface. It calls the code that the rules call, in this process and without a study."""

from domainvec.estimators.classifier import TextClassifier
from domainvec.estimators.search import SearchIndex
from domainvec.estimators.vectors import DomainVectors

__all__ = ["DomainVectors", "SearchIndex", "TextClassifier"]
