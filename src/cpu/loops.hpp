// The SIMD loops, compiled once for each instruction set, and the reducers' endings, behind plain function pointers.
//
// Each is found for this CPU's best instruction set, or else std::invalid_argument is thrown.
// Whoever calls one has set rounding to nearest.
#pragma once

#include <string_view>

#include "warpfold/call/description.hpp"
#include "warpfold/exact/accumulator.hpp"
#include "warpfold/ops/outcome.hpp"

namespace warpfold::cpu {

/// The one that the loops are found for.
const char* instruction_set();

/// Of a reducer.
inline constexpr int max_arity = 2;

/// A caller's elements, read as their bits: they may be of the caller's own type for T.
template <class T>
struct bits_view {
  typedef unsigned_of_size<sizeof(T)> __attribute__((may_alias)) bits;  // NOLINT(modernize-use-using)
  const T* elements;

  T operator[](int64 index) const { return copy_bits<T>(reinterpret_cast<const bits*>(elements)[index]); }
};

using call::function_loop;

/// It takes and gives floats in place of 16-bit values. Null for a cast that then has nothing to do.
function_loop find_function(std::string_view name, const call::dtype* type);

/// A solver's update in one loop: two factors, then a term to add or subtract. Null unless they are floats or doubles.
function_loop find_product_loop(bool subtracts, bool product_first, const call::dtype* type);

/// Wrapping arithmetic on the carriers of small integers, as they are. Null for any other function.
function_loop find_narrow_function(std::string_view name, const call::dtype* carrier);

/// The same for 16-bit floats, and the functions that cost less than their conversions.
function_loop find_half_function(std::string_view name, const call::dtype* type);

/// To floats, and back. Null unless the type has 16 bits.
struct half_loops {
  function_loop lift;
  function_loop lower;
};

half_loops find_half_loops(const call::dtype* type);

/// These only move elements, so they depend on their size alone.
struct copy_loops {
  /// Strides are in elements.
  void (*copy)(void* to, int64 to_stride, const void* from, int64 from_stride, int64 count);
  /// The columns of a matrix whose rows are `pitch` apart, one after the other.
  void (*transpose)(void* to, const void* from, int64 pitch, int64 rows, int64 columns);
  /// Each element that the mask keeps, and `filler` in place of the others. `to` may be `from`.
  void (*select)(void* to, const void* from, const uint8* mask, const void* filler, int64 count);
  int64 (*count_kept)(const uint8* mask, int64 count);
};

copy_loops find_copies(int element_size);

/// Room for any reducer's state. Zeros are the empty one.
struct any_state {
  uint64 words[9];
};

/// Narrower terms are widened, so one accumulator serves every type.
using exact_sum = exact::accumulator<double>;

/// Where the next block starts in some arrays. A fold prefetches it as it goes, so that the memory is not idle
/// while the fold works on what is in the cache.
struct lookahead {
  static constexpr int most = 6;
  const char* starts[most];
  int sizes[most];  ///< of an element
  int arrays = 0;
};

/// Up to tuning::direct_block neighbouring elements.
struct block {
  const void* values[max_arity];
  int64 first;  ///< the index of the first in the whole call
  int64 count;
  uint64 centre;  ///< the bits of a value
  const lookahead* ahead = nullptr;
};

/// The mask x == x, its count and its selection in one pass over a block, which is a third quicker. It drops
/// the leading NaNs, replaces the others by the first number or else the centre, and returns how many are kept.
using nan_loop = int64 (*)(block& elements, void* room, bool with_first);

nan_loop find_nan_loop(const call::dtype* type);

using fold_loop = void (*)(any_state& state, const block& elements);

struct fold_loops {
  fold_loop fold;
  void (*merge)(any_state& state, const any_state& other);
  /// Whether an element counts the same however often it comes again. If not, the centre counts for nothing.
  bool ignores_repeats = false;
  /// These two are null unless the fold is centred. `mask` may be null.
  uint64 (*choose_centre)(const void* samples, const uint8* mask, int count) = nullptr;
  any_state (*plain_sum)(const any_state& state, uint64 centre, int64 count) = nullptr;
  /// Null unless there is an exact pass. It adds the terms from `first` to `end`, each to its own of the sums.
  void (*add_exactly)(exact_sum* sums, int first, int end, const block& elements) = nullptr;
  /// A quicker fold with looser bounds, worth trying for a 16-bit result of fewer elements than the limit.
  fold_loop fold_roughly = nullptr;
  int64 rough_limit = 0;
};

fold_loops find_fold(std::string_view reducer, const call::dtype* type);

/// The int32 fold of a reducer that picks or locates, for small integers that are still in their carriers. Null for any
/// other reducer.
fold_loop find_narrow_fold(std::string_view reducer, const call::dtype* carrier, bool is_signed);

/// These write `result` if they can prove it.
struct ending_loops {
  struct verdict {
    bool proved;
    warpfold::status status;
  };

  /// Several rows, whose results are `step` bytes apart.
  struct rows {
    const any_state* states;
    const int64* kept;
    int64 ddof;
    int count;
    char* results;
    int64 step;
    verdict* verdicts;
  };

  verdict (*finish)(const any_state& state, const ops::setting& call, void* result);
  /// From their estimates alone. Returns whether each has a result, which spares a look at the verdicts.
  bool (*finish_rows)(rows all);
  /// Null unless there is an exact pass.
  verdict (*from_exact_sums)(int known, const exact_sum* sums, const any_state& first_pass, const ops::setting& call,
                             void* result);
  /// Whether the elements must be promoted to double, for a result that is more precise than they are.
  bool reads_doubles;
};

ending_loops find_ending(std::string_view reducer, const call::dtype* type, const call::dtype* result);

}  // namespace warpfold::cpu
