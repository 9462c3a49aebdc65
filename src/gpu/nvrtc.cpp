// Kernels for callers without nvcc: the same templates, instantiated at run time.
#include "gpu/nvrtc.hpp"

#include <dlfcn.h>
#include <nvrtc.h>
#include <sys/stat.h>

#include <memory>

#include "gpu/gpu.hpp"
#include "gpu/runtime.hpp"
#include "warpfold/call/plan.hpp"

namespace warpfold::gpu {
namespace {

std::string major_version() { return std::to_string(CUDART_VERSION / 1000); }

/// In order. The empty one stands for the loader's own search.
std::vector<std::string>& library_folders() {
  static auto& folders = *new std::vector<std::string>{"", WARPFOLD_TOOLKIT_LIBRARIES "/"};
  return folders;
}

std::string version_of(void* library) {
  int major = 0;
  int minor = 0;
  reinterpret_cast<decltype(&nvrtcVersion)>(dlsym(library, "nvrtcVersion"))(&major, &minor);
  return std::to_string(major) + "." + std::to_string(minor);
}

/// Loaded at first use, so that a program that never compiles a kernel runs without it.
void* nvrtc_library() {
  static void* const library = [] {
    const std::string name = "libnvrtc.so." + major_version();
    for (const std::string& folder : library_folders()) {
      void* found = dlopen((folder + name).c_str(), RTLD_LAZY);
      if (found == nullptr) continue;
      // NVRTC asks the loader for this by name alone, and a wheel's copy is where the loader does not look.
      dlopen((folder + "libnvrtc-builtins.so." + version_of(found)).c_str(), RTLD_LAZY);
      return found;
    }
    throw cuda_error("warpfold: cannot load " + name +
                     ", which code not built by nvcc needs for the GPU; in Python, install warpfold[cuda]");
  }();
  return library;
}

#define WARPFOLD_NVRTC(function) reinterpret_cast<decltype(&(function))>(dlsym(nvrtc_library(), #function))

void check_nvrtc(nvrtcResult outcome) {
  if (outcome != NVRTC_SUCCESS)
    throw cuda_error(std::string("warpfold: ") + WARPFOLD_NVRTC(nvrtcGetErrorString)(outcome));
}

std::string compiler_file() {
  Dl_info library{};
  return dladdr(reinterpret_cast<void*>(WARPFOLD_NVRTC(nvrtcVersion)), &library) != 0 ? library.dli_fname : "";
}

/// The version alone does not tell patch releases apart.
std::string compiler_identity() {
  struct stat file{};
  stat(compiler_file().c_str(), &file);
  return "nvrtc " + version_of(nvrtc_library()) + " size " + std::to_string(file.st_size) + " modified " +
         std::to_string(file.st_mtime);
}

std::vector<std::string> options_for(int architecture) {
  return {"--gpu-architecture=sm_" + std::to_string(architecture), "--std=c++17", "--device-int128",
          "--device-as-default-execution-space"};
}

std::string type_name(const call::node& node) {
  using role = call::node::role;
  const std::string jumps = node.jumps > 0 ? ", " + std::to_string(node.jumps) : "";
  const std::string leaf = std::to_string(node.slot) + ", " + node.type->name + jumps + ">";
  if (node.kind == role::operand) return "ops::operand<" + leaf;
  if (node.kind == role::scalar) return "ops::scalar<" + leaf;
  if (node.kind == role::immediate) return "ops::immediate<" + leaf;
  if (node.kind == role::custom) {
    throw std::invalid_argument(
        "warpfold::elementwise: a function of your own runs on the GPU only from a file that nvcc compiles");
  }
  if (node.kind == role::everything) return "ops::everything";
  std::string arguments;
  for (const call::node& argument : node.arguments) arguments += (arguments.empty() ? "" : ", ") + type_name(argument);
  if (node.kind == role::store) return "ops::store<" + arguments + ">";
  if (node.kind == role::along) return "ops::along<" + arguments + ">";
  if (node.kind == role::normalised) return "ops::normalised<ops::" + node.operation + ", " + arguments + ">";
  if (node.kind == role::apply) return "ops::apply<ops::" + node.operation + ", " + arguments + ">";
  return "ops::reduce<ops::" + node.operation + ", " + node.type->name + ", " + arguments + ">";
}

std::string compiler_log(nvrtcProgram program) {
  std::size_t size = 0;
  check_nvrtc(WARPFOLD_NVRTC(nvrtcGetProgramLogSize)(program, &size));
  std::string log(size, '\0');
  check_nvrtc(WARPFOLD_NVRTC(nvrtcGetProgramLog)(program, log.data()));
  return log;
}

machine_code run_compiler(const std::string& name, int architecture) {
  const embedded_headers& headers = device_headers();
  std::string source;
  for (const char* header : headers.names) source += std::string("#include \"") + header + "\"\n";
  source += "using namespace warpfold;\n";

  nvrtcProgram program = nullptr;
  check_nvrtc(WARPFOLD_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "warpfold.cu",
                                                 static_cast<int>(headers.names.size()), headers.texts.data(),
                                                 headers.names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            WARPFOLD_NVRTC(nvrtcDestroyProgram));
  check_nvrtc(WARPFOLD_NVRTC(nvrtcAddNameExpression)(program, name.c_str()));

  const std::vector<std::string> options = options_for(architecture);
  std::vector<const char*> option_pointers;
  option_pointers.reserve(options.size());
  for (const std::string& option : options) option_pointers.push_back(option.c_str());
  if (WARPFOLD_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), option_pointers.data()) !=
      NVRTC_SUCCESS) {
    throw cuda_error("warpfold: NVRTC could not compile " + name + " for sm_" + std::to_string(architecture) + ":\n" +
                     compiler_log(program));
  }

