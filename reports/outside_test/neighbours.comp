#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint words[2]; };
shared uint tile[2];
void main() {
  uint own = gl_LocalInvocationIndex;
  tile[own] = words[own];
#ifndef RACY
  barrier();
#endif
  words[own] = tile[1 - own];
}
