#include "reducers/buffers.h"

namespace sieve::reducers {

const Binding* BindingOf(const Survey& survey, Id variable) {
  const std::optional<uint32_t> set = survey.Decoration(variable, spv::DecorationDescriptorSet);
  const std::optional<uint32_t> number = survey.Decoration(variable, spv::DecorationBinding);
  for (const Pipeline& pipeline : survey.best().pipelines()) {
    for (const Binding& binding : pipeline.bindings()) {
      if (std::cmp_equal(pipeline.module(), survey.module_number()) && binding.set() == set &&
          binding.binding() == number && binding.kind() <= Binding::UNIFORM_BUFFER) {
        return &binding;
      }
    }
  }
  return nullptr;
}

bool IsWordBuffer(const Index& index, Id variable) {
  const Id block = index.Pointee(index.TypeOf(variable));
  const Id array = index.MemberType(block, 0);
  return index.OpcodeOf(variable) == spv::OpVariable &&
         index.OpcodeOf(block) == spv::OpTypeStruct &&
         index.OpcodeOf(array) == spv::OpTypeRuntimeArray &&
         index.ShapeOf(index.MemberType(array, 0)) == Shape{Shape::Kind::kInt, 32, false, 1} &&
         index.Decoration(array, spv::DecorationArrayStride) == 4U &&
         index.MemberDecoration(block, 0, spv::DecorationOffset) == 0U;
}

}  // namespace sieve::reducers
