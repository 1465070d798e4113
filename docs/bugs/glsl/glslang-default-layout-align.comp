#version 450
layout(local_size_x = 1) in;
layout(std430) buffer;
layout(binding = 0) buffer B0 { int v0; layout(align = 32) int v2; int v3; };
void main() {
  v3 = 1;
}
