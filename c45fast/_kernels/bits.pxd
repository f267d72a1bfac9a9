from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


cdef enum:
    WORDS = 8  # in a block
    BLOCKS = 64  # in a chunk
    CHUNK_WORDS = 512


# `weights` is NULL if all are 1. A pair of `sums` is the weight of some rows, and of those of
# them that are in `right`. A loop that takes `marks` works on those blocks of one chunk.
cdef extern from "bits.h" nogil:
    ctypedef struct Marked "c45_marked":
        const uint64_t* rows
        uint64_t marks

    # Write digit p of 64 codes to planes[WORDS * p].
    void slice_codes "c45_slice"(const uint32_t* codes, int32_t n_planes, uint64_t* planes)

    # Write the rows of `among` whose code is not 0 and is one of `codes` (if `is_set`) or at most
    # the first of them; or, if `negated`, is not. Mark the blocks that are left empty.
    uint64_t narrow_blocks "c45_narrow"(
        const uint64_t* planes, int64_t n_planes, const int32_t* codes, int64_t n_codes,
        bint is_set, bint negated, const uint64_t* among, uint64_t* rows, uint64_t marks)

    # Write the rows of `among`, less `old`, that fail `none` of `meets`, and those that are `near`:
    # they fail at most one. No row fails in a set's unmarked blocks. In the `failed` blocks every
    # row has failed one already, and `none` means nothing. Mark the blocks with no row near.
    uint64_t sift_blocks "c45_sift"(
        const uint64_t* among, Marked old, uint64_t failed, const Marked* meets, int32_t n,
        uint64_t* none, uint64_t* near, uint64_t marks)

    # Add to one pair the rows of `among`, less `but`.
    void tally "c45_tally"(
        const uint64_t* among, Marked but, const uint64_t* right, const double* weights,
        uint64_t marks, double* sums)

    # Set one pair, for the rows of a sparse set that are also in `among`.
    void weigh_blocks "c45_weigh"(
        const int32_t* blocks, const uint64_t* bits, int64_t n, const uint64_t* among,
        const uint64_t* right, const double* weights, double* sums)
