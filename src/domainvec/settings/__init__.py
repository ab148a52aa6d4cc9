"""The study: its file, its keys and its sources."""

from domainvec.settings.keys import AUTO, FOLDS, ROLES, CrawlSettings, Study, Word2VecSettings, load_study
from domainvec.settings.source import Source

__all__ = ["AUTO", "FOLDS", "ROLES", "CrawlSettings", "Source", "Study", "Word2VecSettings", "load_study"]