  const char* symbol = nullptr;
  std::size_t size = 0;
  check_nvrtc(WARPFOLD_NVRTC(nvrtcGetLoweredName)(program, name.c_str(), &symbol));
  check_nvrtc(WARPFOLD_NVRTC(nvrtcGetCUBINSize)(program, &size));
  machine_code code{symbol, std::string(size, '\0')};
  check_nvrtc(WARPFOLD_NVRTC(nvrtcGetCUBIN)(program, code.cubin.data()));
  return code;
}

}  // namespace

void look_for_compiler_in(const std::string& packages) {
  const std::string package = CUDART_VERSION < 13000 ? "cuda_nvrtc" : "cu" + major_version();
  library_folders().insert(library_folders().begin(), packages + "/" + package + "/lib/");
}

std::string compiler_name() { return "NVRTC " + version_of(nvrtc_library()) + ", " + compiler_file(); }

std::string kernel_name(const call::description& what, kernel_choice which) {
  std::string items;
  for (const call::item& item : what.items) items += (items.empty() ? "" : ", ") + type_name(item.root);
  if (which.kind == kernel_choice::loop::whole)
    return (what.reductions > 0 ? "gpu::reduce_kernel<" : "gpu::map_kernel<") + items + ">";
  const std::string loops[] = {"",           "reduce_rows", "reduce_columns", "store_rows", "store_tiles",
                               "tally_rows", "end_tally"};
  const std::string layouts[] = {"any", "dense", "thin"};
  return "gpu::" + loops[static_cast<int>(which.kind)] + "_kernel<" + std::to_string(which.item) +
         ", gpu::row_layout::" + layouts[static_cast<int>(which.layout)] + ", " + items + ">";
}

std::string cache_key(const std::string& kernel, int architecture) {
  std::string key = kernel + "\nheaders " + device_headers().sha256 + "\n" + compiler_identity();
  for (const std::string& option : options_for(architecture)) key += "\n" + option;
  return key;
}

machine_code find_or_compile(const std::string& kernel, int architecture, const kernel_cache& cache) {
  const std::string key = cache_key(kernel, architecture);
  if (const auto entry = cache.find(key)) {
    const std::size_t symbol_end = entry->find('\n');
    return {entry->substr(0, symbol_end), entry->substr(symbol_end + 1)};
  }
  machine_code code = run_compiler(kernel, architecture);
  cache.store(key, code.symbol + '\n' + code.cubin);
  return code;
}

CUkern_st* compile(const call::description& what, kernel_choice which) {
  const int device = current_device();
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "cudaDeviceGetAttribute");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "cudaDeviceGetAttribute");
  const machine_code code =
      find_or_compile(kernel_name(what, which), 10 * major + minor, kernel_cache(kernel_cache::default_folder()));

  cudaLibrary_t library = nullptr;  // stays loaded, like the plan that will hold its kernel
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryLoadData(&library, code.cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "cudaLibraryLoadData");
  check(cudaLibraryGetKernel(&kernel, library, code.symbol.c_str()), "cudaLibraryGetKernel");
  return kernel;
}

}  // namespace warpfold::gpu
