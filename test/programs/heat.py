"""A user's program: heat spreads over a plate for two steps. Its arguments are build options."""
import sys

import numpy
import pyopencl

SOURCE = """
typedef struct { float rate; int width; } Plate;

kernel void warm(global float *heat, global const float2 *sources, int count) {
  const float2 here = (float2)(get_global_id(0), get_global_id(1));
  for (int i = 0; i < count; i++)
    heat[get_global_id(1) * get_global_size(0) + get_global_id(0)] += exp(-distance(here, sources[i]));
}

kernel void diffuse(global const float *heat, global float *next, Plate plate) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * plate.width + x;
  const float around = heat[at - 1] + heat[at + 1] + heat[at - plate.width] + heat[at + plate.width];
  next[at] = mix(heat[at], around / 4, plate.rate);
}

kernel void total(global const float *heat, global float *sums, local float *tile) {
  const int item = get_local_id(0);
  tile[item] = heat[get_global_id(0)];
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
#ifndef NO_BARRIER
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (item < step) tile[item] += tile[item + step];
  }
  if (item == 0) sums[get_group_id(0)] = tile[0];
}
"""
SIDE = 32

platform = next(each for each in pyopencl.get_platforms() if "Portable" in each.name)
context = pyopencl.Context(platform.get_devices()[:1])
queue = pyopencl.CommandQueue(context)
program = pyopencl.Program(context, SOURCE).build(sys.argv[1:])
random = numpy.random.default_rng(1)
heat, following, sources, sums = (
    pyopencl.Buffer(context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=random.random(count, numpy.float32) * SIDE)
    for count in (SIDE * SIDE, SIDE * SIDE, 8, SIDE)
)
plate = numpy.array((0.3, SIDE), dtype=[("rate", numpy.float32), ("width", numpy.int32)]).tobytes()
for _ in range(2):
    program.warm(queue, (SIDE, SIDE), None, heat, sources, numpy.int32(4))
    program.diffuse(queue, (SIDE - 2, SIDE - 2), None, heat, following, plate, global_offset=(1, 1))
    program.total(queue, (SIDE * SIDE,), (SIDE,), following, sums, pyopencl.LocalMemory(4 * SIDE))
    heat, following = following, heat
queue.finish()
