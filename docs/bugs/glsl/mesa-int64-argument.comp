#version 460
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 1) in;
void f0(float v0, int64_t v1, int64_t v2) {
}
void main() {
  f0(0.0, 0l, 0);
}
