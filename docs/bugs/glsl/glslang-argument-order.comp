#version 460
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { int v0; int v2; };
void f0(int v3, int v4) {
  v0 = v3;
}
void main() {
  f0(v2, v2 = 1);
}
