"""How many errors a leaf is expected to make on new cases."""

from libc.math cimport exp, log, sqrt

import numpy as np


cdef class Estimator:
    """C4.5's U(n, e), for a confidence level and its normal deviate `z`."""

    def __init__(self, double confidence, double z):
        self.log_confidence, self.z = log(confidence), z
        self.rises_with_cases = confidence >= 0.001  # below, U(n, 0) may outgrow U(n + 1, 1)
        cdef int n
        for n in range(1, TABULATED):
            self.of_pure[n] = pure_estimate(n, self.log_confidence)

    def __call__(self, const double[:] weights, const double[:] errors):
        estimates = np.empty(weights.shape[0])
        cdef double[::1] out = estimates
        cdef Py_ssize_t i
        for i in range(out.shape[0]):
            out[i] = self.expected(weights[i], errors[i])
        return estimates

    cdef double expected(self, double n, double e) noexcept nogil:
        if e >= 0.9999:
            return upper_limit(n, e, self.z)
        cdef bint is_listed = n < TABULATED and <int>n == n
        cdef double extra = (
            self.of_pure[<int>n] if is_listed else pure_estimate(n, self.log_confidence))
        if e < 1e-6:
            return e + extra
        return e + extra + e * (upper_limit(n, 1, self.z) - 1 - extra)


cdef class TextbookEstimator(Estimator):
    """The weight times the upper confidence limit of the error rate, with no corrections."""

    cdef double expected(self, double n, double e) noexcept nogil:
        return wilson(n, e, self.z)


cdef inline double pure_estimate(double n, double log_confidence) noexcept nogil:
    return n * (1 - exp(log_confidence / n))


cdef inline double upper_limit(double n, double e, double z) noexcept nogil:
    if e + 0.5 >= n - 1e-6:
        return e + 0.67 * (n - e)
    return wilson(n, e + 0.5, z)


cdef inline double wilson(double n, double e, double z) noexcept nogil:
    return n * (e + z * z / 2 + z * sqrt(e * (1 - e / n) + z * z / 4)) / (n + z * z)
