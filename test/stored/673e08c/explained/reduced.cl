kernel void k(int p) {
  p = popcount(0);
}
