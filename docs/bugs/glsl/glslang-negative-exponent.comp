#version 460
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { float v0[2]; };
void main() {
  v0 = float[2](0.0, 4800.0e-01);
}
