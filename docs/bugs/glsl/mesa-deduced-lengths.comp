#version 450
layout(local_size_x = 1) in;
void main() {
  bool[][1][](bool[1][1](bool[1](false)));
}
