#version 460
layout(local_size_x = 1) in;
struct S0 { float m0; int m1; };
struct S1 { int m0; S0 m1; };
layout(std430, binding = 0) buffer B0 { int v0; S0 v1; S1 v2; };
void main() {
  v1 = v2.m1 = (v0, v1);
  precise float v3 = max(v1.m0, 0.0);
  int v4 = v0 = v2.m1.m1;
}
