cdef enum:
    TABULATED = 64


cdef class Estimator:
    cdef double log_confidence, z
    cdef double[TABULATED] of_pure  # for each small whole weight: the estimate with no error
    cdef readonly bint rises_with_cases  # whether adding a whole case never lowers an estimate

    cdef double expected(self, double n, double e) noexcept nogil
