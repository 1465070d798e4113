#version 450
#define M0(a, b) a ## b
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { int v0; };
void main() {
  v0 M0(+, =) 0;
}
