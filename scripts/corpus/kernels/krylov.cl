// Solves many small sparse systems by restarted GMRES. One work-group has one system, and one work-item one row.

#define ROWS 64
#define RESTART 7
#define MAX_CYCLES 20

typedef struct {
    int first_entry;
    int rows;
    float tolerance;
} System;

typedef struct {
    int iterations;
    float residual;
} Progress;

float group_sum(local float *scratch, float value)
{
    int id = get_local_id(0);
    scratch[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = ROWS / 2; step > 0; step /= 2) {
        if (id < step)
            scratch[id] += scratch[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float sum = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

float group_norm(local float *scratch, float value)
{
    return sqrt(group_sum(scratch, value * value));
}

// One row of the matrix times a vector of which each work-item holds one number.
float multiply(global const int *starts, global const int *columns, global const float *entries,
               local float *vector, float own)
{
    int row = get_local_id(0);
    vector[row] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int at = starts[row]; at < starts[row + 1]; at++)
        sum = fma(entries[at], vector[columns[at]], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

float diagonal_of(global const int *starts, global const int *columns, global const float *entries)
{
    int row = get_local_id(0);
    for (int at = starts[row]; at < starts[row + 1]; at++)
        if (columns[at] == row)
            return entries[at];
    return 1.0f;
}

float2 givens(float a, float b)
{
    if (b == 0.0f)
        return (float2)(1.0f, 0.0f);
    float length = hypot(a, b);
    return (float2)(a / length, b / length);
}

void turn(float2 rotation, float *upper, float *lower)
{
    float turned = rotation.x * *upper + rotation.y * *lower;
    *lower = rotation.x * *lower - rotation.y * *upper;
    *upper = turned;
}

#define ARNOLDI_STEP(j)                                                                       \
    {                                                                                         \
        float w = multiply(starts, columns, entries, vector, basis[j] * scale);               \
        _Pragma("unroll") for (int i = 0; i <= j; i++) {                                      \
            hessenberg[j][i] = group_sum(scratch, w * basis[i]);                              \
            w -= hessenberg[j][i] * basis[i];                                                 \
        }                                                                                     \
        hessenberg[j][j + 1] = group_norm(scratch, w);                                        \
        basis[j + 1] = w / fmax(hessenberg[j][j + 1], FLT_MIN);                               \
        for (int i = 0; i < j; i++)                                                           \
            turn(rotations[i], &hessenberg[j][i], &hessenberg[j][i + 1]);                     \
        rotations[j] = givens(hessenberg[j][j], hessenberg[j][j + 1]);                        \
        turn(rotations[j], &hessenberg[j][j], &hessenberg[j][j + 1]);                         \
        turn(rotations[j], &right[j], &right[j + 1]);                                         \
    }

kernel void gmres(global const System *systems, global const int *all_starts, global const int *all_columns,
                  global const float *all_entries, global const float *sides, global float *solutions,
                  global Progress *progress)
{
    local float scratch[ROWS], vector[ROWS];
    System system = systems[get_group_id(0)];
    global const int *starts = all_starts + get_group_id(0) * (ROWS + 1);
    global const int *columns = all_columns + system.first_entry;
    global const float *entries = all_entries + system.first_entry;

    float b = sides[get_global_id(0)], x = solutions[get_global_id(0)];
    float scale = 1.0f / diagonal_of(starts, columns, entries);
    float goal = system.tolerance * group_norm(scratch, b);

    int cycle;
    float residual = 0.0f;
    for (cycle = 0; cycle < MAX_CYCLES; cycle++) {
        float r = b - multiply(starts, columns, entries, vector, x);
        residual = group_norm(scratch, r);
        if (residual <= goal)
            break;

        float basis[RESTART + 1], hessenberg[RESTART][RESTART + 1], right[RESTART + 1] = {residual};
        float2 rotations[RESTART];
        basis[0] = r / residual;
        ARNOLDI_STEP(0)
        ARNOLDI_STEP(1)
        ARNOLDI_STEP(2)
        ARNOLDI_STEP(3)
        ARNOLDI_STEP(4)
        ARNOLDI_STEP(5)
        ARNOLDI_STEP(6)

        for (int j = RESTART - 1; j >= 0; j--) {
            float y = right[j] / hessenberg[j][j];
            for (int i = 0; i < j; i++)
                right[i] -= y * hessenberg[j][i];
            x = fma(y * scale, basis[j], x);
        }
    }
    solutions[get_global_id(0)] = x;
    if (get_local_id(0) == 0)
        progress[get_group_id(0)] = (Progress){cycle * RESTART, residual};
}

kernel void scale_rows(global const int *starts, global float *entries, global float *sides)
{
    int row = get_global_id(0);
    float largest = FLT_MIN;
    for (int at = starts[row]; at < starts[row + 1]; at++)
        largest = fmax(largest, fabs(entries[at]));
    for (int at = starts[row]; at < starts[row + 1]; at++)
        entries[at] /= largest;
    sides[row] /= largest;
}

kernel void count_unsolved(global const System *systems, global const Progress *progress, global int *count)
{
    int i = get_global_id(0);
    if (progress[i].iterations >= MAX_CYCLES * RESTART && progress[i].residual > systems[i].tolerance)
        atomic_inc(count);
}
