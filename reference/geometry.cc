// Float operations on whole vectors and matrices.

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>

#include "reference/evaluate.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

// Matrices go column by column.
using Reals = std::vector<Real>;

class Geometry {
 public:
  // NoContraction does not fix the order inside a formula, so it is left out.
  explicit Geometry(const Evaluation& evaluation)
      : evaluation_(evaluation),
        math_(evaluation.ledger, evaluation.TypeIn(0).shape, false, evaluation.step.is_relaxed) {}

  void Write(const Reals& result) const {
    for (uint32_t component = 0; component < result.size(); ++component) {
      evaluation_.Out(component) = WriteResult(evaluation_, math_, result[component]);
    }
  }

  // The left operand has that many rows, and the two share `inner`.
  Reals Product(size_t inner) const {
    const Reals left = In(0);
    const Reals right = In(1);
    const size_t rows = left.size() / inner;
    Reals product;
    product.reserve(rows * right.size() / inner);
    for (size_t column = 0; column < right.size() / inner; ++column) {
      for (size_t row = 0; row < rows; ++row) {
        Real sum = math_.Multiply(left[row], right[column * inner]);
        for (size_t term = 1; term < inner; ++term) {
          sum = math_.Add(
              sum, math_.Multiply(left[(term * rows) + row], right[(column * inner) + term]));
        }
        product.push_back(sum);
      }
    }
    return product;
  }

  Reals Cross() const {
    const Reals a = In(0);
    const Reals b = In(1);
    Reals result;
    for (const auto& [i, j] : {std::pair(1, 2), std::pair(2, 0), std::pair(0, 1)}) {
      result.push_back(math_.Subtract(math_.Multiply(a[i], b[j]), math_.Multiply(b[i], a[j])));
    }
    return result;
  }

  Reals Length() const { return {LengthOf(In(0))}; }
  Reals Distance() const { return {LengthOf(Combine(In(0), Arithmetic::Leaf(1), In(1)))}; }

  Reals Normalize() const {
    Reals result = In(0);
    const Real length = LengthOf(result);
    for (Real& component : result) component = math_.Divide(component, length);
    return result;
  }

  Reals Reflect() const {
    const Real cosine = Dot(In(1), In(0));
    return Combine(In(0), math_.Add(cosine, cosine), In(1));
  }

  Reals FaceForward() const {
    const Real cosine = Dot(In(2), In(1));
    Reals result = In(0);
    if (!(cosine.value < 0)) std::ranges::transform(result, result.begin(), Arithmetic::Negate);
    return BySignOf(cosine, result);
  }

  Reals Refract() const {
    const Real one = Arithmetic::Leaf(1);
    const Real eta = math_.Convert(
        Arithmetic(evaluation_.ledger, evaluation_.WidthIn(2)).Read(evaluation_.In(2)));
    const Real cosine = Dot(In(1), In(0));
    const Real k =
        math_.Subtract(one, math_.Multiply(math_.Multiply(eta, eta),
                                           math_.Subtract(one, math_.Multiply(cosine, cosine))));
    Reals result = In(0);
    if (k.value < 0) return BySignOf(k, Reals(result.size(), Arithmetic::Leaf(0)));
    for (Real& component : result) component = math_.Multiply(eta, component);
    return BySignOf(k, Combine(result, math_.Add(math_.Multiply(eta, cosine), Root(k)), In(1)));
  }

  Reals Determinant() const {
    return {
        Arithmetic::Estimate(math_.Loosened(DeterminantOf(In(0), evaluation_.TypeIn(0).count)))};
  }

  Reals Inverse() const {
    const Reals matrix = In(0);
    const size_t size = evaluation_.TypeIn(0).count;
    const Real determinant = DeterminantOf(matrix, size);
    const bool is_singular =
        determinant.IsKnown() && determinant.lowest <= 0 && determinant.highest >= 0;
    Reals inverse;
    for (size_t column = 0; column < size; ++column) {
      for (size_t row = 0; row < size; ++row) {
        const Real entry = math_.Divide(Cofactor(matrix, size, row, column), determinant);
        inverse.push_back(
            is_singular ? math_.Undefined(entry.value, evaluation_.step.operation->undefined_when)
                        : Arithmetic::Estimate(entry));
      }
    }
    return inverse;
  }

