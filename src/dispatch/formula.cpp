// What follows from a formula's steps, and keeping what is made from it.
#include "dispatch/formula.hpp"

#include <cstring>

#include "call/first_use.hpp"
#include "dispatch/recipe.hpp"

namespace warpfold::dispatch {
namespace {

using role = operation::role;

std::unique_ptr<formula> make_formula(const operation& what, extras given, element dtype, const std::string& title) {
  using texts = std::vector<std::string>;
  texts names = what.arity == 1        ? texts{"x"}
                : what.arity == 2      ? texts{"a", "b"}
                : what.conditions == 0 ? texts{"a", "b", "c"}
                                       : texts{"condition", "a", "b"};
  const auto add = [&](bool wanted, const char* name) {
    if (wanted) names.emplace_back(name);
    return wanted ? static_cast<int>(names.size()) - 1 : -1;
  };
  const std::array inputs{0, what.arity > 1 ? 1 : add(given.weight, "weight"),
                          what.arity > 2 ? 2 : add(given.bias, "bias"), -1};
  const int mask = add(given.mask, "where");
  const int out = add(given.out, "out");

  const auto first = static_cast<int>(names.size());
  const bool is_item = what.reduces() || what.kind == role::assign;
  std::vector<step> steps{{&what, inputs, mask, dtype, is_item || what.kind == role::norm ? out : -1, 0, given.axes}};
  if (!is_item) steps.push_back({&find_operation("assign"), {first, -1, -1, -1}, -1, element::none, out});
  return std::make_unique<formula>(title, names, steps, std::vector{is_item ? first : first + 1});
}

}  // namespace

formula::formula(std::string name, std::vector<std::string> argument_names, std::vector<step> all_steps,
                 std::vector<int> item_values, std::vector<std::pair<int, int>> distinct)
    : title(std::move(name)),
      names(std::move(argument_names)),
      steps(std::move(all_steps)),
      items(std::move(item_values)),
      apart(std::move(distinct)) {
  if (arguments() > max_arguments || items.size() > max_items) {
    refuse("the call has " + std::to_string(arguments()) + " arrays and numbers, and " + std::to_string(items.size()) +
           " results; expected at most " + std::to_string(max_operands) + " and " + std::to_string(max_items));
  }
  for (int i = 0; i < arguments(); ++i) reach.push_back(argument_set{1} << i);
  for (const step& one : steps) add_step(one);
  for (const int item : items) add_item(step_of(item));
  walked |= targets;
  written |= targets;
}

void formula::add_step(const step& one) {
  if (one.mask >= 0 && !one.what->reduces()) refuse("only a reduction takes where");
  if (one.has_axes && !one.what->reduces() && one.what->kind != role::norm)
    refuse("only a reduction or a norm takes axes");
  argument_set found = 0;
  const int inputs = one.what->reduces() ? 0 : one.what->kind == role::norm ? 4 : one.what->arity;
  for (int i = 0; i < inputs; ++i) found |= one.inputs.at(i) < 0 ? 0 : reach.at(one.inputs.at(i));
  reach.push_back(found);
  has_axes |= one.has_axes || one.what->matrix != operation::matrix_form::none;
}

void formula::add_item(const step& one) {
  for (int i = 0; i < one.what->arity; ++i) walked |= reach.at(one.inputs.at(i));
  if (one.mask >= 0) walked |= reach.at(one.mask);
  if (one.out >= 0) (one.what->reduces() ? written : targets) |= reach.at(one.out);
  ordered |= one.what->locates;
  if (has_axes && one.what->reduces() && !one.has_axes)
    refuse(one.what->name + " has no axis, but another operation has; expected it in a call of its own");
}

// Threads that race each add their own. No lock is held, so a fork is safe.
const recipe& formula::recipe_for(const form* forms) const {
  const recipe* first = recipes_.load(std::memory_order_acquire);
  for (const recipe* known = first; known != nullptr; known = known->next) {
    if (std::memcmp(known->forms.data(), forms, arguments() * sizeof(form)) == 0) return *known;
  }
  recipe* made = lower(*this, forms).release();
  made->next = first;
  while (!recipes_.compare_exchange_weak(made->next, made)) {
  }
  return *made;
}

const formula& formula::along_axes() const {
  return call::made_once(along_axes_, [&] {
    std::vector<step> changed = steps;
    for (step& one : changed) {
      if (!one.what->reduces() || one.has_axes) continue;
      one.has_axes = true;
      one.along = {call::axis_list::all()};
    }
    return std::make_unique<formula>(title, names, changed, items, apart);
  });
}

const formula& formula_for(const operation& what, extras given, element dtype) {
  given.axes |= what.kind == role::norm || what.matrix == operation::matrix_form::matvec;
  int variant = 0;
  for (const bool has : {given.weight, given.bias, given.mask, given.out, given.axes})
    variant = 2 * variant + (has ? 1 : 0);
  using variants = std::atomic<const formula*>[32][call::element_count];
  static auto* const all = new variants[operations().size()]{};
  return call::made_once(all[what.index][variant][static_cast<int>(dtype)],
                         [&] { return make_formula(what, given, dtype, what.name); });
}

const formula& addition_formula(bool has_products, bool has_mask) {
  static std::atomic<const formula*> all[2][2];
  return call::made_once(all[has_products ? 1 : 0][has_mask ? 1 : 0], [&] {
    return make_formula(find_operation(has_products ? "dot" : "var"), {false, false, has_mask, false, true},
                        element::none, has_products ? "accumulator.add_dot" : "accumulator.add");
  });
}

}  // namespace warpfold::dispatch
