// From the names in a description back to types.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "warpfold/call/view.hpp"

namespace warpfold::call {

/// Calls `use(T{})` for the element type of this name.
template <class Use, class... Types>
void with_type(const dtype* type, const Use& use, type_list<Types...> /*types*/) {
  ((std::string_view(type->name) == dtype_of<Types>.name ? use(Types{}) : void()), ...);
}

/// Calls `use(Operation{})` for the operation of this name, if there is one.
template <class Use, class... Operations>
void with_name(std::string_view name, const Use& use, type_list<Operations...> /*operations*/) {
  ((name == Operations::name ? use(Operations{}) : void()), ...);
}

/// Calls `use(Operation{}, T{})` for the operation of this name, if it accepts the type. Throws unless that returns
/// true.
template <class Use, class... Operations>
void with_operation(type_list<Operations...> operations, std::string_view name, const dtype* type, const Use& use) {
  bool found = false;
  const auto visit = [&](auto operation) {
    using named = decltype(operation);
    const auto with_value = [&](auto value) {
      if constexpr (named::template accepts<decltype(value)>) found = use(named{}, value);
    };
    with_type(type, with_value, dtypes{});
  };
  with_name(name, visit, operations);
  if (!found)
    throw std::invalid_argument("warpfold: there is no operation " + std::string(name) + " for " + type->name);
}

}  // namespace warpfold::call
