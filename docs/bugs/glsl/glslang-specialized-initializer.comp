#version 460
layout(local_size_x = 1) in;
layout(constant_id = 0) const int v0 = 0;
void main() {
  const float v1 = v0;
}
