#version 450
layout(local_size_x = 1) in;
precise float v0 = 0.0;
float f0() {
  return v0;
}
void main() {
  f0();
}
