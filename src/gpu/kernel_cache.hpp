// Compiled kernels on disk. It only saves time: whatever goes wrong with it is a miss.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpfold::gpu {

class kernel_cache {
 public:
  /// An empty path keeps nothing.
  explicit kernel_cache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// $WARPFOLD_CACHE_DIR, else $XDG_CACHE_HOME/warpfold, else ~/.cache/warpfold.
  static std::filesystem::path default_folder();

  /// Only from an entry that is whole, has this very key, and that nobody but this user can have written.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;

  /// Other processes see the entry whole or not at all.
  void store(const std::string& key, const std::string& value) const;

 private:
  [[nodiscard]] std::filesystem::path entry_path(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace warpfold::gpu
