"""A user's program with images, a sampler, overlapping sub-buffers and a buffer that is only partly written."""
import numpy
import pyopencl as cl

SOURCE = """
kernel void move(global const uint *low, global uint *high) { high[get_global_id(0)] = low[get_global_id(0)]; }

// clshrink: keep
kernel void shade(read_only image2d_t photo, sampler_t sampler, write_only image2d_t result, global const uint *low,
                  global const uint *high) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const uint4 pixel = read_imageui(photo, sampler, at + (int2)(-1, 0));
  write_imageui(result, at, pixel.x && low[40] ? popcount(pixel + high[8]) : pixel);
}
// clshrink: end

kernel void tally(global uint *sums) { sums[0] = 1; }

kernel void waiting(global uint *sums) { sums[1] = 1; }
"""
WIDTH, HEIGHT = 2, 1

device = next(each for each in cl.get_platforms() if "Portable" in each.name).get_devices()[0]
context = cl.Context([device])
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
flags = cl.mem_flags

pixels = numpy.arange(1, 1 + 4 * WIDTH * HEIGHT, dtype=numpy.uint8)
rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
photo = cl.Image(context, flags.READ_ONLY | flags.COPY_HOST_PTR, rgba, shape=(WIDTH, HEIGHT), hostbuf=pixels)
result = cl.Image(context, flags.WRITE_ONLY, rgba, shape=(WIDTH, HEIGHT))
sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
whole = cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=numpy.arange(256, dtype=numpy.uint32))
low, high = whole.get_sub_region(256, 256), whole.get_sub_region(384, 256)
program.shade(queue, (WIDTH, HEIGHT), (1, 1), photo, sampler, result, low, high)
program.move(queue, (64,), (8,), low, high)

sums = cl.Buffer(context, flags.READ_WRITE, 64)
cl.enqueue_copy(queue, sums, numpy.ones(4, numpy.uint32), dst_offset=16)
program.tally(queue, (1,), None, sums)
gate = cl.UserEvent(context)
program.waiting(queue, (1,), None, sums, wait_for=[gate])
gate.set_status(cl.command_execution_status.COMPLETE)
queue.finish()
