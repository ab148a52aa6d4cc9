"""The rivals that join the paper's grid from outside. Whatever may meet one of their cells imports this module."""

from domainvec.classify import rival_learners, tfidf
from domainvec.encode import adapted
from domainvec.paper.cell import METHODS, register

for module in (adapted, tfidf, rival_learners):
    register(module.__name__, module.METHODS)

__all__ = ["METHODS"]
