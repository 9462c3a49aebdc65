// Accumulators from C++, against the oracle: any split, type and view, on either back end or both.
#include "support/checking.hpp"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

template <class T>
wf::strided<const T> part_of(const stored_array& array, long begin, long end) {
  const operand all = array.view();
  return {static_cast<const T*>(all.data()) + begin * all.stride(), end - begin, all.stride()};
}

class accumulators : public route_test {
 protected:
  template <class T, class... Arguments>
  static void add(wf::accumulator<T>& to, const Arguments&... arguments) {
    GetParam() == route::gpu_queued ? to.add(wf::stream{}, arguments...) : to.add(arguments...);
  }

  template <class T, class... Arguments>
  static void add_dot(wf::accumulator<T>& to, const Arguments&... arguments) {
    GetParam() == route::gpu_queued ? to.add_dot(wf::stream{}, arguments...) : to.add_dot(arguments...);
  }

  template <class T>
  static void expect_answers(const type& of, const vectors<real>& data, const wf::accumulator<T>& values,
                             const wf::accumulator<T>& products) {
    oracle::elements expected(of, data.a, data.b);
    const auto expect = [&](reduction kind, const auto& read, long ddof = 0) {
      request what(kind, of);
      what.ddof = ddof;
      const answer right = expected.reduce(what);
      if (right.failed == answer::failure::overflow) {
        EXPECT_THROW(read(), std::overflow_error);
      } else {
        EXPECT_EQ(wf::copy_bits<unsigned long>(read()), right.bits) << what.name();
      }
    };
    expect(reduction::sum, [&] { return values.result(); });
    expect(reduction::dot, [&] { return products.result(); });
    expect(reduction::mean, [&] { return values.mean(); });
    expect(reduction::var, [&] { return values.var(wf::ddof(1)); }, 1);
    expect(reduction::std, [&] { return values.std(); });
    expect(reduction::norm_2, [&] { return values.norm(); });
    EXPECT_EQ(values.count(), data.a.size());
    EXPECT_EQ(products.count(), data.a.size());
  }

