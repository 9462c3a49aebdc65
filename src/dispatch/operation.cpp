// Reads the table of operations off their types, so that a new one appears in it by itself.
#include "dispatch/operation.hpp"

#include <algorithm>
#include <type_traits>
#include <unordered_map>

#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/norms.hpp"
#include "warpfold/ops/reducers.hpp"

namespace warpfold::dispatch {
namespace {

using role = operation::role;
using table = std::vector<operation>;

template <class Function>
void enter_function(table& all) {
  using result = typename Function::template result<float>;
  constexpr bool is_logic = std::is_base_of_v<ops::logic<Function::arity>, Function>;
  constexpr bool is_internal = is_same<Function, ops::cast<result>> || is_same<Function, ops::is_number> ||
                               !(is_logic || Function::template accepts<float>);
  if (is_internal) return;
  operation& made = all.emplace_back(operation{Function::name, role::function, Function::arity, Function::name});
  made.accepts_integers = Function::template accepts<int32>;
  made.conditions = is_logic ? Function::arity : Function::takes_condition ? 1 : 0;
  made.gives_condition = is_logic || is_same<result, ops::flag>;
  made.accepts_bool = !is_same<Function, ops::subtract> && !is_same<Function, ops::negate>;
}

template <class Reducer>
void enter_reducer(table& all) {
  const std::string_view title = Reducer::title != nullptr ? Reducer::title : Reducer::name;
  const bool is_norm = title == ops::norm_2::title;
  operation made{std::string(is_norm ? Reducer::name : title), role::reduction, Reducer::arity, Reducer::name};
  made.accepts_integers = Reducer::template accepts<int32>;
  made.of_integers = call::element_for<ops::usual_result_of<Reducer, int32>>();
  made.picks = Reducer::picks;
  made.locates = Reducer::template fold<float, float>::ordered;
  made.takes_ddof = Reducer::takes_ddof;
  if (is_norm)
    made.for_matrices = "give one axis or flatten it for a vector norm, or use numpy.linalg.norm for a matrix norm";
  made.means_a_matrix_norm = is_norm;
  if (is_same<Reducer, ops::dot>) made.for_matrices = "give an axis, flatten both, or use matvec or matmul";
  all.push_back(made);
  if (is_norm || Reducer::arity > 1) return;
  made.name = "nan" + made.name;
  made.skips_nans = true;
  all.push_back(made);
}

template <class Norm>
void enter_norm(table& all) {
  operation& made = all.emplace_back(operation{Norm::name, role::norm, 1, Norm::name});
  made.accepts_integers = false;
  made.takes_epsilon = Norm::takes_epsilon;
  made.usual_epsilon = Norm::usual_epsilon;
}

template <class... Functions, class... Reducers, class... Norms>
table make_table(type_list<Functions...> /*functions*/, type_list<Reducers...> /*reducers*/,
                 type_list<Norms...> /*norms*/) {
  table all{{"cast", role::cast, 1}, {"assign", role::assign, 1}};
  (enter_function<Functions>(all), ...);
  (enter_reducer<Reducers>(all), ...);
  (enter_norm<Norms>(all), ...);

  const auto named = [&](std::string_view name) {
    return std::find_if(all.begin(), all.end(), [&](const operation& one) { return one.name == name; });
  };
  const auto alias = [&](const char* name, const char* original) -> operation& {
    operation made = *named(original);
    made.name = name;
    return all.emplace_back(made);
  };
  named(ops::both::name)->name = "logical_and";
  named(ops::either::name)->name = "logical_or";
  named(ops::opposite::name)->name = "logical_not";
  alias("greater", "less").swaps = true;
  alias("greater_equal", "less_equal").swaps = true;
  alias("silu", "swish");
  alias("norm", "norm_2").for_matrices = nullptr;
  all.back().means_a_matrix_norm = false;
  alias("matvec", "dot").matrix = operation::matrix_form::matvec;
  alias("outer", "multiply").matrix = operation::matrix_form::outer;
  alias("transpose", "assign").matrix = operation::matrix_form::transpose;
  for (operation& one : all) one.index = static_cast<int>(&one - all.data());
  return all;
}

}  // namespace

const char* name_of(element type) {
  constexpr const char* names[call::element_count] = {"none",     "bool",    "int8",   "uint8", "int16",
                                                      "uint16",   "int32",   "uint32", "int64", "float16",
                                                      "bfloat16", "float32", "float64"};
  return names[static_cast<int>(type)];
}

// Never destroyed, since another thread may still be calling at exit.
const std::vector<operation>& operations() {
  static const table& all = *new table(make_table(ops::functions{}, ops::reducers{}, ops::norms{}));
  return all;
}

const operation& find_operation(std::string_view name) {
  static const auto& by_name = *[] {
    auto* made = new std::unordered_map<std::string_view, const operation*>;
    for (const operation& one : operations()) made->emplace(one.name, &one);
    return made;
  }();
  const auto found = by_name.find(name);
  if (found == by_name.end()) throw std::invalid_argument("warpfold: there is no operation " + std::string(name));
  return *found->second;
}

}  // namespace warpfold::dispatch
