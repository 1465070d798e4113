#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8ui) uniform writeonly uimage2D picture;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  int blue = at.x < 12 ? at.x << 3 : at.x * at.y;
  imageStore(picture, at, uvec4(at.x << 3, at.y << 4, blue & 255, 255));
}
