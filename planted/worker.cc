// A compiler and a driver with planted faults, for testing the whole engine. Each fault needs a
// trigger in the module, so that there is something to reduce to.

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include "cases/binary.h"
#include "cases/index.h"
#include "cases/strings.h"
#include "planted/causes.h"
#include "reference/reference.h"
#include "targets/compilers/libraries.h"
#include "targets/diagnosis.h"
#include "targets/drivers/driver_sets.h"
#include "targets/process/channel.h"

namespace sieve {
namespace {

constexpr auto kFaults = std::to_array<std::string_view>(
    {"harmless", "wrong-value", "dropped-barrier", "crash", "hang", "flaky", "lost", "gpu-loss",
     "locked-crash", "spoiling-crash", "long-run"});

bool Has(const Module& module, uint32_t opcode) {
  bool has = false;
  ForEachInstruction(module, [&](const Instruction& one) { has |= one.opcode() == opcode; });
  return has;
}

bool StoresNull(const Module& module) {
  const Index index(module);
  bool stores = false;
  ForEachInstruction(module, [&](const Instruction& one) {
    stores |= one.opcode() == spv::OpStore && index.OpcodeOf(Word(one, 1)) == spv::OpConstantNull;
  });
  return stores;
}

bool HasRelaxedPrecision(const Module& module) {
  return std::ranges::any_of(module.preamble(), [](const Instruction& one) {
    return one.opcode() == spv::OpDecorate && Word(one, 1) == spv::DecorationRelaxedPrecision;
  });
}

void Replace(Module& module, uint32_t from, uint32_t to) {
  ForEachInstruction(module, [&](Instruction& instruction) {
    if (instruction.opcode() == from) instruction.set_opcode(to);
  });
}

void DropBarriers(Module& module) {
  for (Function& function : *module.mutable_functions()) {
    for (Block& block : *function.mutable_blocks()) {
      auto& code = *block.mutable_instructions();
      code.erase(std::ranges::remove(code, spv::OpControlBarrier, &Instruction::opcode).begin(),
                 code.end());
    }
  }
}

void Plant(std::string_view fault, Module& module) {
  static int chances = 0;
  const bool is_wrong = IsOneOf(fault, {"wrong-value", "long-run"}) ||
                        (fault == "flaky" && Has(module, spv::OpBitwiseXor) && ++chances % 3 != 0);
  if (is_wrong) Replace(module, spv::OpBitwiseXor, spv::OpBitwiseOr);
  if (fault == "dropped-barrier") DropBarriers(module);
  // These two are of no use to a worker that outlives its crashes.
  static std::mutex mutex;
  std::unique_lock lock(mutex, std::defer_lock);
  if (fault == "locked-crash") lock.lock();
  static bool has_crashed = false;
  if (fault == "spoiling-crash" && has_crashed) std::raise(SIGSEGV);
  if (fault.ends_with("crash") && Has(module, spv::OpBitReverse)) {
    has_crashed = true;
    std::fputs("Assertion `no reversal' failed.\n", stderr);
    std::abort();
  }
  // Only of the compiler. Nothing but their triggers tells these two apart.
  if (fault == "two-crashes" && (Has(module, spv::OpBitReverse) || StoresNull(module)))
    std::abort();
  while (fault == "hang" && Has(module, spv::OpBitCount)) pause();
}

// Each flag is a pass: "--" and the name of a fault, or one of kPassesWithCauses.
StageResult Compile(const Stage& stage, const Artifact& input) {
  Module module;
  if (const Result<> decoded = DecodeSpirv(input.bytes(), module); !decoded)
    return MakeResult(StageResult::REFUSED, decoded.error());
  int only = -1;
  for (const std::string_view flag : stage.flags()) {
    if (flag.starts_with(kOnlyCause)) only = ParseUnsigned(flag.substr(kOnlyCause.size())).value();
  }
  for (const std::string_view flag : stage.flags()) {
    Plant(flag.substr(2), module);
    if (kPassesWithCauses.contains(flag)) PlantCauses(flag, only, module);
  }
  return MakeOutput(EncodeSpirv(module));
}

// It has a device for each fault, and computes with the reference.
Response Drive(std::string_view drivers, const Request& request) {
  Response response;
  if (!request.has_test_case()) {
    for (const std::string_view fault : kFaults) {
      if (drivers != kBundledDrivers) break;
      DeviceInfo& device = *response.add_devices();
      device.set_name(std::string(fault));
      device.set_driver(std::string(fault));
      device.set_has_scalar_layout(true);
      // A campaign on a GPU starts to steer only after thousands of cases.
      device.set_is_software(fault == "lost");
    }
    return response;
  }
  Case test_case = request.test_case();
  if (IsOneOf(kFaults[request.device()], {"lost", "gpu-loss"}) &&
      std::ranges::any_of(test_case.modules(), HasRelaxedPrecision)) {
    *response.mutable_result() = MakeResult(StageResult::CRASHED, "the device was lost");
    response.mutable_result()->set_lost_device(true);
    return response;
  }
  for (Module& module : *test_case.mutable_modules()) Plant(kFaults[request.device()], module);
  const Expected expected = RunReference(test_case);
  if (!expected.finished)
    *response.mutable_result() = MakeResult(StageResult::UNSUPPORTED, expected.problems[0].detail);
  *response.mutable_result()->mutable_outputs() = expected.outputs;
  if (kFaults[request.device()] == "long-run" &&
      Has(request.test_case().modules(0), spv::OpBitwiseXor))
    response.mutable_result()->set_device_seconds(3);
  return response;
}

const bool kIsAdded = AddLibrary("planted", {Compile, [] { return std::string("planted 1.0"); }});

}  // namespace

}  // namespace sieve

// As a driver, it is started with its name, a set of drivers and a mode.
int main(int count, char** arguments) {
  return sieve::ServeRequests([&](const sieve::Request& request) {
    return count == 4 ? sieve::Drive(arguments[2], request) : sieve::AnswerWithLibraries(request);
  });
}
