// Hands a tally to the endings that whole arrays use.
#include "tally/ending.hpp"

#include <algorithm>

#include "cpu/rounding_scope.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::tally {

// Sums of any type fit where those of doubles do.
ending::ending(std::string_view reducer, int terms, const call::dtype* type, const call::dtype* result)
    : terms_(terms),
      gives_float_(layout_of(result).fraction > 0),
      loops_(cpu::find_ending(reducer, terms > 0 && gives_float_ ? &call::dtype_of<double> : type, result)) {}

status ending::finish(const exact::tally& from, int64 ddof, void* result) const {
  const cpu::rounding_scope scope(cpu::rounding::nearest);
  const ops::setting setting{*from.count, ddof};
  if (terms_ == 0) return loops_.finish({{*from.peak}}, setting, result).status;
  if (!gives_float_) {
    int64 digits[exact::integer_sum<int64>::digits] = {};
    std::copy_n(from.sums, from.layout.digits, digits);
    return loops_.finish(copy_bits<cpu::any_state>(exact::integer_sum<int64>::of_digits(digits)), setting, result)
        .status;
  }
  wide_sum sums[ops::max_terms];
  for (int term = 0; term < terms_; ++term) sums[term] = widened(from.sum(term), from.layout);
  return loops_.from_exact_sums(terms_, sums, {}, setting, result).status;
}

}  // namespace warpfold::tally
