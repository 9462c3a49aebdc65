// Gives each step of a formula its types, by the rules of NumPy 2, and so makes a description of it.
#include "dispatch/recipe.hpp"

#include <algorithm>
#include <map>

#include "dispatch/conversion.hpp"
#include "warpfold/ops/functions.hpp"

namespace warpfold::dispatch {
namespace {

using call::node;
using source = recipe::source;

/// A value. A number has no tree until its use chooses its type.
struct term {
  element type;
  node tree;
  int number = -1;  ///< its argument
};

int kind_of(element type) { return is_real(type) ? 2 : is_whole(type) ? 1 : 0; }

class lowering {
 public:
  lowering(const formula& what, recipe& made) : what_(what), made_(made) {}

  call::description describe() {
    std::vector<node> roots;
    for (const int item : what_.items) {
      const step& one = what_.step_of(item);
      roots.push_back(!one.what->reduces() ? assignment(one) : one.has_axes ? along(item) : reduction(one));
    }
    return {what_.title, std::move(roots), names_};
  }

 private:
  [[noreturn]] void refuse(const step& one, const std::string& reason) const {
    what_.refuse<type_error>((what_.items.size() > 1 || what_.steps.size() > 2 ? "in " + one.what->name + ", " : "") +
                             reason);
  }

  /// An argument or a result has one slot, however often it is named.
  node leaf(node::role kind, element type, const source& from, const std::string& name, int jumps = 0) {
    const bool is_shared = from.kind == source::role::argument || from.kind == source::role::result;
    const auto known = std::ranges::find_if(made_.slots, [&](const source& other) {
      return is_shared && other.kind == from.kind && other.index == from.index;
    });
    const auto slot = static_cast<int>(known - made_.slots.begin());
    if (known == made_.slots.end()) {
      made_.slots.push_back(from);
      names_.push_back(name);
      made_.slots.resize(slot + 1 + jumps);
      names_.resize(slot + 1 + jumps);
    }
    return {kind, &carrier_of(type), "", slot, {}, nullptr, jumps};
  }

  term argument(int index) {
    const form& given = made_.forms[index];
    if (given.kind == form::role::number) return {given.type, {}, index};
    const node::role kind = given.kind == form::role::array    ? node::role::operand
                            : given.kind == form::role::scalar ? node::role::scalar
                                                               : node::role::immediate;
    return {given.type, leaf(kind, given.type, {source::role::argument, index}, what_.names[index], given.jumps)};
  }

  node result(node::role kind, int item) {
    node made =
        leaf(kind, made_.results.at(item).type, {source::role::result, item}, "result " + std::to_string(item + 1));
    made_.results[item].slot = made.slot;
    return made;
  }

  term value(int index) {
    if (index < what_.arguments()) return argument(index);
    const step& one = what_.step_of(index);
    if (one.what->kind == operation::role::norm) return norm(index);
    if (one.what->reduces()) {
      if (one.has_axes)
        what_.refuse("the result of " + one.what->name +
                     " along axes is used again; expected a call of its own for it");
      const auto item = static_cast<int>(std::ranges::find(what_.items, index) - what_.items.begin());
      return {made_.results.at(item).type, result(node::role::scalar, item)};
    }
    // A value is computed again at each use, so a short formula can make a huge tree.
    if (++operations_ > 2 * max_operations) {
      what_.refuse("the call has too many element-wise operations; expected at most " + std::to_string(max_operations));
    }
    return one.what->kind == operation::role::cast ? cast(one) : function(one);
  }

  std::vector<term> inputs(const step& one, int first = 0) {
    std::vector<term> all;
    for (int i = first; i < one.what->arity; ++i) all.push_back(value(one.inputs[i]));
    return all;
  }

  /// A term as `type`. If it is a number, it must lie within `range`.
  node as(const term& x, element type, element range) {
    if (x.number < 0) return converted(x.tree, x.type, type);
    return leaf(node::role::immediate, type, {source::role::number, x.number, type, range}, what_.names[x.number]);
  }

  /// A term as `type`, and then as what that is computed as.
  node computed(const term& x, element type) {
    if (x.number >= 0 || promoted(x.type, type) == type) return as(x, computed_as(type), type);
    return converted(as(x, type, type), type, computed_as(type));
  }

