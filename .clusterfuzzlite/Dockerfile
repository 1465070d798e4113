FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY fuzzers/oss-fuzz/fetch-sources /usr/local/bin/
RUN fetch-sources
COPY . $SRC/spirv-sieve
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/spirv-sieve
