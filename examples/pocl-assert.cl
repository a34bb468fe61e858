// clshrink reduce examples/pocl-assert.cl --device pocl
//
// Red-black relaxation of the heat equation. Each work-group smooths one tile in local memory, and can go on from
// the colour at which the previous launch stopped.

#define TILE 16
#define PADDED (TILE + 2)

enum colour { RED, BLACK };

int tile_index(int x, int y) { return (y + 1) * PADDED + x + 1; }

// The edges are insulated: a cell outside has the temperature of the nearest one inside.
float temperature_at(global const float *plate, int2 size, int2 cell) {
  const int2 inside = clamp(cell, (int2)(0), size - 1);
  return plate[inside.y * size.x + inside.x];
}

void load_tile(local float *tile, global const float *plate, int2 size) {
  const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * TILE - 1;
  const int lane = get_local_id(1) * TILE + get_local_id(0);
  for (int i = lane; i < PADDED * PADDED; i += TILE * TILE) {
    tile[i] = temperature_at(plate, size, corner + (int2)(i % PADDED, i / PADDED));
  }
}

// Moves one cell towards the mean of its neighbours, and returns how far it moved.
float relax(local float *tile, int at, float heat, float omega) {
  const float neighbours = tile[at - 1] + tile[at + 1] + tile[at - PADDED] + tile[at + PADDED];
  const float change = omega * (0.25f * (neighbours + heat) - tile[at]);
  tile[at] += change;
  return fabs(change);
}

kernel void smooth(global const float *plate,
                   global const float *sources,
                   global float *smoothed,
                   global float *residuals,
                   int2 size,
                   float omega,
                   int first_colour,
                   int sweeps) {
  local float tile[PADDED * PADDED];

  const int2 cell = (int2)(get_global_id(0), get_global_id(1));
  const int at = tile_index(get_local_id(0), get_local_id(1));
  const int colour = (cell.x + cell.y) & 1;
  const float heat = temperature_at(sources, size, cell);
  float residual = 0.0f;

  load_tile(tile, plate, size);

  if (first_colour == BLACK) {
    goto black;
  }
red:
  barrier(CLK_LOCAL_MEM_FENCE);
  if (colour == RED) {
    residual = relax(tile, at, heat, omega);
  }
black:
  barrier(CLK_LOCAL_MEM_FENCE);
  if (colour == BLACK) {
    residual = relax(tile, at, heat, omega);
  }
  if (--sweeps > 0) {
    goto red;
  }

  if (all(cell < size)) {
    smoothed[cell.y * size.x + cell.x] = tile[at];
    residuals[cell.y * size.x + cell.x] = residual;
  }
}
