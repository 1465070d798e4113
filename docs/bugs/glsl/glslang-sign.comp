#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { int v0; };
void main() {
  v0 = int(sign(int8_t(-85)));
}
