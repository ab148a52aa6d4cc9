"""The numba engines for skip-gram and for Kim's CNN."""