  node condition(const step& one, int index, bool takes_bytes) {
    const term x = value(index);
    if (x.type != element::boolean && (!takes_bytes || size_of(x.type) != 1))
      refuse(one, std::string("a condition is ") + name_of(x.type) + "; expected bool, such as x != 0");
    return as(x, x.type, x.type);
  }

  static element common(const step& one, const std::vector<term>& terms) {
    element arrays = element::none;
    element numbers = element::none;
    for (const term& x : terms) (x.number < 0 ? arrays : numbers) = promoted(x.number < 0 ? arrays : numbers, x.type);
    const element met = beside_scalars(arrays, numbers);
    return is_real(met) || one.what->accepts_integers ? met : element::float64;
  }

  term function(const step& one) {
    const operation& what = *one.what;
    std::vector<node> arguments(what.conditions);
    for (int i = 0; i < what.conditions; ++i) arguments[i] = condition(one, one.inputs[i], !what.gives_condition);
    const std::vector<term> terms = inputs(one, what.conditions);
    element type = common(one, terms);
    if (one.dtype != element::none) {
      if (what.gives_condition) refuse(one, "the result is bool; expected no dtype");
      if (kind_of(one.dtype) < kind_of(type)) {
        refuse(one,
               std::string("dtype is ") + name_of(one.dtype) + " but the values are " + name_of(type) + "; use cast");
      }
      type = one.dtype;
    }
    if (type == element::boolean && !what.accepts_bool)
      refuse(one, "the values are bool; expected numbers, or use not_equal or logical_not");
    for (const term& x : terms) arguments.push_back(computed(x, what.gives_condition ? computed_as(type) : type));
    if (what.swaps) std::swap(arguments[0], arguments[1]);
    if (what.gives_condition) return {element::boolean, applied(what.core, element::boolean, std::move(arguments))};
    return {type, converted(applied(what.core, computed_as(type), std::move(arguments)), computed_as(type), type)};
  }

  term cast(const step& one) {
    const element to = one.dtype;
    if (to == element::none) refuse(one, "dtype is missing");
    const term x = value(one.inputs[0]);
    node tree = as(x, x.type, x.type);
    const element wide = computed_as(to);
    if (!is_real(x.type) || !is_whole(to) || wide == to) return {to, converted(tree, x.type, to)};
    // It saturates, like the cast to a wider integer.
    const auto bound = [&](int64 limit) {
      return leaf(node::role::immediate, wide, {source::role::constant, 0, wide, wide, limit}, "a bound");
    };
    tree = applied(ops::maximum::name, wide, {converted(tree, x.type, wide), bound(least_of(to))});
    return {to, converted(applied(ops::minimum::name, wide, {tree, bound(greatest_of(to))}), wide, to)};
  }

  node setting(source::role kind, element type, int index) {
    return leaf(node::role::immediate, type, {kind, index}, "a setting");
  }

  /// Its type is its out's or x's, whatever the weight's is. It is rounded to that once, at the end.
  term norm(int index) {
    if (const auto known = norms_.find(index); known != norms_.end()) return known->second;
    const step& one = what_.step_of(index);
    const term x = value(one.inputs[0]);
    const element own = common(one, {x});
    const element type = one.dtype != element::none ? one.dtype : one.out >= 0 ? made_.forms[one.out].type : own;
    if (!is_real(type)) refuse(one, std::string("the result cannot be ") + name_of(type) + "; expected a float type");
    const node epsilon = one.inputs[3] < 0 ? setting(source::role::epsilon, element::float64, index)
                                           : as(value(one.inputs[3]), element::float64, element::float64);
    if (epsilon.kind != node::role::immediate) refuse(one, "eps is an array; expected a Python number");
    const element held = promoted(own, type);
    const element real = promoted(held, element::float32);
    node tree{node::role::normalised,
              &carrier_of(real),
              one.what->core,
              0,
              {as(x, held, held), epsilon, setting(source::role::axes, element::int64, index)}};
    std::vector<node> arguments{tree};
    for (const int input : {one.inputs[1], one.inputs[2]}) {
      if (input >= 0) arguments.push_back(as(value(input), real, real));
    }
    const char* affine = one.inputs[1] < 0 ? ops::add::name : one.inputs[2] < 0 ? ops::multiply::name : ops::fma::name;
    if (arguments.size() > 1) tree = applied(affine, real, std::move(arguments));
    return norms_[index] = {type, converted(tree, real, type)};
  }

