// The GPU for programs that make no CUDA calls: whether there is one, and arrays that live on it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace warpfold {

/// False without a GPU, a driver, or CUDA in the library's build.
bool has_gpu();

/// The name of the calling thread's current GPU. Throws cuda_error, with the reason, if there is none.
std::string gpu_name();

namespace gpu {

struct device_free {
  void operator()(void* data) const noexcept;
};
using device_memory = std::unique_ptr<void, device_free>;

/// A copy of `count` elements of host memory, or zeros if `values` is null.
device_memory allocate(const void* values, std::size_t count, std::size_t element_size);
void copy_to_host(void* to, const void* from, std::size_t bytes);

}  // namespace gpu

/// Owns an array on the current GPU. Once constructed it is ready for any stream. It moves, and does not copy.
template <class T>
class device_array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  device_array() = default;
  /// Zeros.
  explicit device_array(std::size_t size) : device_array(nullptr, size) {}
  explicit device_array(const std::vector<T>& values) : device_array(values.data(), values.size()) {}
  device_array(std::initializer_list<T> values) : device_array(values.begin(), values.size()) {}

  device_array(device_array&& other) noexcept { *this = std::move(other); }
  device_array& operator=(device_array&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  [[nodiscard]] T* data() { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// A copy, taken after the work on the default stream.
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    gpu::copy_to_host(values.data(), data(), size_ * sizeof(T));
    return values;
  }

 private:
  device_array(const T* values, std::size_t size) : memory_(gpu::allocate(values, size, sizeof(T))), size_(size) {}

  gpu::device_memory memory_;
  std::size_t size_ = 0;
};

}  // namespace warpfold
