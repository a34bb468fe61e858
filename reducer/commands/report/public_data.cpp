// The part of a disguised failure that a report may tell.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/compilers/command_options.h"
#include "oracle/compilers/script.h"
#include "reducer/commands/report/anonymise.h"
#include "reducer/commands/report/public_words.h"
#include "reducer/commands/report/scrubber.h"

namespace clshrink {
namespace {

const RE2 running_pass(R"(Running pass '([^'\n]*)')");

// A wrapper may add definitions of its own, and a compiler may quote its command line.
std::string without_definitions(std::string text) {
  static const RE2 definition(R"((^|[\s,='"])(?:-[DUI]|--(?:un)?define-macro[= ])\s*(?:"[^"]*"|'[^']*'|[^\s"';|&])+)");
  RE2::GlobalReplace(&text, definition, R"(\1...)");
  return text;
}

bool is_public_module(const std::string& name) {
  return oracle::is_known_compiler(name) || is_public_tool(name) || is_public_library(name);
}

bool is_public_symbol(const std::string& symbol) {
  return symbol.starts_with("llvm::") || symbol.starts_with("clang::") || has_only_ordinary_words(symbol);
}

// The numbers and formats of a launch, as the host program has them.
std::string figures_of(const oracle::Target& target, const oracle::Verdict& verdict) {
  std::vector<std::uint64_t> numbers;
  Argv formats;
  const auto add = [&](const std::vector<std::uint64_t>& more) { std::ranges::copy(more, back_inserter(numbers)); };
  if (target.launch) {
    for (const auto& sizes : {target.launch->global_size, target.launch->local_size}) add(sizes);
    for (const auto& [name, bytes] : target.launch->argument_bytes) add({bytes});
  }
  if (target.check) {
    const oracle::LaunchData& launch = *target.check->launch;
    for (const auto& sizes : {launch.global_size, launch.local_size, launch.global_offset}) add(sizes);
    for (const oracle::Argument& argument : launch.arguments) {
      add({argument.size + argument.bytes.size()});
      if (const auto& image = argument.image) {
        add({image->width, image->height, image->depth});
        formats.insert(formats.end(), {boost::to_upper_copy(image->type), image->order, image->channel_type});
      }
      if (const auto& sampler = argument.sampler) formats.insert(formats.end(), {sampler->addressing, sampler->filter});
      if (const auto& part = argument.sub_buffer) add({part->offset, part->offset + argument.bytes.size()});
    }
  }
  const oracle::Mismatch wrong = verdict.mismatch.value_or(oracle::Mismatch{});
  const std::string index = wrong.element.substr(std::min(wrong.element.find('['), wrong.element.size()));
  return fmt::format("{} {} {} {} {} {} {}", fmt::join(numbers, " "), fmt::join(formats, " "), wrong.offset,
                     wrong.count, index.substr(0, index.find(']')), wrong.expected, wrong.actual);
}

class PublicData {
 public:
  PublicData(Anonymous& anonymous, const Result& result)
      : anonymous_(anonymous), given_(std::move(anonymous.data)), scrubber_(result) {}

  // The writers of the report see only this. It is built field by field, so that a new field of ReportData or of a
  // target stays out of an anonymous report until it is added here.
  void build(const BuildWords& words) {
    const ReportData with_words = with_build_words(given_, public_words_of(words), {});
    ReportData& data = anonymous_.data = {.kernel = given_.kernel,
                                          .options = with_words.options,
                                          .target = public_target(with_words.target),
                                          .limits = given_.limits,
                                          .empty_cost = given_.empty_cost,
                                          .input_cost = given_.input_cost,
                                          .was_input_stopped = given_.was_input_stopped,
                                          .law = given_.law,
                                          .likeness = given_.likeness,
                                          .compared_part = given_.compared_part,
                                          .rate = given_.rate};
    list_build(data);
    if (is_driver()) {
      for (const std::string& frame : given_.verdict.stack) anonymous_.input.allow(frame);
    } else {
      hide_private_code();
    }
    data.facts = public_facts(data.target);
    data.verdict = public_verdict();
    for (const auto& [heading, lines] : given_.diagnosis) {
      Topic& topic = data.diagnosis.emplace_back(Topic{heading});
      for (const std::string& line : lines)
        topic.lines.push_back(anonymous_.input.redact(scrubber_.prose(without_definitions(line))));
    }
    if (!data.diagnosis.empty()) anonymous_.kept.emplace_back("the diagnosis, without your functions, files and lines");
    for (const auto& [name, stand_in] : scrubber_.hidden_names()) anonymous_.names[stand_in] = name;
    for (const auto& [path, stand_in] : scrubber_.files()) {
      anonymous_.names[stand_in] = path;
      anonymous_.warnings.push_back(
          fmt::format("The report's steps say {} in place of {}. The vendor needs a copy of it.", stand_in, path));
    }
  }

