// From C's operands to the dispatch's, and from exceptions to statuses.
#include "dispatch/c_arguments.hpp"

#include <cstdio>

#include "dispatch/layout.hpp"
#include "warpfold/error.hpp"

namespace warpfold::dispatch {
namespace {

static_assert(WF_BOOL == static_cast<int>(element::boolean) && WF_FLOAT64 == static_cast<int>(element::float64));
static_assert(WF_OUTCOME_OVERFLOW == static_cast<int>(status::overflow) &&
              WF_OUTCOME_EMPTY == static_cast<int>(status::empty));

/// Of a fixed size, so that reporting a failure cannot fail.
thread_local char message[1024] = "";

}  // namespace

argument argument_of(const formula& what, int index, const wf_operand& given) {
  const std::string& name = what.names[index];
  if (given.type < WF_BOOL || given.type > WF_FLOAT64)
    what.refuse<type_error>(name + " has the unknown type " + std::to_string(given.type));
  argument made;
  made.type = static_cast<element>(given.type);
  if (given.rank == WF_NUMBER) {
    if (given.type != WF_INT64 && given.type != WF_FLOAT64)
      what.refuse<type_error>(name + " is a number of type " + name_of(made.type) + "; expected int64 or float64");
    made.is_number = true;
    made.number = given.type == WF_INT64 ? host_number(given.integer) : host_number(given.real);
    return made;
  }
  if (given.rank < 0 || given.rank > WF_MAX_RANK)
    what.refuse(name + " has rank " + std::to_string(given.rank) + "; expected 0 to 8");
  made.data = const_cast<void*>(given.data);
  made.rank = given.rank;
  made.shape = given.shape;
  made.strides = given.strides;
  for (int axis = 0; axis < given.rank; ++axis) {
    if (given.shape[axis] < 0) what.refuse(name + " has the impossible shape " + shape_text(made));
  }
  return made;
}

call::axis_list axes_in(const formula& what, const wf_along& along) {
  if (along.count < 0 || along.count > WF_MAX_RANK)
    what.refuse("there are " + std::to_string(along.count) + " axes; expected 0 to 8");
  call::axis_list made;
  for (int i = 0; i < along.count; ++i) made.add(along.axes[i]);
  return made;
}

wf_status current_failure() {
  const auto failed = [](wf_status code, const std::exception& error) {
    std::snprintf(message, sizeof(message), "%s", error.what());
    return code;
  };
  try {
    throw;
  } catch (const type_error& error) {
    return failed(WF_INVALID_TYPE, error);
  } catch (const std::invalid_argument& error) {
    return failed(WF_INVALID_ARGUMENT, error);
  } catch (const std::overflow_error& error) {
    return failed(WF_OVERFLOW, error);
  } catch (const cuda_error& error) {
    return failed(WF_CUDA_ERROR, error);
  } catch (const std::exception& error) {
    return failed(WF_SYSTEM_ERROR, error);
  }
}

}  // namespace warpfold::dispatch

const char* wf_message() { return warpfold::dispatch::message; }
