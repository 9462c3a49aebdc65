// NVRTC and the cache on disk. None of this needs a GPU.
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "gpu/nvrtc.hpp"
#include "support/answering.hpp"
#include "support/bits.hpp"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

namespace fs = std::filesystem;
namespace gpu = wf::gpu;

std::string small_kernel() { return gpu::kernel_name(describe({reduction::min, float32}, false)); }

/// Runs `work` in a child process, whose exit status is 0 if it returns true.
template <class Work>
pid_t spawn(const Work& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  return child;
}

bool succeeded(pid_t child) {
  int outcome = -1;
  return waitpid(child, &outcome, 0) == child && outcome == 0;
}

class kernel_cache : public testing::Test {
 protected:
  kernel_cache() {
    std::string name = fs::temp_directory_path() / "warpfold test-XXXXXX";
    root = mkdtemp(name.data());
    folder = root / "not" / "there";
  }
  ~kernel_cache() override { fs::remove_all(root); }

  [[nodiscard]] gpu::kernel_cache cache() const { return gpu::kernel_cache(folder); }
  [[nodiscard]] std::vector<fs::path> entries() const { return {fs::directory_iterator(folder), {}}; }
  [[nodiscard]] gpu::machine_code compile() const { return gpu::find_or_compile(small_kernel(), 90, cache()); }

  fs::path root;
  fs::path folder;
};

TEST_F(kernel_cache, a_missing_folder_is_made_private_and_then_used) {
  const mode_t mask = umask(0);
  const gpu::machine_code code = compile();
  umask(mask);
  EXPECT_EQ(code.cubin.substr(1, 3), "ELF");
  EXPECT_NE(code.symbol.find("reduce_kernel"), std::string::npos);
  ASSERT_EQ(entries().size(), 1);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entries()[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  cache().store(gpu::cache_key(small_kernel(), 90), "planted\ncode");
  EXPECT_EQ(compile().symbol, "planted");
}

TEST_F(kernel_cache, a_truncated_entry_is_compiled_again_and_mended) {
  const gpu::machine_code code = compile();
  const auto size = fs::file_size(entries()[0]);
  fs::resize_file(entries()[0], size / 2);
  EXPECT_EQ(compile().cubin, code.cubin);
  EXPECT_EQ(fs::file_size(entries()[0]), size);
}

TEST_F(kernel_cache, any_damage_is_a_miss) {
  const std::string value("some\0bytes", 10);
  cache().store("key", value);
  ASSERT_EQ(cache().find("key"), value);
  const fs::path entry = entries()[0];
  const auto size = static_cast<long>(fs::file_size(entry));
  for (long at = 0; at < size; ++at) {
    cache().store("key", value);
    std::fstream(entry).seekp(at).put('#');
    EXPECT_FALSE(cache().find("key")) << "byte " << at << " changed";
    cache().store("key", value);
    fs::resize_file(entry, at);
    EXPECT_FALSE(cache().find("key")) << "cut at " << at;
  }
}

TEST_F(kernel_cache, an_entry_that_others_could_have_written_is_a_miss) {
  cache().store("key", "value");
  fs::permissions(entries()[0], fs::perms::others_write, fs::perm_options::add);
  EXPECT_FALSE(cache().find("key"));
  cache().store("key", "value");
  ASSERT_TRUE(cache().find("key"));
  if (chown(entries()[0].c_str(), geteuid() + 1, -1) == 0) {  // only root can
    EXPECT_FALSE(cache().find("key"));
  }
}

TEST_F(kernel_cache, a_folder_that_cannot_be_written_only_costs_time) {
  const std::string cubin = gpu::find_or_compile(small_kernel(), 90, gpu::kernel_cache({})).cubin;
  fs::create_directories(folder);
  fs::permissions(root, fs::perms::others_exec, fs::perm_options::add);
  fs::permissions(folder, fs::perms{0555});
  EXPECT_TRUE(succeeded(spawn([&] {
    constexpr uid_t nobody = 65534;  // root would write there regardless
    return (geteuid() != 0 || seteuid(nobody) == 0) && compile().cubin == cubin;
  })));
  EXPECT_TRUE(entries().empty());

  folder = "/dev/null/cache";
  EXPECT_EQ(compile().cubin, cubin);
}

TEST_F(kernel_cache, eight_processes_share_it) {
  const std::string cubin = gpu::find_or_compile(small_kernel(), 90, gpu::kernel_cache({})).cubin;
  const std::string key = gpu::cache_key(small_kernel(), 90);
  std::vector<pid_t> children(8);
  for (pid_t& child : children) {
    child = spawn([&] {
      const gpu::machine_code code = compile();
      const std::string entry = code.symbol + '\n' + cubin;
      bool whole = code.cubin == cubin;
      for (int round = 0; round < 100; ++round) {
        whole = whole && cache().find(key) == entry;
        cache().store(key, entry);
      }
      return whole;
    });
  }
  for (const pid_t child : children) EXPECT_TRUE(succeeded(child));
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(kernel_cache, the_key_covers_kernel_headers_compiler_options_and_architecture) {
  const std::string key = gpu::cache_key(small_kernel(), 90);
  for (const char* part : {"ops::reduce<ops::min, float, ops::everything, ops::operand<0, float>>",
                           gpu::device_headers().sha256, "nvrtc 1", "--std=c++17", "sm_90"}) {
    EXPECT_NE(key.find(part), std::string::npos) << part;
  }
  EXPECT_NE(key, gpu::cache_key(small_kernel(), 80));
  EXPECT_NE(key, gpu::cache_key(gpu::kernel_name(describe({reduction::min, float64}, false)), 90));
}

TEST_F(kernel_cache, the_folder_follows_the_environment) {
  EXPECT_TRUE(succeeded(spawn([] {
    clearenv();
    const auto with = [](const char* name, const char* value) {
      setenv(name, value, 1);
      return gpu::kernel_cache::default_folder();
    };
    return gpu::kernel_cache::default_folder().empty() && with("HOME", "/home") == "/home/.cache/warpfold" &&
           with("XDG_CACHE_HOME", "/caches") == "/caches/warpfold" && with("WARPFOLD_CACHE_DIR", "/mine") == "/mine";
  })));
}

TEST_F(kernel_cache, kernels_compile_for_each_generation) {
  for (const int architecture : {75, 80, 89, 90, 100, 120}) {
    // Between them they have every kind of state, and the largest needs of shared memory.
    for (const request& what : {request{reduction::cosine, float64}, request{reduction::std, float16},
                                request{reduction::mean, int64}, request{reduction::argmax, bfloat16}}) {
      const auto code = gpu::find_or_compile(gpu::kernel_name(describe(what, true)), architecture, cache());
      EXPECT_EQ(code.cubin.substr(1, 3), "ELF") << architecture;
    }
  }
  const std::string message =
      message_of<wf::cuda_error>([&] { return gpu::find_or_compile(small_kernel(), 10, cache()); });
  EXPECT_NE(message.find("for sm_10"), std::string::npos) << message;
}

}  // namespace
}  // namespace support
