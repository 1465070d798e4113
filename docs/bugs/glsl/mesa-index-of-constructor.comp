#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { int v0; };
int v1 = ivec2(v0)[0];
void main() {
}
