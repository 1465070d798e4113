#version 450
#define M0(a, b) a ## b
layout(local_size_x = 1) in;
void main() {
  M0(3, 1);
}
