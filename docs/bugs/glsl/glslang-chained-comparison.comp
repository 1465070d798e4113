#version 460
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { int v0; };
void main() {
  v0 = int(ivec4(0) != ivec4(0) == false);
}
