// sieve-compiler-worker: runs the built-in compilers for spirv-sieve.

#include "targets/compilers/built_in.h"
#include "targets/process/channel.h"

int main() { return sieve::ServeRequests(sieve::AnswerWithCompilers); }
