// The operations by their public names, with what a call needs to know of each at run time.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "warpfold/call/element.hpp"

namespace warpfold::dispatch {

using call::element;

/// What C++ would refuse to compile.
class type_error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// As NumPy spells it.
const char* name_of(element type);

struct operation {
  enum class role { function, cast, assign, reduction, norm };
  /// A dot, a product or an assignment whose operands are seen with other axes.
  enum class matrix_form { none, matvec, outer, transpose };

  std::string name;
  role kind;
  int arity;
  const char* core = nullptr;  ///< its name in namespace ops
  int index = 0;               ///< in operations()
  bool accepts_integers = true;
  matrix_form matrix = matrix_form::none;

  // A function's.
  int conditions = 0;  ///< how many of its first arguments are conditions
  bool gives_condition = false;
  bool accepts_bool = true;
  bool swaps = false;  ///< whether `core` takes the arguments the other way round

  // A reduction's.
  element of_integers = element::none;  ///< its usual result, unless it picks an element
  bool picks = false;
  bool locates = false;
  bool takes_ddof = false;
  bool skips_nans = false;
  const char* for_matrices = nullptr;  ///< what to call instead, if NumPy means something else above rank 1
  bool means_a_matrix_norm = false;    ///< the same for several axes

  // A norm's.
  bool takes_epsilon = false;  ///< and a weight and a bias
  double usual_epsilon = 0;

  [[nodiscard]] bool reduces() const { return kind == role::reduction; }
};

const std::vector<operation>& operations();

/// Throws std::invalid_argument if there is none.
const operation& find_operation(std::string_view name);

}  // namespace warpfold::dispatch
