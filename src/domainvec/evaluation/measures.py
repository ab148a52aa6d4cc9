from domainvec.classifiers.measures import *  # noqa: F403
