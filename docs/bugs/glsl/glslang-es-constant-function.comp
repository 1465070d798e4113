#version 320 es
layout(local_size_x = 1) in;
const float v0 = fma(0.0, 0.0, 0.0);
void main() {
}
