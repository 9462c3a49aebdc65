// One call from Python: reads its operands, makes its results, and runs it on their stream.
#pragma once

#include <optional>

#include "dispatch/invocation.hpp"
#include "kinds.hpp"

namespace warpfold::python {

class python_call {
 public:
  /// The operands must outlive it. With `wants_numbers`, reductions give Python numbers.
  python_call(const dispatch::formula& what, PyObject* const* operands, bool wants_numbers);

  /// If there is one, the call is its to make.
  [[nodiscard]] nb::handle interceptor() const { return interceptor_; }

  /// Writes a result for each item. The others are for a call of one operation.
  void run(nb::object* results, int64 ddof = 0, const dispatch::row_settings* along = nullptr);

  /// Before run(), makes the call one over several ranks. See exchange_through.
  void share_through(nb::handle exchange);

  /// In place of run(), for an addition_formula.
  void add_to(call::any_accumulator& total, const dispatch::row_settings& along) const;

 private:
  void read(int index);
  void read_other(nb::handle object, const reading& operand);
  void adopt(const framework& arrays, int index);
  [[nodiscard]] bool comes_as_bits(const dispatch::invocation& made, int item) const;
  nb::object prepare_result(dispatch::invocation& made, int item) const;
  [[nodiscard]] std::optional<stream> stream_for(const dispatch::invocation& made) const;
  void launch_across(dispatch::invocation& made) const;
  void launch(dispatch::invocation& made, bool has_bits) const;

  const dispatch::formula& what_;
  PyObject* const* operands_;
  bool wants_numbers_;
  nb::handle interceptor_;
  nb::handle exchange_;
  const framework* arrays_ = &numpy();  ///< the results' kind
  int like_ = 0;                        ///< an operand of that kind, on the GPU if any is
  call::room<dispatch::argument, dispatch::max_arguments> arguments_;
  std::forward_list<nb::object> converted_;
  std::forward_list<std::vector<int64>> storage_;
};

}  // namespace warpfold::python
