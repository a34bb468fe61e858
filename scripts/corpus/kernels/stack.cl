/* Stacks the exposures of one night into a deep image. One work-item per pixel.
   Satellites and cosmic rays are rejected by their distance from the weighted median. */
#define FRAMES 256
#define ROUNDS 3
#define MAD_TO_SIGMA 1.4826f

typedef struct {
    float shift_x, shift_y, cos_angle, sin_angle;
    float gain, sky, read_noise;
} Exposure;

typedef struct {
    int width, height;
    float low_sigmas, high_sigmas, saturation;
} Settings;

static float2 place_in(Exposure e, int x, int y)
{
    return (float2)(e.cos_angle * x - e.sin_angle * y + e.shift_x,
                    e.sin_angle * x + e.cos_angle * y + e.shift_y);
}

static bool is_inside(float2 p, Settings s)
{
    return p.x >= 0.0f && p.y >= 0.0f && p.x < s.width - 1 && p.y < s.height - 1;
}

static float calibrated(__global const ushort *raw, __global const float *dark,
                        __global const float *flat, int at)
{
    return (raw[at] - dark[at]) * flat[at];
}

static float weight_of(Exposure e, float value)
{
    return 1.0f / (e.read_noise * e.read_noise + fmax(value + e.sky, 0.0f) / e.gain);
}

/* Batcher's network keeps everything in registers. */
static void sort_by_key(float *key, float *payload)
{
#pragma unroll
    for (int size = 2; size <= FRAMES; size *= 2)
#pragma unroll
        for (int stride = size / 2; stride > 0; stride /= 2)
#pragma unroll
            for (int i = 0; i < FRAMES; i++) {
                int j = i ^ stride;
                if (j < i)
                    continue;
                bool swap = (key[i] > key[j]) == ((i & size) == 0);
                float k = key[i], p = payload[i];
                key[i] = swap ? key[j] : k;
                key[j] = swap ? k : key[j];
                payload[i] = swap ? payload[j] : p;
                payload[j] = swap ? p : payload[j];
            }
}

static float weighted_median(const float *sorted, const float *weight)
{
    float total = 0.0f, below = 0.0f, median = sorted[0];
#pragma unroll
    for (int i = 0; i < FRAMES; i++)
        total += weight[i];
#pragma unroll
    for (int i = 0; i < FRAMES; i++) {
        median = 2.0f * below <= total && weight[i] > 0.0f ? sorted[i] : median;
        below += weight[i];
    }
    return median;
}

static float spread_about(float centre, const float *value, const float *weight)
{
    float sum = 0.0f, total = 0.0f;
#pragma unroll
    for (int i = 0; i < FRAMES; i++) {
        sum += weight[i] * fabs(value[i] - centre);
        total += weight[i];
    }
    return total > 0.0f ? MAD_TO_SIGMA * sum / total : 0.0f;
}

__kernel void make_flat(__global const ushort *frames, __global const float *dark,
                        __global float *flat, int count, float level)
{
    int at = get_global_id(0), pixels = get_global_size(0);
    float sum = 0.0f;
    for (int f = 0; f < count; f++)
        sum += frames[f * pixels + at] - dark[at];
    flat[at] = sum > 0.0f ? level * count / sum : 0.0f;
}

__kernel void stack(__global const ushort *frames, __global const float *dark,
                    __global const float *flat, __constant Exposure *exposures, Settings settings,
                    __global float *image, __global float *variance, __global ushort *rejected)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= settings.width || y >= settings.height)
        return;
    int pixels = settings.width * settings.height;

    float value[FRAMES], weight[FRAMES];
#pragma unroll
    for (int f = 0; f < FRAMES; f++) {
        Exposure e = exposures[f];
        float2 p = place_in(e, x, y);
        int at = is_inside(p, settings) ? (int)p.y * settings.width + (int)p.x : 0;
        float v = calibrated(frames + (size_t)f * pixels, dark, flat, at);
        value[f] = v * e.gain - e.sky;
        weight[f] = at > 0 && v < settings.saturation ? weight_of(e, value[f]) : 0.0f;
    }
    sort_by_key(value, weight);

    int lost = 0;
    for (int round = 0; round < ROUNDS; round++) {
        float centre = weighted_median(value, weight);
        float sigma = spread_about(centre, value, weight);
#pragma unroll
        for (int f = 0; f < FRAMES; f++) {
            bool is_outlier = value[f] < centre - settings.low_sigmas * sigma ||
                              value[f] > centre + settings.high_sigmas * sigma;
            lost += is_outlier && weight[f] > 0.0f;
            weight[f] = is_outlier ? 0.0f : weight[f];
        }
    }

    float sum = 0.0f, total = 0.0f;
#pragma unroll
    for (int f = 0; f < FRAMES; f++) {
        sum += weight[f] * value[f];
        total += weight[f];
    }
    int out = y * settings.width + x;
    image[out] = total > 0.0f ? sum / total : NAN;
    variance[out] = total > 0.0f ? 1.0f / total : INFINITY;
    rejected[out] = lost;
}

__kernel void stretch(__global const float *image, __global uchar *preview, float black, float softness)
{
    int at = get_global_id(0);
    float v = asinh(fmax(image[at] - black, 0.0f) / softness) / asinh(65535.0f / softness);
    preview[at] = convert_uchar_sat_rte(255.0f * v);
}
