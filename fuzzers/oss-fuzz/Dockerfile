FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# Whoever applies to OSS-Fuzz gives this the address of project.yaml's main_repo.
ARG REPOSITORY
RUN git clone --depth 1 "$REPOSITORY" spirv-sieve
RUN spirv-sieve/fuzzers/oss-fuzz/fetch-sources
COPY build.sh $SRC/
WORKDIR $SRC/spirv-sieve
