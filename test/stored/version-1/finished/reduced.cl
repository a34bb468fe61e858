kernel void rally(global int *data, int rounds) {
  if (rounds & 1)
    goto pong;
ping:
  *data += rounds;
pong:
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (data)
    goto ping;
}
