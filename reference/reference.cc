#include "reference/reference.h"

#include <algorithm>

#include "cases/case.h"
#include "reference/addresses.h"
#include "reference/cooperative_matrices.h"
#include "reference/dispatch.h"
#include "reference/exploration.h"
#include "reference/workgroup_sample.h"

namespace sieve {
namespace reference {
namespace {

bool WritesOutput(const Step& step) {
  if (step.action == Action::kPrint || step.code == spv::OpImageWrite) return true;
  const bool stores = step.action == Action::kStore ||
                      step.code == spv::OpCooperativeMatrixStoreKHR ||
                      (step.action == Action::kAtomic && step.code != spv::OpAtomicLoad);
  if (!stores || step.operands.empty()) return false;
  const uint32_t storage_class = Word(*step.operands[0].type->declaration, 0);
  return storage_class != spv::StorageClassFunction && storage_class != spv::StorageClassPrivate &&
         storage_class != spv::StorageClassWorkgroup;
}

void TakeSnapshot(World& world, bool is_last) {
  std::vector<Uncertainty>& uncertainties = world.expected.uncertainties.emplace_back();
  std::vector<WrittenRange>& written = world.expected.written.emplace_back();
  for (uint32_t index = 0; index < world.storage.size(); ++index) {
    const Resource& resource = world.test_case.resources(static_cast<int>(index));
    if (resource.image().samples() > 1) {
      uncertainties.push_back({index, 0, resource.contents().size(), Certainty::kPadding});
    } else {
      world.storage[index].Audit(index, resource.name(), world.ledger, uncertainties);
      world.storage[index].TakeWritten(index, written);
    }
  }
  if (!world.ledger.addresses().empty()) {
    world.expected.addresses.push_back(
        FindStoredAddresses(world.test_case, world.storage, world.ledger, uncertainties));
  }
  Snapshot& snapshot = *world.expected.outputs.add_snapshots();
  for (Storage& storage : world.storage) {
    snapshot.add_resources(is_last ? storage.TakeBytes() : storage.bytes());
  }
}

std::vector<WrittenRange> AccessedRanges(const World& world) {
  std::vector<WrittenRange> ranges;
  for (uint32_t resource = 0; resource < world.is_accessed.size(); ++resource) {
    const std::vector<bool>& words = world.is_accessed[resource];
    for (auto start = std::ranges::find(words, true); start != words.end();) {
      const auto end = std::find(start, words.end(), false);
      ranges.emplace_back(resource, 4 * (start - words.begin()), 4 * (end - start));
      start = std::find(end, words.end(), true);
    }
  }
  return ranges;
}

void RunCommands(World& world) {
  const Case& test_case = world.test_case;
  std::map<uint32_t, Program> programs;
  uint64_t snapshot_bytes = 0;
  const AddressMap addresses(test_case);
  if (!addresses.empty()) world.ledger.AddAddressNotes(test_case.resources_size());
  for (const Resource& resource : test_case.resources()) {
    Storage& storage = world.storage.emplace_back(resource.contents());
    storage.TrackWrites();
    if (world.options.lists_accesses)
      world.is_accessed.emplace_back((resource.contents().size() + 3) / 4);
    NoteAddresses(addresses.In(resource), 0, world.ledger, storage);
    snapshot_bytes += resource.contents().size();
    if (resource.image().samples() > 1) {
      storage.Mark(0, resource.contents().size(),
                   world.ledger.Undefined("a multisampled image is read before it is written"));
    }
  }
  world.later_dispatches = std::ranges::count_if(test_case.commands(), &Command::has_dispatch);
  for (int index = 0; index < test_case.commands_size(); ++index) {
    if (SnapshotPrecedes(test_case, index)) TakeSnapshot(world, false);
    if (snapshot_bytes * world.expected.uncertainties.size() > 4 * kMaxResourceBytes) {
      world.ledger.Unsupported("the case's snapshots are too large for the reference");
    }
    const Command& command = test_case.commands(index);
    if (command.has_write()) {
      const Write& write = command.write();
      world.storage[write.resource()].Overwrite(write.offset(), write.data());
      NoteAddresses(addresses.In(write), write.offset(), world.ledger,
                    world.storage[write.resource()]);
    } else if (command.has_copy()) {
      world.storage[command.copy().to()].CopyFrom(world.storage[command.copy().from()]);
    } else if (command.has_dispatch()) {
      const Pipeline& pipeline =
          test_case.pipelines(static_cast<int>(command.dispatch().pipeline()));
      const auto [found, is_new] = programs.try_emplace(command.dispatch().pipeline());
      if (is_new) Decode(test_case, pipeline, world.options, world.ledger, found->second);
      world.expected.has_stores |= is_new && std::ranges::any_of(found->second.steps, WritesOutput);
      world.expected.uses_subgroups |= found->second.uses_subgroups;
      --world.later_dispatches;
      RunDispatch(world, found->second, pipeline, command.dispatch());
      world.ledger.site = {};
      for (Storage& storage : world.storage) storage.EndDispatch();
      ++world.dispatches;
    }
  }
  TakeSnapshot(world, true);
  world.expected.accessed = AccessedRanges(world);
}

}  // namespace

Expected RunSchedule(const Case& test_case, const ReferenceOptions& options, Schedule& schedule,
                     Contention& contention) {
  std::vector<Storage> storage;
  storage.reserve(test_case.resources_size());
  World world = {test_case, options, schedule, contention, storage};
  Expected& expected = world.expected;
  expected.outputs.set_printed_is_known(true);
  expected.observations.resize(test_case.modules_size());
  try {
    if (!test_case.unsupported().empty()) world.ledger.Unsupported(test_case.unsupported());
    RunCommands(world);
    expected.finished = true;
  } catch (const GivenUp&) {
    expected.outputs.Clear();
    expected.uncertainties.clear();
    expected.written.clear();
    expected.addresses.clear();
  }
  expected.assumes.insert_range(world.ledger.assumptions());
  expected.problems = world.ledger.TakeProblems();
  if (!expected.samples.empty()) expected.problems.push_back(ProblemOfSamples(expected.samples));
  return std::move(expected);
}

}  // namespace reference

bool Expected::IsComplete() const {
  // Past an open choice, undefined behaviour is no longer told.
  return finished && has_every_check &&
         !std::ranges::contains(problems, Problem::Kind::kOpenPath, &Problem::kind);
}

Expected RunReference(const Case& test_case, const ReferenceOptions& options) {
  Expected expected = reference::ExploreSchedules(test_case, options);
  if (expected.assumes.contains(assumption::kMatrixMapping)) {
    ReferenceOptions other = options;
    other.samples = expected.samples;
    other.other_matrix_mapping = !options.other_matrix_mapping;
    reference::CompareMappings(reference::ExploreSchedules(test_case, other), expected);
  }
  return expected;
}

}  // namespace sieve
