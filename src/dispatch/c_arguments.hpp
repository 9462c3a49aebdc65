// What every function of warpfold.h does with its arguments and its failures.
#pragma once

#include "dispatch/formula.hpp"
#include "warpfold/warpfold.h"

namespace warpfold::dispatch {

/// It points into the operand.
argument argument_of(const formula& what, int index, const wf_operand& given);

call::axis_list axes_in(const formula& what, const wf_along& along);

/// In a handler: keeps the exception's message for wf_message, and gives its status.
wf_status current_failure();

template <class Work>
wf_status guarded(const Work& work) {
  try {
    work();
    return WF_OK;
  } catch (const std::exception&) {
    return current_failure();
  }
}

}  // namespace warpfold::dispatch
