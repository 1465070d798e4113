// Measures the reference on dispatches of real size.

#ifndef BENCHMARKS_REFERENCE_SIZES_H_
#define BENCHMARKS_REFERENCE_SIZES_H_

#include <cstdint>
#include <string>

#include "cases/case.pb.h"

namespace sieve {

// Prints the time on one thread and on so many, and returns the CPU seconds of the first.
// The case must be compiled and valid.
double MeasureThreads(const std::string& name, const Case& test_case, uint32_t threads);

// The same for three kernels of a 256^3 product, with their ratios to lavapipe, and to another
// build of the program if one is named. The cases are left in the folder.
void MeasureProducts(uint32_t threads, const std::string& folder, const std::string& other_program);

}  // namespace sieve

#endif  // BENCHMARKS_REFERENCE_SIZES_H_
