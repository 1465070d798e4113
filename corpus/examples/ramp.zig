//! For Zig 0.15.2. With 16 workgroups, element i becomes (i / 8, 1 - i / 8, 0, 1) for i <= 8.
//! That release leaves out LocalSize and Block, so its module is invalid; ramp_opengl.spvasm is
//! what it should give.

const gpu = @import("std").gpu;

const last = 8;

extern var ramp: extern struct { colors: [16]@Vector(4, f32) } addrspace(.storage_buffer);

export fn main() callconv(.spirv_kernel) void {
    gpu.binding(&ramp, 0, 0);
    const index = gpu.global_invocation_id[0];
    if (index > last) return;
    const share = @as(f32, @floatFromInt(index)) * (1.0 / @as(f32, last));
    ramp.colors[index] = .{ share, 1 - share, 0, 1 };
}
