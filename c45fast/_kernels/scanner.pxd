# What the parts of scan.pyx share.

from libc.stdint cimport int32_t, uint32_t

from .view cimport View, amount_t

cdef enum:
    STAGE = 128  # weighted cases walked at a time


# Scratch. The `void` tables hold counts or weights.
cdef struct Scanner:
    void* edges  # a row for each class and one for all: the amount before each block
    void* left  # by class: the amount before the cut
    void* total  # by class: the known amount
    double* term  # by class
    double* gain  # by position in the block that was last opened, like the next two
    double* ratios
    double* left_weight
    double* tagged  # by case: its weight, with its class in the last bits
    int32_t tagged_serial  # the node that they are of
    float* screened  # the same two, for screen.pxd
    int32_t screened_serial
    double* staged  # arguments of x * log2(x), gathered so that they are done together
    double* bound  # by block
    double* chord_start
    double* slope
    double* edge_terms
    int32_t chords_n  # the list length and block size that the chords were drawn for
    int32_t chords_block
    double* sides  # g(p, n), by position in the block
    # Of the block that was last walked by vectors.
    double* steps  # by case, in order of class: what passing it adds to the gain
    int32_t* first_step  # by class
    double first_terms
    int32_t steps_serial  # the node whose every case it held, or 0


# One sorted list.
cdef struct Scan:
    const View* view
    const uint32_t* entries
    int32_t n
    int32_t block
    int32_t n_blocks
    int32_t first  # the positions that count, both included
    int32_t last
    int32_t opened  # the block that the scanner has the gains of
    double entropy  # H(t)
    bint by_ratio  # whether a cut's worth is its gain ratio, and not its gain


cdef inline void add_entry(
    const View* view, uint32_t entry, amount_t* amounts, Py_ssize_t stride
) noexcept nogil:
    if amount_t is double:
        amounts[view.labels[entry >> 1] * stride] += view.weights[entry >> 1]
    else:
        amounts[view.labels[entry >> 1] * stride] += 1
