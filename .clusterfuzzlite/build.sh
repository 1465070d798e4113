#!/bin/bash
exec "$SRC/spirv-sieve/fuzzers/oss-fuzz/build.sh"
