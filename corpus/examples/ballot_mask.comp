#version 450
// Every element becomes the mask of each fourth lane: 0x1, 0x11 or 0x11111111 at subgroup size
// 4, 8 or 32.
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Masks { uint64_t masks[]; };

void main() { masks[gl_LocalInvocationID.x] = ballotARB((gl_LocalInvocationID.x & 3u) == 0u); }
