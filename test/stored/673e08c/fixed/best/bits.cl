__attribute__((noinline)) int bits(int x) {
  return popcount(x);
}
kernel void k(global int *p) {
  p[get_global_id(0)] = bits(p[get_global_id(0)]);
}
