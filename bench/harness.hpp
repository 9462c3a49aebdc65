// A contest is several ways to do one job, timed side by side.
#pragma once

#include <functional>
#include <optional>
#include <regex>
#include <string>
#include <vector>

namespace bench {

/// The sizes of which the summary takes geometric means.
inline constexpr long ladder[] = {4096, 16384, 131072, 1'000'000, 10'000'000};

struct job {
  std::string operation;
  std::string type;
  std::string mode;  ///< host, queued, graph or cpu
  std::string data;
  long size;
  double bytes;

  /// What the filter is matched against: dot/float32/queued/normal/4096.
  [[nodiscard]] std::string name() const {
    return operation + "/" + type + "/" + mode + "/" + data + "/" + std::to_string(size);
  }
};

struct contestant {
  std::string name;
  /// Runs a batch of calls and returns the microseconds for each.
  std::function<double()> time_batch;
  std::optional<double> ulp_error;
};

struct measurement {
  bench::job job;
  std::string contestant;
  double microseconds;
  double ratio;  ///< to warpfold's time: above 1, warpfold is faster
  std::optional<double> ulp_error;
};

class session {
 public:
  explicit session(const std::string& filter) : filter_(filter) {}

  [[nodiscard]] bool wants(const job& job) const { return std::regex_search(job.name(), filter_); }

  /// Takes turns among the contestants, of which warpfold is the first, and prints their median times.
  void run(const job& job, const std::vector<contestant>& contestants, int rounds);

  /// Prints, and keeps for the report, a fact about the machine or the peers.
  void note(const std::string& subject, const std::string& fact);

  void print_summary() const;
  void write_json(const std::string& path) const;
  [[nodiscard]] bool empty() const { return measurements_.empty(); }

 private:
  void print_ladders() const;
  void print_other_data() const;

  std::regex filter_;
  std::vector<std::pair<std::string, std::string>> notes_;
  std::vector<measurement> measurements_;
};

/// The microseconds that `work` takes.
double time_of(const std::function<void()>& work);

void run_cpu(session& session);
void run_cpu_fused(session& session);
void run_gpu(session& session);
void run_gpu_fused(session& session);
void run_gpu_accumulators(session& session);
void run_gpu_solutions(session& session);

}  // namespace bench
