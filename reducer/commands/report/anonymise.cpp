#include "reducer/commands/report/anonymise.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "oracle/base/errors.h"
#include "reducer/commands/report/disguise.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/engine/search/ddmin.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

// Each search leaves the last candidate that failed in result_, and that is the one with the fewest secrets.
class Anonymiser {
 public:
  Anonymiser(const ReportData& plain, const SavedResult& reduced, unsigned jobs, ParserClient& passes,
             const std::stop_token& stop)
      : plain_(plain), reduced_(reduced), passes_(passes), stop_(stop), tester_(plain, reduced, jobs, stop) {}

  Anonymous run() {
    const auto [kernel, words] = self_contained_build();
    result_.input = input_words_of(reduced_);
    result_.input.add_code(kernel);

    const Renamer renamer(fragments_of(kernel), words, read_file(reduced_.folder / result_file::whole_input));
    const Renamer::Secrets kept = needed_secrets(renamer);
    result_.kept = renamer.shown(kept);
    result_.input.allow(renamer.kernel({}) + renamer.text_of(kept));
    for (const auto& [name, stand_in] : renamer.new_names(kept)) result_.names[stand_in] = name;

    if (renamer.changes_numbers(kept)) tester_.measure_again(result_.data);
    if (result_.data.target.check) withhold_data();
    keep_only_public_data(result_, renamer.words(kept), reduced_.result);
    return result_;
  }

 private:
  [[noreturn]] void give_up() const {
    throw UnusableTarget(
        fmt::format("the reduced kernel does not fail on {}, even with only its comments taken out, so no report was "
                    "written. See with `clshrink check` whether {} still fails here at all.",
                    to_string(plain_.target), (reduced_.folder / reduced_.result.kernel_file()).string()));
  }

  // The kernel with its private headers, and the words that its build needs.
  std::pair<std::string, BuildWords> self_contained_build() {
    const BuildWords all = build_words_of(plain_);
    const PastedKernel pasted = with_private_headers(reduced_, all, {}, passes_, stop_);
    const BuildWords needed = needed_words(pasted.text, all);
    result_.warnings = pasted.warnings;

    const std::map<std::size_t, std::string> headers = headers_named_by(needed, reduced_);
    if (headers.empty()) return {pasted.text, needed};
    Argv forced;
    for (const auto& [option, path] : headers) forced.push_back(path);
    const PastedKernel whole = with_private_headers(reduced_, all, forced, passes_, stop_);
    BuildWords others = needed;
    std::erase_if(others, [&](const BuildWord& word) { return word.option && headers.contains(*word.option); });
    if (!fails(whole.text, others, {})) return {pasted.text, needed};
    result_.warnings = whole.warnings;
    return {whole.text, others};
  }

  std::vector<passes::Fragment> fragments_of(const std::string& kernel) {
    auto fragments = passes_.ask(passes::FindNames{kernel, reduced_.parse_options()}, stop_);
    if (!fragments) fragments = passes_.ask(passes::FindNames{kernel, reduced_.parse_options(), false}, stop_);
    if (!fragments) throw BadInput("Clang cannot read the reduced kernel, so it cannot be anonymised.");
    if (plain_.law) keep_size_of_blow_up(*fragments);
    return *fragments;
  }

  // The macros that repeat a blow-up's code are our own, as in "#define COPIES X64". The report's table has them.
  void keep_size_of_blow_up(std::vector<passes::Fragment>& fragments) const {
    using Kind = passes::Fragment::Kind;
    static const RE2 our_macro(R"((COPIES|PROGRAM)_*\d?|X_*\d+)");
    for (std::size_t at = 2; at < fragments.size(); ++at) {
      const bool is_size = fragments[at].kind == Kind::number && fragments[at - 2].text == plain_.law->knob;
      if (is_size || (fragments[at].kind == Kind::other_name && RE2::FullMatch(fragments[at].text, our_macro)))
        fragments[at].kind = Kind::common;
    }
  }

  bool fails(const std::string& kernel, const BuildWords& words, const Names& names) {
    std::optional<ReportData> failing = tester_.failing(kernel, words, names);
    if (failing) result_.data = std::move(*failing);
    return failing.has_value();
  }

