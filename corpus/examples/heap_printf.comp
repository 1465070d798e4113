#version 450
// Declares a descriptor heap, and prints "7 halves are 3.500000".
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(descriptor_heap) buffer Unused { uint word; } unused[];

void main() {
  int halves = 7;
  debugPrintfEXT("%d halves are %f", halves, float(halves) * 0.5);
}