 private:
  Reals In(size_t operand) const {
    Reals reals;
    reals.reserve(evaluation_.TypeIn(operand).size);
    for (uint32_t component = 0; component < evaluation_.TypeIn(operand).size; ++component) {
      reals.push_back(math_.Read(evaluation_.In(operand, component)));
    }
    return reals;
  }

  Real Dot(const Reals& a, const Reals& b) const {
    Real sum = math_.Multiply(a[0], b[0]);
    for (size_t i = 1; i < a.size(); ++i) sum = math_.Add(sum, math_.Multiply(a[i], b[i]));
    return sum;
  }

  // a - factor * b.
  Reals Combine(Reals a, const Real& factor, const Reals& b) const {
    for (size_t i = 0; i < a.size(); ++i) a[i] = math_.Subtract(a[i], math_.Multiply(factor, b[i]));
    return a;
  }

  Real Root(const Real& real) const {
    const Real size = Arithmetic::Absolute(Arithmetic::Estimate(math_.Loosened(real)));
    return math_.Monotonic(size, std::sqrt, {6.5});
  }
  Real LengthOf(const Reals& vector) const { return Root(Dot(vector, vector)); }

  // For a result that was chosen by whether a value is negative.
  Reals BySignOf(const Real& chooser, Reals result) const {
    const NoteId note = math_.Decision(chooser.highest < 0 || chooser.lowest >= 0, {chooser});
    for (Real& component : result) {
      if (note == 0) break;
      component.note = evaluation_.ledger.Taint(note, component.note);
      component.certainty = evaluation_.ledger.CertaintyOf(component.note);
    }
    return result;
  }

  Real Cofactor(const Reals& matrix, size_t size, size_t column, size_t row) const {
    Reals minor;
    for (size_t entry = 0; entry < matrix.size(); ++entry) {
      if (entry / size != column && entry % size != row) minor.push_back(matrix[entry]);
    }
    const Real determinant = DeterminantOf(minor, size - 1);
    return (column + row) % 2 == 0 ? determinant : Arithmetic::Negate(determinant);
  }

  Real DeterminantOf(const Reals& matrix, size_t size) const {
    if (size == 1) return matrix[0];
    Reals cofactors;
    for (size_t row = 0; row < size; ++row) cofactors.push_back(Cofactor(matrix, size, 0, row));
    return Dot(cofactors, matrix);
  }

  const Evaluation& evaluation_;
  Arithmetic math_;
};

Reals Compute(const Evaluation& evaluation) {
  const Geometry geometry(evaluation);
  // clang-format off
  switch (evaluation.step.code) {
    case spv::OpDot: case spv::OpVectorTimesMatrix: case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: return geometry.Product(evaluation.TypeIn(0).count);
    case spv::OpOuterProduct: return geometry.Product(1);
    case kGlsl + GLSLstd450Cross: return geometry.Cross();
    case kGlsl + GLSLstd450Length: return geometry.Length();
    case kGlsl + GLSLstd450Distance: return geometry.Distance();
    case kGlsl + GLSLstd450Normalize: return geometry.Normalize();
    case kGlsl + GLSLstd450Reflect: return geometry.Reflect();
    case kGlsl + GLSLstd450FaceForward: return geometry.FaceForward();
    case kGlsl + GLSLstd450Refract: return geometry.Refract();
    case kGlsl + GLSLstd450Determinant: return geometry.Determinant();
    case kGlsl + GLSLstd450MatrixInverse: return geometry.Inverse();
    default: return {};
  }
  // clang-format on
}

}  // namespace

bool EvaluateGeometry(const Evaluation& evaluation) {
  const Reals result = Compute(evaluation);
  if (!result.empty()) Geometry(evaluation).Write(result);
  return !result.empty();
}

}  // namespace sieve::reference
