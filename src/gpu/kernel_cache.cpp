// The cache's files. Each holds its key, a zero byte, a hash of the value, a zero byte, and the value.
#include "gpu/kernel_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>

namespace warpfold::gpu {
namespace {

std::string digest(const std::string& text) { return std::to_string(std::hash<std::string>{}(text)); }

std::string entry_text(const std::string& key, const std::string& value) {
  return key + '\0' + digest(value) + '\0' + value;
}

/// Empty unless the file is a regular one that only this user can write.
std::string read_private_file(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) return {};
  struct stat about{};
  std::string text;
  if (fstat(file, &about) == 0 && S_ISREG(about.st_mode) && about.st_uid == geteuid() &&
      (about.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
    text.resize(about.st_size);
    if (read(file, text.data(), text.size()) != about.st_size) text.clear();
  }
  close(file);
  return text;
}

void make_private_folders(const std::filesystem::path& folder) {
  std::filesystem::path so_far;
  for (const auto& name : folder) mkdir((so_far /= name).c_str(), S_IRWXU);
}

}  // namespace

std::filesystem::path kernel_cache::default_folder() {
  const auto setting = [](const char* name) {
    const char* value = secure_getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (auto chosen = setting("WARPFOLD_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const auto caches = setting("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "warpfold";
  if (const auto home = setting("HOME"); home.is_absolute()) return home / ".cache" / "warpfold";
  return {};
}

std::optional<std::string> kernel_cache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string text = read_private_file(entry_path(key));
  const std::size_t hash_end = text.find('\0', key.size() + 1);
  if (hash_end == std::string::npos) return std::nullopt;
  std::string value = text.substr(hash_end + 1);
  if (text != entry_text(key, value)) return std::nullopt;
  return value;
}

void kernel_cache::store(const std::string& key, const std::string& value) const {
  if (folder_.empty()) return;
  make_private_folders(folder_);
  std::string draft = folder_ / "draft-XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);  // mode 0600
  if (file < 0) return;
  const std::string text = entry_text(key, value);
  const bool written = write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  if (close(file) != 0 || !written || rename(draft.c_str(), entry_path(key).c_str()) != 0) unlink(draft.c_str());
}

std::filesystem::path kernel_cache::entry_path(const std::string& key) const {
  return folder_ / (digest(key) + ".kernel");
}

}  // namespace warpfold::gpu
