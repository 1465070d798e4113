#version 460
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { ivec3 v0; int v1[3]; };
void main() {
  ivec3((v1 = v1)[int(v0)]);
}
