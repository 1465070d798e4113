// An array that is made when it is first needed.

#ifndef REFERENCE_LAZY_H_
#define REFERENCE_LAZY_H_

#include <algorithm>
#include <atomic>
#include <memory>

namespace sieve::reference {

// Several threads may need it at once. Its owner knows its length.
template <typename Element>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete[] get(); }

  // Null until it is made.
  Element* get() const { return elements_.load(std::memory_order_acquire); }

  Element* Make(size_t length, const Element& first = {}) {
    Element* made = get();
    return made ? made : MakeSlowly(length, first);
  }

  void CopyFrom(const Lazy& other, size_t length) {
    if (other.get()) std::copy_n(other.get(), length, Make(length));
  }

 private:
  [[gnu::noinline]] Element* MakeSlowly(size_t length, const Element& first) {
    auto fresh = std::make_unique_for_overwrite<Element[]>(length);
    std::fill_n(fresh.get(), length, first);
    Element* made = nullptr;
    return elements_.compare_exchange_strong(made, fresh.get()) ? fresh.release() : made;
  }

  std::atomic<Element*> elements_ = nullptr;
};

}  // namespace sieve::reference

#endif  // REFERENCE_LAZY_H_
