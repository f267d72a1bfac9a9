from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


cdef enum:
    WORDS = 8  # in a block
    BLOCKS = 64  # in a chunk
    CHUNK_WORDS = 512


# `weights` is NULL if all are 1. A pair of `sums` is the weight of some rows, and of those of
# them that are in `right`. A sparse set of rows has `bits[i]` of `blocks[i]`.
cdef extern from "bits.h" nogil:
    # A condition in one chunk. A row meets it if its code is not 0 and is one of `codes` (if
    # `is_set`) or at most the first of them; or, if `negated`, is not.
    ctypedef struct Test "c45_test":
        const uint64_t* planes
        int64_t n_planes
        const int32_t* codes
        int64_t n_codes
        bint is_set
        bint negated

    ctypedef struct Met "c45_met":
        uint64_t some  # the blocks in which a row meets a test
        uint64_t every  # and those in which every row does

    ctypedef struct Query "c45_query":
        const int32_t* blocks
        int64_t n_blocks
        const uint64_t* among  # the rows to consider
        const uint64_t** fails  # the rows that fail each condition
        int64_t n

    # Write digit p of 64 codes to planes[WORDS * p].
    void slice_codes "c45_slice"(const uint32_t* codes, int32_t n_planes, uint64_t* planes)

    # Mark the blocks whose entry in `lows` is at least `low`, and in `highs` at most `high`.
    void mark_within "c45_within"(
        const int32_t* lows, const int32_t* highs, int32_t low, int32_t high, int64_t n_chunks,
        uint64_t* marks)

    # Write the marked blocks of some chunks, and give their number. It needs room for 8 more.
    int64_t list_blocks "c45_list"(
        const uint64_t* marks, const int32_t* chunks, int64_t n_chunks, int32_t* blocks)

    # In the marked blocks, write the rows of `among` that meet a test, or else those `failing` it.
    Met narrow "c45_narrow"(
        Test test, const uint64_t* among, uint64_t* rows, bint failing, uint64_t marks)

    # Add to a pair the rows that fail no condition.
    void tally "c45_tally"(Query query, const uint64_t* right, const double* weights, double* sums)

    # Set a pair for the rows that fail each condition and no other, and a last for those that
    # fail none. It needs a block of `lanes` for each pair.
    void tally_each "c45_tally_each"(
        Query query, const uint64_t* right, const double* weights, uint64_t* lanes, double* sums)

    # Write the rows that fail no condition as a sparse set, and give its length.
    int64_t sift "c45_sift"(Query query, int32_t* blocks, uint64_t* bits)

    # Add to a pair the rows of a sparse set that are also in `among`.
    void weigh_sparse "c45_weigh"(
        const int32_t* blocks, const uint64_t* bits, int64_t n, const uint64_t* among,
        const uint64_t* right, const double* weights, double* sums)
