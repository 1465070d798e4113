#version 460
layout(local_size_x = 1) in;
struct S0 { bool m0; };
layout(std430, binding = 0) buffer B0 { S0 v0; };
void main() {
  v0 != S0(false);
}
