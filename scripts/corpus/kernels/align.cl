/* Aligns short reads with windows of a genome: Smith-Waterman with affine gaps.
   One work-item takes one read, and keeps a whole column of the table in registers. */
#define READ 400
#define BASES_IN_A_WORD 16

typedef struct { int match, mismatch, open, extend, least_score; } Scoring;
typedef struct { int score, read_end, genome_end; } Hit;

static uint base_at(const uint *packed, int at)
{
    return packed[at / BASES_IN_A_WORD] >> 2 * (at % BASES_IN_A_WORD) & 3;
}

static uint reverse_complement_word(uint word)
{
    word = ~word;
    word = (word >> 2 & 0x33333333u) | (word & 0x33333333u) << 2;
    word = (word >> 4 & 0x0f0f0f0fu) | (word & 0x0f0f0f0fu) << 4;
    return as_uint(as_uchar4(word).wzyx);
}

static void load_read(__global const uint *reads, int count, int which, bool is_reversed, uint *read)
{
    const int words = (READ + BASES_IN_A_WORD - 1) / BASES_IN_A_WORD;
#pragma unroll
    for (int w = 0; w < words; w++) {
        uint word = reads[(is_reversed ? words - 1 - w : w) * count + which];
        read[w] = is_reversed ? reverse_complement_word(word) : word;
    }
}

/* Moves the column on by one base of the genome. */
__attribute__((always_inline))
static void advance(const uint *read, uint base, int position, Scoring s, int *best_here, int *in_gap, Hit *hit)
{
    int diagonal = 0, above = 0, gap_above = 0;
#pragma unroll
    for (int i = 0; i < READ; i++) {
        in_gap[i] = max(in_gap[i] - s.extend, best_here[i] - s.open);
        gap_above = max(gap_above - s.extend, above - s.open);
        int score = diagonal + (base_at(read, i) == base ? s.match : -s.mismatch);
        score = max(max(score, 0), max(in_gap[i], gap_above));
        diagonal = best_here[i];
        best_here[i] = above = score;
        if (score > hit->score) {
            hit->score = score;
            hit->read_end = i;
            hit->genome_end = position;
        }
    }
}

__kernel void align(__global const uint *reads, int count, __global const uint *genome,
                    __global const int2 *windows, Scoring scoring, __global Hit *hits)
{
    int which = get_global_id(0);
    if (which >= count)
        return;
    uint read[(READ + BASES_IN_A_WORD - 1) / BASES_IN_A_WORD];
    load_read(reads, count, which, get_global_id(1), read);

    int best_here[READ], in_gap[READ];
#pragma unroll
    for (int i = 0; i < READ; i++)
        best_here[i] = in_gap[i] = 0;

    Hit hit = {scoring.least_score, -1, -1};
    int2 window = windows[which];
    for (int word = window.x; word < window.y; word++) {
        uint bases = genome[word];
#pragma unroll
        for (int b = 0; b < BASES_IN_A_WORD; b++)
            advance(read, bases >> 2 * b & 3, word * BASES_IN_A_WORD + b, scoring, best_here, in_gap, &hit);
    }
    hits[2 * which + get_global_id(1)] = hit;
}

/* How sure a mapping is, on the Phred scale, from the two strands' scores. */
__kernel void grade(__global const Hit *hits, Scoring scoring, __global int *position, __global uchar *quality)
{
    int which = get_global_id(0);
    Hit forward = hits[2 * which], backward = hits[2 * which + 1];
    Hit best = forward.score >= backward.score ? forward : backward;
    int lead = abs(forward.score - backward.score);
    position[which] = best.read_end < 0 ? -1 : best.genome_end - best.read_end;
    quality[which] = best.read_end < 0 ? 0 : min(60, 6 * lead / scoring.match);
}
