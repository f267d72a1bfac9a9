from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef extern from "vector.h" nogil:
    # Whether the loops below take sixteen entries at a time.
    bint is_wide "c45_is_wide"()

    # Whether they take at least eight.
    bint has_vectors "c45_has_vectors"()

    void prefetch "c45_prefetch"(const void* address)

    int lowest_bit "c45_lowest_bit"(uint64_t word)

    # out[i] = codes[rows[i]], for codes that are `width` bytes wide.
    void look_up "c45_gather"(
        const void* codes, int32_t width, const int32_t* rows, int32_t n, uint32_t* out)

    double nearest_whole "c45_nearest_whole"(double x)

    # steps[i] = values[i] * scale - origin, or 0 for NaN. True if some value falls between steps.
    bint round_to_steps "c45_round_to_steps"(
        const double* values, int32_t n, double scale, double origin, int32_t* steps)

    # Replace each x with x * log2(x).
    void xlogx "c45_xlogx"(double* x, int32_t n)

    # How many entries begin a new value.
    int32_t count_new "c45_count_new"(const uint32_t* entries, int32_t n)

    # counts[b * stride + j]: how many entries up to the end of block j are below bounds[b].
    # `block` is `n` or a multiple of 16, and `n` is not 0.
    void count_below "c45_count_below"(
        const uint32_t* entries, int32_t n, int32_t block,
        const int32_t* bounds, int32_t n_bounds, int32_t stride, int32_t* counts)

    # The weight of the cases whose row is one of the `span` from `first` on.
    double weigh_rows "c45_weigh_rows"(
        const int32_t* rows, const double* weights, int32_t n, uint32_t first, uint32_t span)

    const int32_t TAG "C45_TAG"

    # With vectors only. edges[c * stride + j]: the weight of class c before block j, and with c = k
    # that of all. Each case's weight has its class in its TAG bits.
    void weigh_blocks "c45_weigh_blocks"(
        const uint32_t* entries, int32_t n, int32_t block, const double* tagged, int32_t k,
        int32_t stride, double* edges)

    const int32_t MOST_SCREENED "C45_MOST_SCREENED"
    const int32_t MOST_SCREENED_CASES "C45_MOST_SCREENED_CASES"

    # With vectors only. About the greatest gain, in bits, of the cuts with `least - slack` on each
    # side; -inf if there is none. `tried` is told how many have `least + slack`. Each case's weight
    # has its class in the bits of MOST_SCREENED - 1.
    float rough_gain "c45_rough_gain"(
        const uint32_t* entries, int32_t n, const float* tagged, int32_t k, float least,
        float slack, int32_t* tried)

    # below[16 * code + lane]: how many of these rows of a pack have at most that code in that lane.
    # The counts are also added to `totals`. `n` is not 0, and `n_codes` is a multiple of 4.
    void count_lanes "c45_count_lanes"(
        const void* pack, const int32_t* rows, int32_t n, int32_t n_codes, int32_t* below,
        int32_t* totals)

    # Replace each entry's case with its place. `out` needs room for 16 entries more.
    void renumber "c45_renumber"(
        const uint32_t* entries, int32_t n, const int32_t* place, int32_t n_places, uint32_t* out)

    # With vectors only. The places of under 2^24 cases that went two ways, in an eighth the room:
    # each word has a bit for each of 8 cases that went low, under a count of the earlier ones.
    void note_sides "c45_note_sides"(
        const int32_t* place, int32_t n, int32_t n_low, uint32_t* sides)
    void renumber_by_sides "c45_renumber_by_sides"(
        const uint32_t* entries, int32_t n, const uint32_t* sides, int32_t n_low, uint32_t* out)

    # A child's list, from renumbered entries: the first `n_unknown` cases, and `size` more from
    # `start`. Gives its length.
    int32_t keep "c45_keep"(
        const uint32_t* entries, int32_t n,
        uint32_t n_unknown, uint32_t start, uint32_t size, uint32_t* out)

    # Stably order cases by code: 0, up to `cut`, above it. `weights` and `place` may be NULL.
    void split "c45_split"(
        const uint32_t* codes, int32_t n, uint32_t cut, const int32_t* rows, const double* weights,
        int32_t* rows_out, double* weights_out, int32_t* place, int32_t* ends)

    # With vectors only. Like one side of `split`: the cases with a code from `low` to `high` are
    # written from `at` on, and 16 more may be overwritten. Gives where they end.
    int32_t pick "c45_pick"(
        const uint32_t* codes, int32_t n, uint32_t low, uint32_t high, const int32_t* rows,
        const double* weights, int32_t* rows_out, double* weights_out, int32_t* place, int32_t at)

    # With vectors only. out[i] = f[left + i] + f[right - i], or as steps what that gains from i to
    # i + 1. `out` needs room for 8 more, and `f` for 8 more at each end.
    void tabulate_sides "c45_tabulate_sides"(
        const double* f, int32_t left, int32_t right, int32_t n, bint as_steps, double* out)

    const int32_t MOST_WALKED "C45_MOST_WALKED"

    # With vectors only. Passing a case adds its class's next step to `terms`; the gain at a cut is
    # `terms` less its side. Each table needs room for 16 more. Gives the greatest gain.
    double walk_by_vectors "c45_walk"(
        const uint32_t* entries, int32_t n, const int32_t* class_ends, int32_t k,
        const double* steps, const int32_t* first_steps, const double* sides, double terms,
        double* gains)


cdef inline void prefetch_list(const uint32_t* entries, int32_t n) noexcept nogil:
    """Fetch the start of a list; the processor finds the rest of a long one by itself."""
    cdef int32_t line
    for line in range(min(n, 512) // 16 + 1):
        prefetch(entries + 16 * line)
