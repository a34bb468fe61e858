/* Prices the bonds of a mortgage pool: each month's cash is paid out to the tranches by seniority.
   One work-item follows one random path of interest rates and house prices. */
#define TRANCHES 20
#define MONTH (1.0f / 12.0f)
#define INLINE static inline __attribute__((always_inline))

typedef struct {
  float face, coupon, cap, cover;
  int floating;
} Terms;

typedef struct {
  float balance, arrears, value;
} Bond;

typedef struct {
  float balance, coupon, reserve, losses;
  float rate, houses, discount;
  uint seed;
} Pool;

/* People move house in summer. */
constant float SEASON[12] = {0.94f, 0.76f, 0.74f, 0.95f, 0.98f, 0.92f, 0.98f, 1.1f, 1.18f, 1.22f, 1.23f, 0.98f};

/* Nearly normal: the sum of four random bytes. */
INLINE float shock(uint *seed) {
  uint s = *seed;
  s ^= s << 13;
  s ^= s >> 17;
  s ^= s << 5;
  *seed = s;
  uint sum = (s & 255) + (s >> 8 & 255) + (s >> 16 & 255) + (s >> 24);
  return ((float)sum - 510.0f) / 147.8f;
}

INLINE void move_markets(Pool *pool, float forward) {
  float z = shock(&pool->seed);
  pool->rate += 0.15f * (forward - pool->rate) * MONTH + 0.003f * z;
  pool->houses *= exp(0.002f - 0.004f * z + 0.02f * shock(&pool->seed));
  pool->discount *= exp(-pool->rate * MONTH);
}

/* Owners refinance when rates fall, unless the house is worth less than the loan. */
INLINE float prepayment(const Pool *pool, int age) {
  float yearly = 0.25f + 0.13f * atan(120.0f * (pool->coupon - pool->rate - 0.025f));
  if (age < 30)
    yearly *= (age + 1) / 30.0f;
  if (pool->houses < 0.85f)
    yearly *= 0.4f;
  return 1.0f - pow(1.0f - yearly, MONTH);
}

INLINE float defaults(const Pool *pool) {
  if (pool->houses > 1.1f)
    return 0.0002f;
  return 0.0002f + 0.01f * tanh(1.1f - pool->houses);
}

/* Pays as much of a claim as the cash allows, and returns what was paid. */
INLINE float draw(float *cash, float claim) {
  float paid = fmin(*cash, claim);
  *cash -= paid;
  return paid;
}

/* Pays down the bonds as far as `last`, the most senior first. */
INLINE void redeem(Bond *bonds, int last, float *cash, float discount) {
#pragma unroll
  for (int t = 0; t < TRANCHES; t++) {
    if (t <= last && *cash > 0.0f && bonds[t].balance > 0.0f) {
      float paid = draw(cash, bonds[t].balance);
      bonds[t].balance -= paid;
      bonds[t].value += paid * discount;
    }
  }
}

/* After each tranche comes its cover test; a failure diverts interest to the senior bonds. */
INLINE void serve(Pool *pool, Bond *bonds, global const Terms *terms, float *cash, int t) {
  if (bonds[t].balance <= 0.0f)
    return;
  float coupon = terms[t].coupon;
  if (terms[t].floating)
    coupon = clamp(coupon + pool->rate, 0.0f, terms[t].cap);
  float due = bonds[t].arrears + (bonds[t].balance + bonds[t].arrears) * coupon * MONTH;
  float paid = draw(cash, due);
  if (paid < due && t < TRANCHES / 2)
    paid += draw(&pool->reserve, due - paid);
  bonds[t].arrears = due - paid;
  bonds[t].value += paid * pool->discount;

  float senior = 0.0f;
#pragma unroll
  for (int s = 0; s < TRANCHES; s++)
    if (s <= t)
      senior += bonds[s].balance;
  if (pool->balance < senior * terms[t].cover) {
    float cure = draw(cash, senior - pool->balance / terms[t].cover);
    redeem(bonds, t, &cure, pool->discount);
  }
}

/* The deal has five classes of four tranches each. */
#define SERVE(t) serve(pool, bonds, terms, cash, t);
#define CLASS(t) SERVE(t) SERVE(t + 1) SERVE(t + 2) SERVE(t + 3)

INLINE void pay_interest(Pool *pool, Bond *bonds, global const Terms *terms, float *cash) {
  CLASS(0) CLASS(4) CLASS(8) CLASS(12) CLASS(16)
}

INLINE void write_down(Bond *bonds, float loss) {
#pragma unroll
  for (int t = TRANCHES - 1; t >= 0; t--)
    if (loss > 0.0f)
      bonds[t].balance -= draw(&loss, bonds[t].balance);
}

INLINE void run_month(Pool *pool, Bond *bonds, global const Terms *terms, int age, int term,
                      float reserve, float season) {
  float monthly = pool->coupon * MONTH;
  float failed = pool->balance * defaults(pool);
  float loss = failed * clamp(1.2f - pool->houses, 0.1f, 0.8f);
  float paying = pool->balance - failed;
  float interest = paying * monthly;
  float principal = interest / (pown(1.0f + monthly, term - age) - 1.0f);
  principal += (paying - principal) * season * prepayment(pool, age);
  pool->balance = paying - principal;
  pool->losses += loss;

  pay_interest(pool, bonds, terms, &interest);
  float covered = draw(&interest, loss);
  if (pool->reserve < reserve)
    pool->reserve += draw(&interest, reserve - pool->reserve);
  principal += failed - loss + covered;
  redeem(bonds, TRANCHES - 1, &principal, pool->discount);
  write_down(bonds, loss - covered);
}

kernel void price(global const Terms *terms, global const float *forwards, int term, float balance,
                  float coupon, float reserve, global float *values, global float *losses) {
  uint path = get_global_id(0), paths = get_global_size(0);
  Pool pool = {balance, coupon, reserve, 0.0f, forwards[0], 1.0f, 1.0f, (path + 1) * 2654435761u};
  Bond bonds[TRANCHES];
#pragma unroll
  for (int t = 0; t < TRANCHES; t++)
    bonds[t] = (Bond){terms[t].face, 0.0f, 0.0f};

#define STEP(age) \
  if ((age) < term && pool.balance > 0.0f) { \
    move_markets(&pool, forwards[age]); \
    run_month(&pool, bonds, terms, age, term, reserve, SEASON[(age) % 12]); \
  }
#define QUARTER(age) STEP(age) STEP(age + 1) STEP(age + 2)

  for (uint year = 0; 12 * year < term; year++) {
    QUARTER(12 * year)
    QUARTER(12 * year + 3)
    QUARTER(12 * year + 6)
    QUARTER(12 * year + 9)
  }
#pragma unroll
  for (int t = 0; t < TRANCHES; t++)
    values[t * paths + path] = bonds[t].value / terms[t].face;
  losses[path] = pool.losses / balance;
}
