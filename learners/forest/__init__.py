"""The Adaptive Random Forest of Gomes et al. (2017), compiled with numba."""