 private:
  using PartKind = BuildWord::Part::Kind;

  // All of a driver's stack is its vendor's. A command may run the user's own programs and plug-ins.
  bool is_driver() const { return given_.target.compiler->traits().has_driver; }

  std::string scrubbed(const std::string& text) const {
    return anonymous_.input.redact(scrubber_.text(without_definitions(text)));
  }

  static bool is_public_path(const std::string& path) { return is_system_path(path) && has_only_ordinary_words(path); }

  std::string public_file(const BuildWord::Part& part) {
    const std::string name = file_name_in(part.text);
    if (oracle::is_known_compiler(name) || (is_public_tool(name) && (name == part.text || is_system_path(part.text))))
      return name;
    // After a launcher such as timeout, any word may be the program.
    if (part.kind == PartKind::program || (part.text.starts_with("./") && name == part.text.substr(2)))
      return "./" + scrubber_.hide_file(part.text);
    return is_public_path(part.text) ? part.text : scrubber_.hide_file(part.text);
  }

  BuildWords public_words_of(const BuildWords& given) {
    const auto is_private_file = [](const BuildWord::Part& part) {
      return part.kind == PartKind::file && !is_public_path(part.text);
    };
    BuildWords words;
    for (BuildWord word : given) {
      if (word.place == BuildWord::Place::variable && std::ranges::any_of(word.parts, is_private_file)) {
        anonymous_.warnings.push_back(
            fmt::format("{} holds a path, and is left out. The failure may depend on it.", word.variable));
        continue;
      }
      for (BuildWord::Part& part : word.parts) {
        if (part.kind == PartKind::for_launcher) part.text.clear();
        if (part.kind == PartKind::file || part.kind == PartKind::program) part.text = public_file(part);
      }
      words.push_back(word);
    }
    return words;
  }

  static oracle::Target public_target(const oracle::Target& given) {
    oracle::Target target{.compiler = given.is_script() ? oracle::Script("script") : given.compiler,
                          .environment = given.environment,
                          .link_options = given.link_options,
                          .launch = given.launch,
                          .extension = given.extension,
                          .kernel_name = "kernel" + language_of(given).extension()};
    if (given.check) target.check.emplace().launch = given.check->launch;
    return target;
  }

  void list(const std::string& label, const std::string& text) {
    anonymous_.kept.push_back(label + text);
    anonymous_.input.allow(text);
  }

  // What is left of these is public, or the failure needs it.
  void list_build(const ReportData& data) {
    const oracle::Target& target = data.target;
    if (!data.command().empty()) {
      list("the command: ", shell_quote(data.command()));
    } else if (!data.options.empty()) {
      list("the options: ", to_string(data.options));
    }
    if (target.link_options && !target.link_options->empty())
      list("the link options: ", shell_quote(*target.link_options));
    for (const auto& [name, value] : target.environment) list("the variable ", fmt::format("{}={}", name, value));
    if (target.launch || target.check) anonymous_.kept.emplace_back("the sizes of the launch and of its buffers");
    anonymous_.input.allow(figures_of(target, given_.verdict));
    anonymous_.input.allow(to_string(data.options));
    if (data.law)
      for (const GrowthLaw::Row& row : data.law->rows)
        anonymous_.input.allow(fmt::format("-D{}={}", data.law->knob, row.setting));
  }

  void hide_private_code() {
    static const RE2 in_module(R"((.*?)\+0x[0-9a-f]+(?: \((.*)\))?)");
    const oracle::Verdict& verdict = given_.verdict;
    if (!is_public_stage()) scrubber_.hide_name(verdict.stage, "program");
    for (const auto* frames : {&verdict.stack, &verdict.signature.frames, &verdict.signature.hot_spot}) {
      for (const std::string& frame : *frames) {
        std::string module, symbol = frame;
        if (RE2::FullMatch(frame, in_module, &module, &symbol) && !is_public_module(module))
          scrubber_.hide_name(module, "program");
        if (!is_public_module(symbol) && !is_public_symbol(symbol)) scrubber_.hide_name(symbol, "function");
      }
    }
    for (const std::string& pass : matches_in(verdict.log, running_pass))
      if (!has_only_ordinary_words(pass)) scrubber_.hide_name(pass, "pass");
    if (given_.target.is_script() || !scrubber_.files().empty() || !scrubber_.hidden_names().empty())
      distrust_names_in(verdict.message);
  }