  /// Some chunks come from the host, and some go through another accumulator.
  template <class T>
  static void check_splits(const type& of) {
    any_data make(of.size + of.precision, of);
    for (int round = 0; round < 60; ++round) {
      const vectors<real> data = make(round == 0 ? 150'000 : make.between(0, 1 << make.between(0, 13)));
      const auto size = static_cast<int>(data.a.size());
      SCOPED_TRACE(testing::Message() << of.name << ", round " << round << ", " << size << " elements");
      const spacing layout{make.between(0, 3), round % 5 == 4 ? -2 : 1};
      const stored_array a[] = {{GetParam(), of, data.a, layout}, {route::cpu, of, data.a}};
      const stored_array b[] = {{GetParam(), of, data.b, {round % 2, 1}}, {route::cpu, of, data.b}};
      wf::accumulator<T> values[2];
      wf::accumulator<T> products[2];
      for (int begin = 0, end = 0; begin < size; begin = end) {
        end = make.between(begin, size);
        const int to = make.between(0, 1);
        if (make.between(0, 3) == 0) {
          values[to].add(part_of<T>(a[1], begin, end));
          products[to].add_dot(part_of<T>(a[1], begin, end), part_of<T>(b[1], begin, end));
        } else {
          add(values[to], part_of<T>(a[0], begin, end));
          add_dot(products[to], part_of<T>(a[0], begin, end), part_of<T>(b[0], begin, end));
        }
      }
      values[0].merge(values[1]);
      products[0].merge(products[1]);
      expect_answers(of, data, values[0], products[0]);
    }
  }

  /// A rounded result hides most bits of a sum, and a state none. A few elements at a time go digit by digit.
  template <class T>
  static void check_every_spread(const type& of) {
    generator<real> make(7, of);
    for (int spread = 0; spread < 100; spread += spread < 48 ? 1 : 7) {
      const int top = std::min(of.highest, spread % 3 == 0 ? make.between(of.lowest(), of.highest) : 9);
      vectors<real> data = make.spread(spread == 13 || spread == 17 || spread == 19 ? 65536 : 2048, top - spread, top);
      // Nearly all as large as they can be, and of one sign, which fills the bins to the brim.
      const real largest = of.truncate(std::ldexp(2 - 0x1p-60L, top));
      for (std::size_t i = 0; i < data.a.size() && spread % 2 == 1; ++i) {
        if (i % 101 != 100) data.a[i] = data.b[i] = largest;
      }
      const auto size = static_cast<long>(data.a.size());
      const stored_array a[] = {{GetParam(), of, data.a}, {route::cpu, of, data.a}};
      const stored_array b[] = {{GetParam(), of, data.b}, {route::cpu, of, data.b}};
      wf::accumulator<T> whole;
      add(whole, part_of<T>(a[0], 0, size));
      add_dot(whole, part_of<T>(a[0], 0, size), part_of<T>(b[0], 0, size));
      wf::accumulator<T> pieces;
      for (long i = 0; i < size; i += 2) {
        pieces.add(part_of<T>(a[1], i, i + 2));
        pieces.add_dot(part_of<T>(a[1], i, i + 2), part_of<T>(b[1], i, i + 2));
      }
      EXPECT_TRUE(whole.state() == pieces.state()) << of.name << ", from 2^" << top - spread << " to 2^" << top;
      if (size < 65536) continue;
      // With so many rows, one block of a GPU takes the whole of each.
      constexpr long rows = 600;
      const wf::tensor repeated(part_of<T>(a[0], 0, size).data(), {rows, size}, {0, 1});
      wf::accumulator<T> many(rows);
      add(many, repeated);
      add_dot(many, repeated, part_of<T>(b[0], 0, size));
      EXPECT_TRUE(many[rows - 1].state() == pieces.state()) << of.name << ", in rows, up to 2^" << top;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(all, accumulators, route_test::routes(), route_test::name);

TEST_P(accumulators, any_split_of_floats_gives_the_bits_of_one_call) {
  check_splits<float>(float32);
  check_splits<double>(float64);
}

TEST_P(accumulators, every_bit_of_a_sum_is_kept_however_widely_the_terms_range) {
  check_every_spread<float>(float32);
  check_every_spread<double>(float64);
}

#ifndef __CUDACC__  // NVRTC instantiates the same templates
TEST_P(accumulators, so_it_is_for_the_other_types) {
  check_splits<wf::float16>(float16);
  check_splits<wf::bfloat16>(bfloat16);
  check_splits<std::int32_t>(int32);
  check_splits<std::int64_t>(int64);
  check_every_spread<wf::float16>(float16);
  check_every_spread<wf::bfloat16>(bfloat16);
}

TEST_P(accumulators, narrower_types_masks_and_expressions_add_up) {
  placed<wf::float16> halves(GetParam(), {-65504, 0x1p-24, 3});
  placed<std::int64_t> integers(GetParam(), {(1L << 62) + 1, -(1L << 62), 65504});
  placed<float> floats(GetParam(), {NAN, 5, -7, 0.25});
  wf::accumulator<float> total;
  add(total, halves.in());
  add(total, integers.in());
  add(total, floats.in() * 2, wf::where(floats.in() > 0));
  EXPECT_EQ(total.result(wf::as<double>), 14.5 + 0x1p-24);
  EXPECT_EQ(total.count(), 8);
  wf::accumulator<std::int64_t> products;
  add_dot(products, integers.in(), 2, wf::where(integers.in() == 65504));
  EXPECT_EQ(products.result(), 131008);
  EXPECT_EQ(products.count(), 1);
  placed<wf::float16> endless(GetParam(), {-INFINITY});
  add(total, endless.in());
  EXPECT_EQ(total.mean(), -INFINITY);
  EXPECT_EQ(total.norm(), INFINITY);
  EXPECT_TRUE(std::isnan(total.var()));
}
#endif

TEST_P(accumulators, each_cell_takes_its_own_row) {
  for (const auto& [cells, length] : {std::pair(5, 3), {3, 20'000}, {37, 101}, {9, 4100}, {2, 0}, {0, 7}}) {
    const vectors<float> data = generator<float>(cells).cancelling(static_cast<std::size_t>(cells) * length);
    const std::vector<float> vector(data.b.begin(), data.b.begin() + (cells > 0 ? length : 0));
    placed<float> a(GetParam(), data.a);
    placed<float> w(GetParam(), cells > 0 ? vector : std::vector<float>(length));
    wf::accumulator<float> dots(cells);
    wf::accumulator<float> columns(cells);
    for (int twice = 0; twice < 2; ++twice) {
      add_dot(dots, wf::matrix(a.in().data(), cells, length), w.in());
      add(columns, wf::matrix(a.in().data(), length, cells), wf::axis(0));
    }
    for (long cell = 0; cell < cells; ++cell) {
      const std::vector<float> row(data.a.begin() + cell * length, data.a.begin() + (cell + 1) * length);
      std::vector<float> column(2L * length);
      for (long i = 0; i < 2L * length; ++i) column[i] = data.a[i % length * cells + cell];
      vectors<float> twice{row, vector};
      twice.a.insert(twice.a.end(), row.begin(), row.end());
      twice.b.insert(twice.b.end(), vector.begin(), vector.end());
      EXPECT_EQ(exactly(dots[cell].result()), exactly(oracle::dot(twice.a, twice.b)));
      EXPECT_EQ(exactly(columns[cell].std()), exactly(static_cast<float>(oracle::reduce(reduction::std, column))));
    }
  }
}

TEST_P(accumulators, cells_count_in_the_order_of_the_shape_however_the_data_lies) {
  std::vector<float> values(24);
  std::iota(values.begin(), values.end(), 0.0F);
  placed<float> x(GetParam(), values);
  wf::accumulator<float> total(std::vector<long>{2, 3});
  add(total, wf::tensor(x.in().data(), {4, 3, 2}).transposed(), wf::axis(2));
  for (int cell = 0; cell < 6; ++cell) EXPECT_EQ(total[cell].result(), 36 + 4 * (cell / 3 + cell % 3 * 2));
}

TEST_P(accumulators, a_copy_or_a_cleared_one_goes_its_own_way) {
  placed<float> x(GetParam(), {1, 2, 3});
  wf::accumulator<float> total;
  add(total, x.in());
  wf::accumulator<float> copy = total;
  total.merge(total);
  EXPECT_EQ(total.result(), 12);
  total.clear();
  EXPECT_EQ(total.count(), 0);
  add(total, x.in());
  add(copy, x.in());
  EXPECT_EQ(total.result(), 6);
  EXPECT_EQ(copy.result(), 12);
}

}  // namespace
}  // namespace support
