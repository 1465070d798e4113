"""Macros shared by every folder."""

load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

def sieve_proto(name, src, imports = [], deps = []):
    """A C++ library for one .proto file.

    Args:
      name: The library's name.
      src: The .proto file.
      imports: The .proto files that it imports.
      deps: Their libraries.
    """
    stem = src.removesuffix(".proto")

    # Not empty where another project builds this one.
    root = Label("//tools").workspace_root or "."
    native.genrule(
        name = name + "_sources",
        srcs = [src] + imports,
        outs = [stem + ".pb.h", stem + ".pb.cc"],
        cmd = "$(location @toolchain//:protoc) -I{0} --cpp_out=$(GENDIR)/{0} $(location {1})".format(root, src),
        tools = ["@toolchain//:protoc"],
    )
    cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        copts = ["-w"],
        deps = deps + ["//third_party:protobuf"],
    )

def sieve_test(name, deps, **arguments):
    """A GoogleTest program. Test code is not optimised, since compiling it is most of its cost."""
    cc_test(name = name, copts = ["-O0", "-U_FORTIFY_SOURCE"], deps = deps + ["//third_party:gtest"], **arguments)