  // The fewest of `all` with which the failure shows. Usually that is none, or else some of the `likely`.
  template <class Test>
  std::vector<std::size_t> fewest(std::vector<std::size_t> all, const std::vector<std::size_t>& likely,
                                  Test fails_with) const {
    if (fails_with({})) return {};
    if (!likely.empty() && likely.size() < all.size() && fails_with(likely)) {
      all = likely;
    } else if (all.empty() || !fails_with(all)) {
      give_up();
    }
    return smallest_subset(all,
                           [&](const std::vector<std::size_t>& some) { return !some.empty() && fails_with(some); });
  }

  BuildWords needed_words(const std::string& kernel, const BuildWords& all) {
    std::set<std::size_t> options;
    for (const BuildWord& word : all)
      if (word.option) options.insert(*word.option);
    if (options.empty()) return all;
    const auto only = [&](const std::vector<std::size_t>& kept) {
      BuildWords words = all;
      std::erase_if(words,
                    [&](const BuildWord& word) { return word.option && std::ranges::count(kept, *word.option) == 0; });
      return words;
    };
    return only(fewest({options.begin(), options.end()}, {},
                       [&](const std::vector<std::size_t>& kept) { return fails(kernel, only(kept), {}); }));
  }

  Renamer::Secrets needed_secrets(const Renamer& renamer) {
    // A blow-up may depend on each of its numbers, and take minutes to build. Names are searched to the end.
    constexpr int most_slow_tries = 16;
    int slow_tries = 0;
    Renamer::Secrets last_numbers;
    const auto fails_with = [&](const Renamer::Secrets& kept) {
      const Renamer::Secrets numbers = renamer.numbers_among(kept);
      const bool is_slow = plain_.verdict.cost.wall_time >= slow_build;
      if (is_slow && numbers != last_numbers && ++slow_tries > most_slow_tries) return false;
      if (!fails(renamer.kernel(kept), renamer.words(kept), renamer.new_names(kept))) return false;
      last_numbers = numbers;
      return true;
    };
    Renamer::Secrets kept = fewest(renamer.all(), renamer.numbers_among(renamer.all()), fails_with);
    for (Renamer::Secrets open = kept; !open.empty();) {
      const std::size_t secret = open.back();
      open.pop_back();
      // A failure that needs all of a large table would otherwise take two builds for each entry.
      constexpr int most_tries = 64;
      int tries = 0;
      Renamer::Secrets others = kept;
      std::erase(others, secret);
      const auto do_instead = [&](Renamer::Secrets parts) {
        if (parts.empty() || ++tries > most_tries) return false;
        parts.insert(parts.end(), others.begin(), others.end());
        if (!fails_with(parts)) return false;
        kept = parts;
        return true;
      };
      if (do_instead(renamer.parts_of(secret)))
        std::ranges::copy(smallest_subset(renamer.parts_of(secret), do_instead), std::back_inserter(open));
    }
    if (slow_tries > most_slow_tries)
      result_.warnings.emplace_back(
          "Builds are slow, so not every number was tested. The failure may not need them all.");
    return kept;
  }

  void withhold_data() {
    tester_.clear_data(result_.data);
    if (const std::string held = data_held_by(result_.data); !held.empty())
      result_.kept.push_back("data, of which the failure needs at least a part: " + held);
    for (const oracle::Argument& argument : result_.data.target.check->launch->arguments) {
      for (const std::string& word : result_.input.found_in(argument.bytes)) {
        result_.kept.push_back(fmt::format("the text {}, in the data of {}", word, argument.name));
        result_.input.allow(word);
      }
    }
  }

  const ReportData& plain_;
  const SavedResult& reduced_;
  ParserClient& passes_;
  std::stop_token stop_;
  DisguiseTester tester_;
  Anonymous result_;
};

}  // namespace

Anonymous anonymise(const ReportData& plain, const SavedResult& reduced, unsigned jobs, ParserClient& passes,
                    const std::stop_token& stop) {
  return Anonymiser(plain, reduced, jobs, passes, stop).run();
}

}  // namespace clshrink
