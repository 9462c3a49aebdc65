// Room for the most that a call may need, of which it writes only what it uses.
#pragma once

namespace warpfold::call {

template <class T, int Count>
union room {
  room() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  T at[Count];
};

}  // namespace warpfold::call
