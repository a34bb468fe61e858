// clshrink reduce examples/intel-crash.cl --ocloc skl
//
// Signed distance to a solid that is described by a tree of unions and differences of simple shapes.

#define INLINE __attribute__((always_inline))

enum kind { SPHERE, BOX, TORUS, UNION, DIFFERENCE };

typedef struct {
  float4 centre;
  float4 size;
  int kind;
  int left;
  int right;
  float smoothing;
} Node;

float sphere_distance(float3 point, float radius) { return length(point) - radius; }

float box_distance(float3 point, float3 half_size) {
  const float3 excess = fabs(point) - half_size;
  const float outside = length(fmax(excess, 0.0f));
  const float inside = fmin(fmax(excess.x, fmax(excess.y, excess.z)), 0.0f);
  return outside + inside;
}

float torus_distance(float3 point, float ring_radius, float tube_radius) {
  const float2 section = (float2)(length(point.xz) - ring_radius, point.y);
  return length(section) - tube_radius;
}

// The lesser of two distances, with the crease between them rounded off.
float smooth_min(float a, float b, float smoothing) {
  if (smoothing <= 0.0f) {
    return fmin(a, b);
  }
  const float overlap = fmax(smoothing - fabs(a - b), 0.0f) / smoothing;
  return fmin(a, b) - 0.25f * smoothing * overlap * overlap;
}

float solid_distance(global const Node *tree, int index, float3 point);

INLINE float combined_distance(global const Node *tree, int index, float3 point) {
  const float left = solid_distance(tree, tree[index].left, point);
  const float right = solid_distance(tree, tree[index].right, point);
  if (tree[index].kind == UNION) {
    return smooth_min(left, right, tree[index].smoothing);
  }
  return -smooth_min(-left, right, tree[index].smoothing);
}

INLINE float solid_distance(global const Node *tree, int index, float3 point) {
  const float3 relative = point - tree[index].centre.xyz;
  const float4 size = tree[index].size;
  switch (tree[index].kind) {
    case SPHERE:
      return sphere_distance(relative, size.x);
    case BOX:
      return box_distance(relative, size.xyz);
    case TORUS:
      return torus_distance(relative, size.x, size.y);
    default:
      return combined_distance(tree, index, relative);
  }
}

kernel void sample_volume(global const Node *tree, float4 origin, float spacing, float band, global float *volume) {
  const int3 cell = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  const float3 point = origin.xyz + spacing * (convert_float3(cell) + 0.5f);
  const size_t index = (cell.z * get_global_size(1) + cell.y) * get_global_size(0) + cell.x;
  volume[index] = clamp(solid_distance(tree, 0, point), -band, band);
}
