/* A shallow-water solver that takes many time steps in one launch, with the tile in local memory.
   The steps are written out by macros, so that the two buffers swap roles with no pointer. */
#define TILE 16
#define G 9.81f
#define DRY 1e-4f

typedef struct { float dt, dx, friction, rain; int width, height; } Scheme;

#define AT(buffer, dx, dy) buffer[clamp(lx + (dx), 0, TILE - 1) + TILE * clamp(ly + (dy), 0, TILE - 1)]
#define SPEED(q, c) ((q).x > DRY ? (q).c / (q).x : 0.0f)
#define MINMOD(a, b) ((a) * (b) <= 0.0f ? 0.0f : fabs(a) < fabs(b) ? (a) : (b))

#define FLUX(f, l, r, c, other) { \
    float ul = SPEED(l, c), ur = SPEED(r, c); \
    float sl = fmin(ul - sqrt(G * l.x), 0.0f), sr = fmax(ur + sqrt(G * r.x), 0.0f); \
    if (sr - sl > DRY) { \
        f.x = (sr * l.c - sl * r.c + sl * sr * (r.x - l.x)) / (sr - sl); \
        f.c = (sr * (l.c * ul + 0.5f * G * l.x * l.x) - sl * (r.c * ur + 0.5f * G * r.x * r.x) \
               + sl * sr * (r.c - l.c)) / (sr - sl); \
        f.other = f.x * (f.x > 0.0f ? SPEED(l, other) : SPEED(r, other)); \
    } else \
        f = 0.0f; \
}

#define FACE(f, from, x0, y0, x1, y1, c, other) { \
    float4 l = AT(from, x0, y0), r = AT(from, x1, y1); \
    l.x += 0.5f * MINMOD(l.x - AT(from, 2 * x0 - x1, 2 * y0 - y1).x, r.x - l.x); \
    r.x -= 0.5f * MINMOD(r.x - l.x, AT(from, 2 * x1 - x0, 2 * y1 - y0).x - r.x); \
    FLUX(f, l, r, c, other) \
}

#define STEP(from, to) { \
    float4 west = 0.0f, east = 0.0f, south = 0.0f, north = 0.0f, q = AT(from, 0, 0); \
    FACE(west, from, -1, 0, 0, 0, y, z) \
    FACE(east, from, 0, 0, 1, 0, y, z) \
    FACE(south, from, 0, -1, 0, 0, z, y) \
    FACE(north, from, 0, 0, 0, 1, z, y) \
    q -= s.dt / s.dx * (east - west + north - south); \
    q.x = fmax(q.x + s.dt * s.rain, 0.0f); \
    if (q.x > DRY) \
        q.yz = (q.yz - s.dt * G * q.x * slope) / (1.0f + s.dt * s.friction * length(q.yz) / q.x); \
    deepest = fmax(deepest, q.x); \
    AT(to, 0, 0) = q; \
    barrier(CLK_LOCAL_MEM_FENCE); \
}
#define STEP2 STEP(even, odd) STEP(odd, even)
#define STEP8 STEP2 STEP2 STEP2 STEP2
#define STEP32 STEP8 STEP8 STEP8 STEP8

__kernel void advance(__global const float4 *water, __global const float *bed, Scheme s,
                      __global float4 *next, __global float *flood)
{
    __local float4 even[TILE * TILE], odd[TILE * TILE];
    int lx = get_local_id(0), ly = get_local_id(1);
    int x = clamp((int)get_global_id(0), 1, s.width - 2), y = clamp((int)get_global_id(1), 1, s.height - 2);
    int cell = y * s.width + x;
    float2 slope = (float2)(bed[cell + 1] - bed[cell - 1], bed[cell + s.width] - bed[cell - s.width]) / (2.0f * s.dx);
    float deepest = flood[cell];
    AT(even, 0, 0) = water[cell];
    barrier(CLK_LOCAL_MEM_FENCE);
    STEP32 STEP32 STEP32 STEP32
    next[cell] = AT(even, 0, 0);
    flood[cell] = deepest;
}

__kernel void fastest_wave(__global const float4 *water, int cells, __global float *speeds)
{
    float fastest = 0.0f;
    for (int cell = get_global_id(0); cell < cells; cell += get_global_size(0)) {
        float4 q = water[cell];
        fastest = fmax(fastest, fmax(fabs(SPEED(q, y)), fabs(SPEED(q, z))) + sqrt(G * q.x));
    }
    speeds[get_global_id(0)] = fastest;
}
