// The chemistry of a methane flame, with a made-up mechanism: one implicit step for each cell. The Jacobian comes from
// dual numbers, which carry a derivative for each species.

enum { H2, O2, H, O, OH, HO2, H2O2, H2O, CO, CO2, HCO, CH2O, CH3, CH4, CH3O, N2, SPECIES };

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    float value;
    float slope[SPECIES];
} Dual;

typedef struct {
    Dual amount[SPECIES];
    Dual rate[SPECIES];
    float gibbs[SPECIES];
    float temperature, log_temperature;
} Cell;

INLINE Dual variable(float value, int species)
{
    Dual x;
    x.value = value;
#pragma unroll
    for (int i = 0; i < SPECIES; i++)
        x.slope[i] = i == species ? 1.0f : 0.0f;
    return x;
}

INLINE Dual product(Dual a, Dual b)
{
    Dual x;
    x.value = a.value * b.value;
#pragma unroll
    for (int i = 0; i < SPECIES; i++)
        x.slope[i] = a.slope[i] * b.value + a.value * b.slope[i];
    return x;
}

INLINE Dual combination(float p, Dual a, float q, Dual b)
{
    Dual x;
    x.value = p * a.value + q * b.value;
#pragma unroll
    for (int i = 0; i < SPECIES; i++)
        x.slope[i] = p * a.slope[i] + q * b.slope[i];
    return x;
}

INLINE float power_of_e(float x)
{
    return exp(fmin(x, 80.0f));
}

// a + b <-> c + d, by Arrhenius's law. The rate backwards follows from the equilibrium.
INLINE void exchange(Cell *cell, int a, int b, int c, int d, float log_factor, float exponent, float activation)
{
    float log_forward = log_factor + exponent * cell->log_temperature - activation / cell->temperature;
    if (log_forward < -40.0f)
        return;
    float change = cell->gibbs[c] + cell->gibbs[d] - cell->gibbs[a] - cell->gibbs[b];
    Dual net = combination(power_of_e(log_forward), product(cell->amount[a], cell->amount[b]),
                           -power_of_e(log_forward + change), product(cell->amount[c], cell->amount[d]));
    cell->rate[a] = combination(1.0f, cell->rate[a], -1.0f, net);
    cell->rate[b] = combination(1.0f, cell->rate[b], -1.0f, net);
    cell->rate[c] = combination(1.0f, cell->rate[c], 1.0f, net);
    cell->rate[d] = combination(1.0f, cell->rate[d], 1.0f, net);
}

// From the seven coefficients of a NASA polynomial, in units of RT.
INLINE float gibbs_energy(constant float *fit, float t, float log_t)
{
    return fit[0] * (1.0f - log_t) - t * (fit[1] / 2 + t * (fit[2] / 6 + t * (fit[3] / 12 + t * fit[4] / 20)))
           + fit[5] / t - fit[6];
}

// With no pivoting, since a short step leaves the diagonal dominant.
static void solve(float matrix[SPECIES][SPECIES], float *side)
{
#pragma nounroll
    for (int k = 0; k < SPECIES; k++)
#pragma nounroll
        for (int i = k + 1; i < SPECIES; i++) {
            float factor = matrix[i][k] / matrix[k][k];
            for (int j = k; j < SPECIES; j++)
                matrix[i][j] -= factor * matrix[k][j];
            side[i] -= factor * side[k];
        }
#pragma nounroll
    for (int i = SPECIES - 1; i >= 0; i--) {
        for (int j = i + 1; j < SPECIES; j++)
            side[i] -= matrix[i][j] * side[j];
        side[i] /= matrix[i][i];
    }
}

