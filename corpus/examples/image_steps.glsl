// OpenGL ES 3.1 with no version line, as a host program would embed it. Pixel p of each image
// becomes 2p, -p and p + 10.
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, r32f) uniform highp image2D doubled;
layout(binding = 1, r32i) uniform highp iimage2D negated;
layout(binding = 2, r32ui) uniform highp uimage2D raised;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, imageSize(raised)))) return;
  imageStore(doubled, at, 2.0 * imageLoad(doubled, at));
  imageStore(negated, at, -imageLoad(negated, at));
  imageStore(raised, at, imageLoad(raised, at) + 10u);
}
