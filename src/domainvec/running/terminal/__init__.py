"""The calm terminal of `domainvec run`: a plan, progress, and at the end the warnings and the answer."""
