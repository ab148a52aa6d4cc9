"""The study: its file, its keys and its sources."""

from domainvec.study.keys import AUTO, FOLDS, MAX_WINDOW, ROLES, CrawlSettings, Study, Word2VecSettings, load_study
from domainvec.study.source import Source

__all__ = ["AUTO", "FOLDS", "MAX_WINDOW", "ROLES", "CrawlSettings", "Source", "Study", "Word2VecSettings", "load_study"]