  node along(int index) {
    const step& one = what_.step_of(index);
    const node reduce = reduction(one);
    const int item = static_cast<int>(made_.results.size()) - 1;
    const node target = one.out >= 0 ? argument(one.out).tree : result(node::role::operand, item);
    return {
        node::role::along, reduce.type, "", 0, {target, reduce, setting(source::role::axes, element::int64, index)}};
  }

  node assignment(const step& one) {
    if (one.dtype != element::none) refuse(one, "out chooses the type; expected no dtype");
    const term x = value(one.inputs[0]);
    const element type = one.out >= 0 ? made_.forms[one.out].type : x.type;
    if (!is_real(type) && (x.number >= 0 ? beside_scalars(type, x.type) : promoted(type, x.type)) != type) {
      what_.refuse<type_error>(what_.names[one.out] + " is " + name_of(type) + ", which cannot hold " +
                               name_of(x.type) + "; use cast");
    }
    const node stored = as(x, type, type);
    made_.results.push_back({type});
    const int item = static_cast<int>(made_.results.size()) - 1;
    const node target = one.out >= 0 ? argument(one.out).tree : result(node::role::operand, item);
    return {node::role::store, target.type, "", 0, {target, stored}};
  }

  element result_type(const step& one, element type) const {
    const operation& what = *one.what;
    const element usual = what.picks || (is_real(type) && !what.locates) ? type : what.of_integers;
    const element place = one.out >= 0 ? made_.forms[one.out].type : element::none;
    const element wanted = one.dtype != element::none ? one.dtype : one.out >= 0 ? place : usual;
    if (one.out >= 0 && place != wanted)
      refuse(one, std::string("out is ") + name_of(place) + " but dtype is " + name_of(wanted) + "; expected one type");
    const bool widens = what.picks && !is_real(type) && wanted == element::int64;
    if (wanted != usual && !widens && (what.locates || !is_real(wanted))) {
      refuse(one, std::string("the result cannot be ") + name_of(wanted) + "; expected " + name_of(usual) +
                      (what.locates ? "" : " or a float type"));
    }
    return wanted;
  }

  node reduction(const step& one) {
    const operation& what = *one.what;
    const std::vector<term> terms = inputs(one);
    const element type = common(one, terms);
    std::vector<node> arguments{{node::role::everything, &carrier_of(element::boolean), "", 0, {}}};
    for (const term& x : terms) arguments.push_back(computed(x, type));
    if (one.mask >= 0) arguments[0] = condition(one, one.mask, true);
    if (what.skips_nans && is_real(type)) {
      const node numbers = applied(ops::is_number::name, element::boolean, {arguments[1]});
      arguments[0] = one.mask < 0 ? numbers : applied(ops::both::name, element::boolean, {numbers, arguments[0]});
    }

    recipe::result& made = made_.results.emplace_back(recipe::result{result_type(one, type), outlets_++});
    made.may_be_empty = (what.picks || what.locates) && arguments[0].kind != node::role::everything;
    if (made.type == element::int64 && !what.picks && !what.locates) {
      const int term_bits = 8 * size_of(type) * what.arity;
      made.safe_count = term_bits < 63 ? greatest_of(element::int64) >> term_bits : 0;
    }
    return {node::role::reduce, &carrier_of(made.type), what.core, 0, std::move(arguments)};
  }

  const formula& what_;
  recipe& made_;
  std::vector<std::string> names_;  ///< by slot
  std::map<int, term> norms_;       ///< by value, so that each has its slots once
  int operations_ = 0;
  int outlets_ = 0;
};

}  // namespace

std::unique_ptr<recipe> lower(const formula& what, const form* forms) {
  auto made = std::make_unique<recipe>();
  made->forms.assign(forms, forms + what.arguments());
  made->plan = std::make_unique<call::plan>(lowering(what, *made).describe(), gpu::compile);
  return made;
}

}  // namespace warpfold::dispatch
