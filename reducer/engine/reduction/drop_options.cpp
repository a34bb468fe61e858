// Tries without all build options at once, then without the definitions, and then without each option.
#include "oracle/compilers/command_options.h"
#include "reducer/engine/reduction/strategies.h"

namespace clshrink {

Rest drop_options(Reduction& reduction) {
  reduction.reporter.show("trying fewer options");
  BuildOptions needed = reduction.tester.options();
  std::set<std::string> tried{to_string(needed)};
  const auto try_with = [&](BuildOptions fewer) {
    if (tried.insert(to_string(fewer)).second &&
        reduction.tester.try_variant(reduction.best.saved_text(), fewer, reduction.stop))
      reduction.result().needed_options = needed = std::move(fewer);
  };
  try_with({});
  BuildOptions without_macros = needed;
  std::erase_if(without_macros, std::mem_fn(&BuildOption::is_about_a_macro));
  try_with(without_macros);
  // A flag goes together with its value.
  for (const oracle::CommandOption& option : oracle::read_command(words_of(reduction.tester.options()))) {
    BuildOptions fewer = needed;
    const auto dropped = std::ranges::search(fewer, options_from(option.words));
    fewer.erase(dropped.begin(), dropped.end());
    try_with(fewer);
  }
  return Rest::needed;
}

}  // namespace clshrink
