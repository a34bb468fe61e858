/* A tile-based multigrid smoother for the pressure of a smoke simulation.
   Each work-group relaxes its tile several times, and stops early once the tile has settled. */
#define TILE 16
#define PITCH (TILE + 2)
#define SWEEPS 15

typedef struct { int width, height; float omega, tolerance; } Level;

static int cell_of(Level level, int x, int y)
{
    return clamp(y, 0, level.height - 1) * level.width + clamp(x, 0, level.width - 1);
}

static void load_tile(__local float *tile, __global const float *from, Level level)
{
    int x0 = get_group_id(0) * TILE - 1, y0 = get_group_id(1) * TILE - 1;
    for (int at = get_local_id(1) * TILE + get_local_id(0); at < PITCH * PITCH; at += TILE * TILE)
        tile[at] = from[cell_of(level, x0 + at % PITCH, y0 + at / PITCH)];
    barrier(CLK_LOCAL_MEM_FENCE);
}

static float group_max(__local float *scratch, float value)
{
    int me = get_local_id(1) * TILE + get_local_id(0);
    scratch[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int reach = TILE * TILE / 2; reach > 0; reach /= 2) {
        if (me < reach)
            scratch[me] = fmax(scratch[me], scratch[me + reach]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    value = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

/* A solid neighbour mirrors the centre. */
static float neighbours(__local const float *p, int at, uchar walls)
{
    float centre = p[at];
    return (walls & 1 ? centre : p[at - 1]) + (walls & 2 ? centre : p[at + 1]) +
           (walls & 4 ? centre : p[at - PITCH]) + (walls & 8 ? centre : p[at + PITCH]);
}

static float relax(__local float *p, int at, int colour, uchar walls, float divergence, float omega)
{
    float change = 0.0f;
    if (((get_local_id(0) + get_local_id(1)) & 1) == colour && walls != 15) {
        change = omega * (0.25f * (neighbours(p, at, walls) - divergence) - p[at]);
        p[at] += change;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return fabs(change);
}

__kernel void smooth(__global const float *pressure, __global const float *divergence,
                     __global const uchar *obstacles, Level level,
                     __global float *smoothed, __global float *residual, __global int *sweeps_taken)
{
    __local float p[PITCH * PITCH], scratch[TILE * TILE];
    int cell = cell_of(level, get_global_id(0), get_global_id(1));
    int at = (get_local_id(1) + 1) * PITCH + get_local_id(0) + 1;
    uchar walls = obstacles[cell];
    float d = divergence[cell];
    load_tile(p, pressure, level);

    int taken = 0;
    bool has_settled = false;
#pragma unroll
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        if (has_settled)
            continue;
        float change = relax(p, at, 0, walls, d, level.omega);
        change += relax(p, at, 1, walls, d, level.omega);
        has_settled = group_max(scratch, change) < level.tolerance;
        taken++;
    }
    smoothed[cell] = p[at];
    residual[cell] = d - (neighbours(p, at, walls) - 4.0f * p[at]);
    if (at == PITCH + 1)
        sweeps_taken[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = taken;
}

__kernel void restrict_residual(__global const float *fine, Level level, __global float *coarse)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
    for (int corner = 0; corner < 4; corner++)
        sum += fine[cell_of(level, 2 * x + (corner & 1), 2 * y + (corner >> 1))];
    coarse[y * get_global_size(0) + x] = sum;
}

__kernel void prolong(__global const float *coarse, Level level, __global float *fine)
{
    int x = get_global_id(0), y = get_global_id(1);
    int dx = x & 1 ? 1 : -1, dy = y & 1 ? 1 : -1;
    float near = mix(coarse[cell_of(level, x / 2, y / 2)], coarse[cell_of(level, x / 2 + dx, y / 2)], 0.25f);
    float far = mix(coarse[cell_of(level, x / 2, y / 2 + dy)], coarse[cell_of(level, x / 2 + dx, y / 2 + dy)], 0.25f);
    fine[y * get_global_size(0) + x] += mix(near, far, 0.25f);
}
