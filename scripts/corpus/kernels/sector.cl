// Repairs the sectors read from a worn tape with a Reed-Solomon code over GF(256).
// One work-item = one codeword. The field is multiplied by shifts, so no tables are needed.
#define LENGTH 255
#define ERRORS 18
#define PARITY (2 * ERRORS)
#define MODULUS 0x11d

#define CLEAN 0
#define REPAIRED 1
#define LOST 2

#define INLINE static inline __attribute__((always_inline))

INLINE uint twice(uint a) {
  return (a << 1) ^ (a & 0x80 ? MODULUS : 0);
}

INLINE uint times(uint a, uint b) {
  uint product = 0;
#pragma unroll
  for (int bit = 0; bit < 8; bit++) {
    product ^= (b >> bit & 1) ? a : 0;
    a = twice(a);
  }
  return product;
}

// a to the power of 254.
INLINE uint inverse(uint a) {
  uint result = 1;
#pragma unroll
  for (int i = 0; i < 7; i++) {
    a = times(a, a);
    result = times(result, a);
  }
  return result;
}

INLINE uint evaluate(const uint *poly, uint x) {
  uint value = poly[ERRORS];
#pragma unroll
  for (int i = ERRORS - 1; i >= 0; i--)
    value = times(x, value) ^ poly[i];
  return value;
}

// In characteristic 2 only the odd terms survive differentiation.
INLINE uint slope(const uint *poly, uint x) {
  uint square = times(x, x), value = 0;
#pragma unroll
  for (int i = (ERRORS - 1) | 1; i > 0; i -= 2)
    value = times(square, value) ^ poly[i];
  return value;
}

// The codewords are interleaved, so that a scratch is spread over many of them.
INLINE bool find_syndromes(global const uchar *word, uint stride, uint *syndrome) {
#pragma unroll
  for (int i = 0; i < PARITY; i++)
    syndrome[i] = 0;
  for (int at = 0; at < LENGTH; at++) {
    uint symbol = word[at * stride], root = 1;
#pragma unroll
    for (int i = 0; i < PARITY; i++) {
      syndrome[i] = times(root, syndrome[i]) ^ symbol;
      root = twice(root);
    }
  }
  uint seen = 0;
#pragma unroll
  for (int i = 0; i < PARITY; i++)
    seen |= syndrome[i];
  return seen != 0;
}

// Berlekamp-Massey without division. Returns the number of errors.
INLINE int find_locator(const uint *syndrome, uint *locator) {
  uint previous[ERRORS + 1], scale = 1;
  int degree = 0;
#pragma unroll
  for (int i = 0; i <= ERRORS; i++)
    locator[i] = previous[i] = i == 0;
#pragma unroll PARITY
  for (int step = 0; step < PARITY; step++) {
    uint miss = 0;
#pragma unroll
    for (int i = 0; i <= ERRORS; i++)
      if (i <= step)
        miss ^= times(syndrome[step - i], locator[i]);
    bool grow = miss != 0 && 2 * degree <= step;
#pragma unroll
    for (int i = ERRORS; i >= 0; i--) {
      uint old = locator[i], shifted = i > 0 ? previous[i - 1] : 0;
      locator[i] = times(scale, old) ^ times(miss, shifted);
      previous[i] = grow ? old : shifted;
    }
    degree = grow ? step + 1 - degree : degree;
    scale = grow ? miss : scale;
  }
  return degree;
}

INLINE void find_evaluator(const uint *syndrome, const uint *locator, uint *evaluator) {
#pragma unroll
  for (int i = 0; i <= ERRORS; i++) {
    evaluator[i] = 0;
#pragma unroll
    for (int j = 0; j <= ERRORS; j++)
      if (j <= i)
        evaluator[i] ^= times(syndrome[i - j], locator[j]);
  }
}

// Too many errors can pass for another codeword, so the data carry a CRC-32 of their own.
INLINE uint checksum(global const uchar *word, uint stride) {
  uint crc = ~0u;
  for (int at = 0; at < LENGTH - PARITY; at++) {
    crc ^= word[at * stride];
#pragma unroll
    for (int bit = 0; bit < 8; bit++)
      crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320u : 0);
  }
  return ~crc;
}

kernel void repair(global uchar *tape, uint words, global const uint *expected, global uchar *status,
                   global uchar *mended, global uint *track_errors, uint tracks) {
  uint id = get_global_id(0);
  if (id >= words)
    return;
  global uchar *word = tape + id;
  uint syndrome[PARITY], locator[ERRORS + 1], evaluator[ERRORS + 1];
  mended[id] = 0;
  if (!find_syndromes(word, words, syndrome)) {
    status[id] = CLEAN;
    return;
  }
  int degree = find_locator(syndrome, locator);
  find_evaluator(syndrome, locator, evaluator);

  // Chien's search for the places, and Forney's formula for the values.
  uchar place[ERRORS], flip[ERRORS];
  int found = 0;
  uint x = 1;
  for (int at = 0; at < LENGTH && found < ERRORS; at++) {
    x = twice(x);
    if (evaluate(locator, x) == 0) {
      place[found] = at;
      flip[found++] = times(evaluate(evaluator, x), inverse(times(x, slope(locator, x))));
    }
  }
  if (found != degree) {
    status[id] = LOST;
    return;
  }
  for (int i = 0; i < found; i++)
    word[place[i] * words] ^= flip[i];
  if (checksum(word, words) != expected[id]) {
    for (int i = 0; i < found; i++)
      word[place[i] * words] ^= flip[i];
    status[id] = LOST;
    return;
  }
  // A track with many errors points to a dirty head.
  for (int i = 0; i < found; i++)
    atomic_inc(&track_errors[place[i] % tracks]);
  status[id] = REPAIRED;
  mended[id] = found;
}