INLINE void linearise(const float *amounts, float temperature, constant float *fits, float step,
                      float matrix[SPECIES][SPECIES], float *rates)
{
    Cell cell;
    cell.temperature = temperature;
    cell.log_temperature = log(temperature);
#pragma unroll
    for (int s = 0; s < SPECIES; s++) {
        cell.amount[s] = variable(amounts[s], s);
        cell.rate[s] = variable(0.0f, -1);
        cell.gibbs[s] = gibbs_energy(fits + 7 * (2 * s + (temperature > 1000.0f)), temperature, cell.log_temperature);
    }

    exchange(&cell, H, O2, O, OH, 13.19f, 0.0f, 6491.0f);
    exchange(&cell, O, H2, H, OH, 18.54f, 0.0f, 599.0f);
    exchange(&cell, H2, OH, H2O, H, 16.84f, 0.5f, 7204.0f);
    exchange(&cell, O, H2O, OH, OH, 24.83f, 0.0f, 4683.0f);
    exchange(&cell, HO2, H, H2, O2, 15.93f, 0.0f, 7442.0f);
    exchange(&cell, HO2, H, OH, OH, 13.76f, 0.0f, 7460.0f);
    exchange(&cell, HO2, O, O2, OH, 25.75f, 0.5f, 1741.0f);
    exchange(&cell, HO2, OH, H2O, O2, 14.82f, 2.7f, 7806.0f);
    exchange(&cell, HO2, HO2, H2O2, O2, 29.14f, 0.5f, 780.0f);
    exchange(&cell, H2O2, H, H2O, OH, 21.33f, 2.7f, 3491.0f);
    exchange(&cell, H2O2, H, HO2, H2, 13.48f, 0.0f, 4262.0f);
    exchange(&cell, H2O2, O, OH, HO2, 9.97f, 2.0f, 7564.0f);
    exchange(&cell, H2O2, OH, HO2, H2O, 8.16f, 0.5f, 5151.0f);
    exchange(&cell, CO, O2, CO2, O, 27.41f, 2.0f, 1756.0f);
    exchange(&cell, CO, OH, CO2, H, 17.32f, 0.5f, 3879.0f);
    exchange(&cell, CO, HO2, CO2, OH, 11.55f, 0.5f, 2337.0f);
    exchange(&cell, HCO, H, CO, H2, 25.54f, 0.0f, 417.0f);
    exchange(&cell, HCO, O, CO, OH, 21.78f, 0.5f, 4670.0f);
    exchange(&cell, HCO, O, CO2, H, 22.26f, 2.7f, 3086.0f);
    exchange(&cell, HCO, OH, CO, H2O, 29.94f, 0.0f, 598.0f);
    exchange(&cell, HCO, O2, CO, HO2, 28.10f, 2.7f, 5694.0f);
    exchange(&cell, CH2O, H, HCO, H2, 14.08f, 0.5f, 3923.0f);
    exchange(&cell, CH2O, O, HCO, OH, 20.95f, 2.7f, 5027.0f);
    exchange(&cell, CH2O, OH, HCO, H2O, 27.89f, 0.0f, 7555.0f);
    exchange(&cell, CH2O, O2, HCO, HO2, 23.58f, 0.5f, 6886.0f);
    exchange(&cell, CH2O, HO2, HCO, H2O2, 21.54f, 0.0f, 1099.0f);
    exchange(&cell, CH2O, CH3, HCO, CH4, 28.56f, 0.5f, 4131.0f);
    exchange(&cell, CH3, O, CH2O, H, 8.94f, 2.7f, 743.0f);
    exchange(&cell, CH3, O2, CH3O, O, 29.22f, 0.5f, 6614.0f);
    exchange(&cell, CH3, O2, CH2O, OH, 29.12f, 0.0f, 2905.0f);
    exchange(&cell, CH3, HO2, CH3O, OH, 15.08f, 0.0f, 6977.0f);
    exchange(&cell, CH3, HO2, CH4, O2, 17.03f, 2.0f, 6120.0f);
    exchange(&cell, CH4, H, CH3, H2, 9.71f, 2.0f, 1723.0f);
    exchange(&cell, CH4, O, CH3, OH, 17.77f, 0.0f, 2250.0f);
    exchange(&cell, CH4, OH, CH3, H2O, 21.17f, 0.0f, 2982.0f);
    exchange(&cell, CH4, HO2, CH3, H2O2, 8.21f, 0.0f, 4093.0f);
    exchange(&cell, CH3O, H, CH2O, H2, 16.03f, 0.5f, 8975.0f);
    exchange(&cell, CH3O, O, CH2O, OH, 20.57f, 1.5f, 8836.0f);
    exchange(&cell, CH3O, OH, CH2O, H2O, 17.33f, 0.0f, 1023.0f);
    exchange(&cell, CH3O, O2, CH2O, HO2, 9.37f, 2.7f, 1518.0f);

#pragma unroll
    for (int s = 0; s < SPECIES; s++) {
        rates[s] = cell.rate[s].value;
#pragma unroll
        for (int i = 0; i < SPECIES; i++)
            matrix[s][i] = (s == i) - step * cell.rate[s].slope[i];
    }
}

INLINE void newton_step(const float *start, float *amounts, float temperature, constant float *fits, float step)
{
    float matrix[SPECIES][SPECIES], side[SPECIES];
    linearise(amounts, temperature, fits, step, matrix, side);
    for (int s = 0; s < SPECIES; s++)
        side[s] = start[s] - amounts[s] + step * side[s];
    solve(matrix, side);
    for (int s = 0; s < SPECIES; s++)
        amounts[s] = fmax(amounts[s] + side[s], 0.0f);
}

kernel void react(global float *field, global const float *temperatures, constant float *fits, int cells, float step)
{
    int id = get_global_id(0);
    if (id >= cells || temperatures[id] < 400.0f)
        return;
    float start[SPECIES], amounts[SPECIES];
    for (int s = 0; s < SPECIES; s++)
        start[s] = amounts[s] = field[s * cells + id];

    newton_step(start, amounts, temperatures[id], fits, step);
    newton_step(start, amounts, temperatures[id], fits, step);
    newton_step(start, amounts, temperatures[id], fits, step);
    for (int s = 0; s < SPECIES; s++)
        field[s * cells + id] = amounts[s];
}

kernel void diffuse(global const float *field, global float *next, int cells, float rate)
{
    int id = get_global_id(0);
    if (id < 1 || id >= cells - 1)
        return;
    for (int s = 0; s < SPECIES; s++) {
        global const float *own = field + s * cells + id;
        next[s * cells + id] = *own + rate * (own[-1] - 2.0f * *own + own[1]);
    }
}
