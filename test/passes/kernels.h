// Kernels from text and back, for tests that use the passes in their own process.
#pragma once

#include <set>
#include <string>

#include "passes/edit/draft.h"
#include "passes/protocol/requests.h"

namespace clshrink::test {

inline passes::Kernel kernel_of(const std::string& text) {
  const passes::Source source{.files = {{"/kernel.cl", text}}, .text = text};
  return prepare_kernel(passes::Prepare{source, {}, passes::Preparation::tokens}).kernel;
}

// CUDA without its toolkit.
inline const passes::Options cuda_options{.extension = ".cu",
                                          .command = {.standard = "20", .reads_toolkit_headers = false}};

inline passes::Kernel cuda_kernel_of(const std::string& text) {
  return split_angle_brackets(passes::SplitAngleBrackets{kernel_of(text), cuda_options});
}

// The tokens with one space between them, so that layout does not count.
inline std::string spaced(const passes::Kernel& kernel) {
  std::string text;
  for (const passes::Token& token : kernel.tokens) text += (text.empty() ? "" : " ") + token.text;
  return text;
}
inline std::string spaced(const std::string& text) { return spaced(kernel_of(text)); }

inline passes::Faults faults_of(const passes::Kernel& kernel, const passes::Dialect& dialect = {}) {
  return validate(passes::Validate{render(kernel), dialect}).faults;
}

inline passes::Analysis analysis_of(const passes::Kernel& kernel, const passes::Dialect& dialect = {}) {
  return analyse(passes::Analyse{render(kernel), dialect});
}

// With the passes that work on single tokens too.
inline passes::Analysis cuda_analysis_of(const passes::Kernel& kernel) {
  return analyse(passes::Analyse{render(kernel), passes::Dialect{cuda_options}, passes::Granularity::tokens});
}

}  // namespace clshrink::test