  // The user's own program may have written the message, and may name others: as its speaker, or as in acme-opt.
  void distrust_names_in(const std::string& message) {
    static const RE2 name(R"((^\w+:|\w+(?:[-_.]\w+)+))"), letters("([A-Za-z]+)");
    for (const std::string& found : matches_in(message, name)) {
      if (found.find("_Z") != std::string::npos) continue;
      for (const std::string& word : matches_in(found, letters)) anonymous_.input.add_text(word);
    }
  }

  // Unless stages are followed, the name is one of our own.
  bool is_public_stage() const {
    const std::string& stage = given_.verdict.stage;
    return !given_.target.follows_stages || stage.empty() || stage == "build" || is_public_module(stage);
  }

  oracle::DeviceInfo public_facts(const oracle::Target& target) {
    oracle::DeviceInfo facts;
    for (const auto& [name, value] : given_.facts) {
      if (!is_driver() && name.starts_with("library_") && !is_public_module(value.substr(0, value.find(' ')))) continue;
      facts[name] = scrubber_.prose(!is_driver() && name == "compiler_version" ? public_version(value) : value);
    }
    if (!is_driver()) facts["compiler"] = to_string(target);
    std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
    for (const auto& [name, value] : facts) anonymous_.input.allow(fmt::format("{} {}", name, value));
    anonymous_.kept.emplace_back("the names and versions of the device, the compiler and the system");
    return facts;
  }

  // It is the verdict of the disguised kernel, so the compiler could quote little of the user's.
  oracle::Verdict public_verdict() {
    const oracle::Verdict& given = given_.verdict;
    const auto all_scrubbed = [&](std::vector<std::string> texts) {
      for (std::string& text : texts) text = scrubbed(text);
      return texts;
    };
    oracle::Verdict verdict{.outcome = given.outcome,
                            .signature = {.outcome = given.signature.outcome,
                                          .message = given.matched ? "" : scrubbed(given.signature.message),
                                          .frames = all_scrubbed(given.signature.frames),
                                          .hot_spot = all_scrubbed(given.signature.hot_spot)},
                            .stage = is_public_stage() ? given.stage : "",
                            .message = scrubbed(given.message),
                            .stack = all_scrubbed(given.stack),
                            .shows_bug = given.shows_bug,
                            .was_killed = given.was_killed,
                            .over_limit = given.over_limit,
                            .matched = given.matched,
                            .cost = given.cost,
                            .hot_share = given.hot_share,
                            .mismatch = given.mismatch,
                            .has_harmless_race = given.has_harmless_race};
    // A log can hold anything, so only its lines of known kinds stay.
    verdict.log = verdict.message + '\n';
    for (const std::string& pass : matches_in(given.log, running_pass))
      verdict.log += fmt::format("Running pass '{}'\n", scrubbed(pass));
    for (const std::string& frame : verdict.stack) verdict.log += "  " + frame + '\n';

    anonymous_.kept.push_back("the failure's message: " + verdict.message);
    if (!verdict.stack.empty() || !verdict.signature.hot_spot.empty())
      anonymous_.kept.emplace_back("the names of the compiler's libraries and functions in its stack");
    if (given_.input_cost) anonymous_.kept.emplace_back("the time and memory that your kernel takes to build");
    return verdict;
  }

  Anonymous& anonymous_;
  const ReportData given_;
  Scrubber scrubber_;
};

}  // namespace

void keep_only_public_data(Anonymous& anonymous, const BuildWords& words, const Result& result) {
  PublicData(anonymous, result).build(words);
}

std::string public_version(const std::string& version) {
  static const RE2 maker("(?i)clang|llvm|cuda|nvcc|hip version|ocloc|intel|spir|gcc|g\\+\\+");
  return RE2::PartialMatch(version, maker) ? only_ordinary_words(version) : "";
}

}  // namespace clshrink
