// An expression made ready for the CPU, which evaluates it a block at a time, in cache.
#pragma once

#include <vector>

#include "cpu/loops.hpp"
#include "cpu/tuning.hpp"
#include "warpfold/call/description.hpp"

namespace warpfold::cpu {

struct alignas(64) buffer {
  unsigned char bytes[tuning::buffer_bytes];
};

/// An operand or a function of expressions, with its loops looked up.
class expression {
 public:
  explicit expression(const call::node& node);

  /// The values of `count` elements from `first`: where they lie if they are neighbours in an operand,
  /// and otherwise in `room`.
  const void* evaluate(const call::view* operands, int64 first, int64 count, void* room) const;

  /// Evaluates a function into the operand that `target` names.
  void store(const expression& target, const call::view* operands, int64 first, int64 count) const;

  [[nodiscard]] bool is_operand() const { return loop_ == nullptr; }
  [[nodiscard]] const std::vector<expression>& arguments() const { return arguments_; }
  [[nodiscard]] const copy_loops& copies() const { return copies_; }
  /// The size of the widest value in it.
  [[nodiscard]] int widest() const;

 private:
  [[nodiscard]] void* element_at(const call::view* operands, int64 index) const;

  function_loop loop_ = nullptr;
  int slot_;
  int size_;
  copy_loops copies_;
  std::vector<expression> arguments_;
};

}  // namespace warpfold::cpu
