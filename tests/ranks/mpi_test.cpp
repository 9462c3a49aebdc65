// Calls over MPI, against the oracle on all the elements. Every rank makes the same data, and keeps an uneven part.
#include "warpfold/mpi.hpp"

#include "support/checking.hpp"

namespace support {
namespace {

MPI_Comm world() { return MPI_COMM_WORLD; }
int rank = 0;
int ranks = 1;

/// On a route of the GPU, the ranks take turns to have their data there.
class over_mpi : public route_test {
 protected:
  static route via(int round) { return (rank + round) % 2 == 0 ? GetParam() : route::cpu; }

  /// Of `size` elements. It is often empty.
  static std::pair<long, long> own_part(long size, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<long> cuts{0, size};
    for (int i = 1; i < ranks; ++i)
      cuts.push_back(random() % 3 == 0 ? cuts.back() : static_cast<long>(random() % (size + 1)));
    std::sort(cuts.begin(), cuts.end());
    return {cuts[rank], cuts[rank + 1]};
  }

  template <class T>
  static void check_reductions(const type& of) {
    any_data make(of.size + of.precision, of);
    for (int round = 0; round < 40; ++round) {
      const vectors<real> data = make(round == 0 ? 100'000 : make.between(0, 1 << make.between(0, 12)));
      SCOPED_TRACE(testing::Message() << of.name << ", round " << round << ", rank " << rank);
      const auto part = own_part(static_cast<long>(data.a.size()), round);
      const auto store = [&](const reals& all) {
        return stored_array(via(round), of, {all.begin() + part.first, all.begin() + part.second});
      };
      const stored_array held[] = {store(data.a), store(data.b)};
      const wf::span a(static_cast<const T*>(held[0].view().data()), part.second - part.first);
      const wf::span b(static_cast<const T*>(held[1].view().data()), part.second - part.first);

      oracle::elements expected(of, data.a, data.b);
      const auto expect = [&](reduction kind, const auto& call, long ddof = 0, bool as_double = false) {
        request what(kind, of);
        what.ddof = ddof;
        if (as_double) what.result = float64;
        const answer right = expected.reduce(what);
        if (right.failed == answer::failure::none) {
          EXPECT_EQ(wf::copy_bits<unsigned long>(call()), right.bits) << what.name();
        } else {
          EXPECT_THROW(call(), std::exception) << what.name();
        }
      };
      expect(reduction::sum, [&] { return wf::mpi::sum(world(), a); });
      expect(reduction::dot, [&] { return wf::mpi::dot(world(), a, b); });
      expect(reduction::dot, [&] { return wf::mpi::dot(world(), a, b, wf::as<double>); }, 0, true);
      expect(reduction::mean, [&] { return wf::mpi::mean(world(), a); });
      expect(reduction::var, [&] { return wf::mpi::var(world(), a, wf::ddof(1)); }, 1);
      expect(reduction::std, [&] { return wf::mpi::std(world(), a); });
      expect(reduction::norm_1, [&] { return wf::mpi::norm(world(), a, wf::ord<1>); });
      expect(reduction::norm_2, [&] { return wf::mpi::norm(world(), a); });
      expect(reduction::norm_2, [&] { return wf::mpi::norm(world(), a, wf::as<double>); }, 0, true);
      expect(reduction::norm_inf, [&] { return wf::mpi::norm(world(), a, wf::ord<wf::inf>); });
      expect(reduction::min, [&] { return wf::mpi::min(world(), a); });
      expect(reduction::max, [&] { return wf::mpi::max(world(), a); });
      if constexpr (wf::is_float<T>) expect(reduction::cosine, [&] { return wf::mpi::cosine(world(), a, b); });
    }
  }
};
INSTANTIATE_TEST_SUITE_P(all, over_mpi, testing::Values(route::cpu, route::gpu_waiting), route_test::name);

TEST_P(over_mpi, reductions_have_the_bits_of_one_process) {
  check_reductions<float>(float32);
  check_reductions<double>(float64);
  check_reductions<wf::float16>(float16);
  check_reductions<wf::bfloat16>(bfloat16);
  check_reductions<std::int32_t>(int32);
  check_reductions<std::int64_t>(int64);
}

TEST_P(over_mpi, several_results_travel_together) {
  const vectors<float> data = generator<float>(3).cancelling(5000);
  const auto [begin, end] = own_part(5000, 1);
  placed<float> x(via(0), {data.a.begin() + begin, data.a.begin() + end});
  placed<float> place(via(0), {0});
  const auto [lo, total, hi] =
      wf::mpi::fuse(world(), wf::min_of(x.in()), wf::sum_of(x.in()), wf::var_of(x.in()).into(place.out()),
                    wf::max_of(x.in(), wf::where(x.in() < 0)));
  std::vector<float> negative;
  std::copy_if(data.a.begin(), data.a.end(), std::back_inserter(negative), [](float one) { return one < 0; });
  EXPECT_EQ(exactly(lo), exactly(oracle::min(data.a)));
  EXPECT_EQ(exactly(total), exactly(oracle::sum(data.a)));
  EXPECT_EQ(exactly(hi), exactly(oracle::max(negative)));
  EXPECT_EQ(exactly(place.read()[0]), exactly(static_cast<float>(oracle::reduce(reduction::var, data.a))));
}

/// The coefficients of w on k vectors: by matvec, by an accumulator, and on odd ranks from a matrix that lies by
/// columns.
TEST_P(over_mpi, gram_schmidt_coefficients_are_those_of_one_process) {
  for (const auto& [k, length] : {std::pair(7L, 3001L), {300L, 50L}, {1L, 2L}}) {
    const auto [begin, end] = own_part(length, k);
    const long size = end - begin;
    generator<double> make(k);
    const std::vector<double> w = make.ordinary(length).a;
    std::vector<double> basis(k * size);
    std::vector<double> expected;
    for (long row = 0; row < k; ++row) {
      std::vector<double> v = make.ordinary(length).a;
      if (row % 2 == 1) v[0] -= oracle::dot(v, w) / w[0];  // nearly orthogonal
      expected.push_back(oracle::dot(v, w));
      for (long i = 0; i < size; ++i) basis[rank % 2 == 0 ? row * size + i : i * k + row] = v[begin + i];
    }
    placed<double> held(via(0), basis);
    placed<double> own(via(0), {w.begin() + begin, w.begin() + end});
    const auto matrix =
        rank % 2 == 0 ? wf::matrix(held.in().data(), k, size) : wf::matrix(held.in().data(), size, k).transposed();

    placed<double> found(via(1), std::vector<double>(k));
    wf::mpi::matvec(world(), matrix, own.in(), found.out());
    EXPECT_TRUE(same_elements(found.read(), expected));
    std::vector<double> backwards(k);
    wf::mpi::dot(world(), matrix, own.in(), wf::strided(&backwards.back(), k, -1), wf::axis(1));
    EXPECT_TRUE(same_elements({backwards.rbegin(), backwards.rend()}, expected));
    wf::accumulator<double> dots(k);
    dots.add_dot(matrix, own.in());
    wf::mpi::merge(world(), dots);
    for (long row = 0; row < k; ++row) EXPECT_EQ(exactly(dots[row].result()), exactly(expected[row]));
  }
}

TEST(mpi, a_failure_on_one_rank_throws_on_all_and_the_next_call_works) {
  const std::vector<float> a(3, 1);
  const std::vector<float> b(rank == 0 ? 1 : 3, 1);
  float out = 0;
  if (rank == 0) {
    EXPECT_THROW(static_cast<void>(wf::mpi::dot(world(), a, b)), std::invalid_argument);
    EXPECT_THROW(wf::mpi::matvec(world(), wf::matrix(a.data(), 1, 3), b, wf::span(&out, 1)), std::invalid_argument);
  } else {
    EXPECT_THROW(static_cast<void>(wf::mpi::dot(world(), a, b)), wf::rank_error);
    EXPECT_THROW(wf::mpi::matvec(world(), wf::matrix(a.data(), 1, 3), b, wf::span(&out, 1)), wf::rank_error);
  }
  if (ranks > 1) {
    EXPECT_THROW(static_cast<void>(wf::mpi::var(world(), a, wf::ddof(rank))), std::invalid_argument);
    // These messages would differ in size.
    std::vector<float> results(rank == 0 ? 500 : 1);
    EXPECT_THROW(wf::mpi::matvec(world(), wf::matrix(a.data(), 1, 3), a, results), std::exception);
    wf::accumulator<float> uneven(rank);
    EXPECT_THROW(wf::mpi::merge(world(), uneven), std::invalid_argument);
  }
  wf::status outcome = wf::status::empty;
  wf::mpi::sum(world(), a, &out, &outcome);
  EXPECT_EQ(out, 3 * ranks);
  EXPECT_EQ(outcome, wf::status::ok);
}

TEST(mpi, a_communicator_of_the_callers_own_keeps_to_its_ranks) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(world(), rank % 2, rank, &half);
  EXPECT_EQ(wf::mpi::sum(half, std::vector{1}), (ranks + 1 - rank % 2) / 2);
  MPI_Comm_free(&half);
  MPI_Comm_set_errhandler(world(), MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  EXPECT_THROW(static_cast<void>(wf::mpi::sum(half, std::vector{1})), wf::mpi::error);
}

}  // namespace
}  // namespace support

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &support::rank);
  MPI_Comm_size(MPI_COMM_WORLD, &support::ranks);
  testing::InitGoogleTest(&argc, argv);
  const int failed = RUN_ALL_TESTS();
  MPI_Finalize();
  return failed;
}
