"""The study: its file, its keys and its sources."""

from domainvec.settings.keys import AUTO, FOLDS, MAX_WINDOW, ROLES, CrawlSettings, Study, Word2VecSettings, load_study
from domainvec.settings.source import Source

__all__ = ["AUTO", "FOLDS", "MAX_WINDOW", "ROLES", "CrawlSettings", "Source", "Study", "Word2VecSettings", "load_study"]
