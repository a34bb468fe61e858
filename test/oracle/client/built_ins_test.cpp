// The reference against PoCL, on the integer, conversion, common and relational built-ins at their edge values.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <random>

#include "oracle/comparison.h"
#include "oracle/compilers/device.h"
#include "oracle/numbers.h"
#include "oracle/oclgrind.h"
#include "test/oracle/builds.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

const Argv scalar_types{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"};
const Argv vector_widths{"", "2", "3", "4", "8", "16"};

bool is_real_type(const std::string& type) { return type == "float" || type == "double"; }

// The operands a, b and c have the type and the width, and s and t are scalars with s <= t.
Argv calls_for(const std::string& type, const std::string& width) {
  Argv calls{"min(a, b)",         "max(a, b)",      "min(a, s)",
             "max(a, s)",         "clamp(a, s, t)", "clamp(a, min(b, c), max(b, c))",
             "bitselect(a, b, c)"};
  const auto add = [&](const Argv& names, const char* operands) {
    for (const std::string& name : names) calls.push_back(name + operands);
  };
  if (is_real_type(type)) {
    add({"degrees", "radians", "sign", "isnormal", "isfinite", "isinf", "isnan", "signbit", "fabs", "floor", "ceil",
         "rint", "round", "trunc"},
        "(a)");
    add({"step", "fmin", "fmax", "copysign", "isless", "isequal", "isnotequal", "islessgreater", "isordered"},
        "(a, b)");
    add({"step(s, a)", "fmin(a, s)", "fmax(a, s)", "mix(a, b, (T)0.25)", "smoothstep((T)-3, (T)200, a)", "ldexp(a, 3)",
         fmt::format("select(a, b, as_{}{}(c))", type == "float" ? "int" : "long", width)},
        "");
  } else {
    add({"abs", "clz", "popcount"}, "(a)");
    add({"abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"}, "(a, b)");
    add({"mad_hi", "mad_sat", "select"}, "(a, b, c)");
    if (!type.starts_with('u')) add({"any", "all"}, "(a)");
    if (type.ends_with("int")) add({"mul24(a >> 8, b >> 8)", "mad24(a >> 8, b >> 8, c)"}, "");
    if (!type.ends_with("long"))
      calls.push_back(fmt::format("upsample(a, as_{}{}{}(b))", type.starts_with('u') ? "" : "u", type, width));
  }
  for (const std::string& to : scalar_types) {
    // Without _sat, a float must be in range.
    const char* in_range = !is_real_type(type) || is_real_type(to) ? "a"
                           : to.starts_with('u')                   ? "fmin(fmax(a, (T)0), (T)126.5)"
                                                                   : "fmin(fmax(a, (T)-126.5), (T)126.5)";
    for (const char* rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
      calls.push_back(fmt::format("convert_{}{}{}({})", to, width, rounding, in_range));
      if (!is_real_type(to)) calls.push_back(fmt::format("convert_{}{}_sat{}(a)", to, width, rounding));
    }
  }
  return calls;
}

template <class Number>
std::string edge_values(std::size_t count) {
  using Range = std::numeric_limits<Number>;
  std::vector<Number> edges{0, 1, 2, 7, Range::max(), Range::lowest(), Range::min(), static_cast<Number>(-1)};
  for (const int power : {7, 8, 15, 16, 24, 31, 32, 53, 62, 63}) {
    for (const std::int64_t step : {-1, 0, 1}) {
      const std::uint64_t near = (std::uint64_t{1} << power) + step;
      edges.insert(edges.end(), {static_cast<Number>(near), static_cast<Number>(static_cast<std::int64_t>(-near))});
    }
  }
  if constexpr (std::is_floating_point_v<Number>) {
    for (const Number size : {Number(0), Number(0.5), Number(1.5), Number(2.5), Number(2.75), Number(0.1),
                              Number(0x1p64), Range::infinity(), Range::quiet_NaN(), Range::denorm_min()})
      edges.insert(edges.end(), {size, -size});
  }
  std::mt19937 random(1);
  std::vector<Number> numbers;
  while (numbers.size() < count)
    numbers.push_back(edges[numbers.size() < edges.size() ? numbers.size() : random() % edges.size()]);
  return {reinterpret_cast<const char*>(numbers.data()), count * sizeof(Number)};
}

void compare_with_pocl(Oclgrind& oclgrind, Oracle& pocl, const std::string& type, const std::string& width) {
  constexpr std::size_t items = 128, slot = 128;
  const Argv calls = calls_for(type, width);
  const auto operand = [&](std::size_t first) {
    return width.empty() ? fmt::format("in[i + {}]", first) : fmt::format("vload{}(i + {}, in)", width, first);
  };
  std::string source = fmt::format(
      "typedef {} T;\nkernel void k(global const T *in, global uchar *out) {{\n  size_t i = get_global_id(0);\n"
      "  {}{} a = {}, b = {}, c = {};\n  T s = min(in[i], in[i + 7]), t = max(in[i], in[i + 7]);\n",
      type, type, width, operand(0), operand(items), operand(2 * items));
  for (std::size_t at = 0; at < calls.size(); ++at)
    source +=
        fmt::format("  *(global __typeof__({0}) *)(out + {1} + {2} * i) = {0};\n", calls[at], at * items * slot, slot);
  LaunchData launch{"k", {items}, {1}};
  launch.arguments = {{"in", "buffer"}, {"out", "buffer", std::string(calls.size() * items * slot, '\0')}};
  launch.arguments[1].fields = {{0, "uchar"}};
  with_scalar_type(type,
                   [&]<class Number>(Number) { launch.arguments[0].bytes = edge_values<Number>(3 * items * 16); });

  const Build build{source + "}\n", parse_options("-cl-opt-disable -w"), ample, false};
  const Simulation reference = oclgrind.run(build, launch, {60s});
  const oracle::Run device = pocl.run(build, launch, {60s});
  INFO(type << width << reference.verdict.log << device.verdict.log);
  REQUIRE(reference.verdict.message + device.verdict.message + reference.seen.undefined.text == "");
  for (std::vector<std::string> found = device.buffers;;) {
    const auto wrong = compare_buffers(launch, reference.buffers, found, {reference.seen, 0.0}).wrong;
    if (!wrong) break;
    const std::size_t call = wrong->offset / slot / items;
    FAIL_CHECK(calls[call] << " in work-item " << wrong->offset / slot % items << ": " << to_string(*wrong));
    found[1].replace(call * items * slot, items * slot, reference.buffers[1], call * items * slot, items * slot);
  }
}

}  // namespace

TEST_CASE("the reference's built-ins agree with PoCL's, for each type at one width") {
  if (skipped_without_oclgrind()) return;
  Oclgrind oclgrind;
  Oracle pocl({Device{"pocl"}});
  for (std::size_t at = 0; at < scalar_types.size(); ++at)
    compare_with_pocl(oclgrind, pocl, scalar_types[at], vector_widths[(at + 5) % vector_widths.size()]);
}

TEST_CASE("every overload of the reference's built-ins agrees with PoCL's", "[.long]") {
  if (skipped_without_oclgrind()) return;
  Oclgrind oclgrind;
  Oracle pocl({Device{"pocl"}});
  for (const std::string& type : scalar_types)
    for (const std::string& width : vector_widths) compare_with_pocl(oclgrind, pocl, type, width);
}

}  // namespace clshrink::test
