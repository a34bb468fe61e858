// Our end of clshrink-passes.
#pragma once

#include <optional>
#include <stop_token>

#include "oracle/client/process.h"
#include "passes/protocol/requests.h"
#include "passes/protocol/wire.h"

namespace clshrink {

class ParserClient {
 public:
  ParserClient();
  virtual ~ParserClient() = default;

  // Nothing if Clang crashed, hung or ran away with the memory. Throws Interrupted.
  template <class Request>
  std::optional<typename Request::Reply> ask(Request request, const std::stop_token& stop = {}) {
    auto reply = exchange(std::move(request), stop);
    if (!reply) return std::nullopt;
    return passes::decode<typename Request::Reply>(std::move(*reply));
  }

  // For a caller to which no answer is the same as an empty one.
  template <class Request>
  typename Request::Reply ask_or_empty(Request request, const std::stop_token& stop = {}) {
    return ask(std::move(request), stop).value_or(typename Request::Reply{});
  }

  Bytes peak_memory() const { return peak_memory_; }

 protected:
  // Virtual, since no kernel crashes one pass on demand, and a test must.
  virtual std::optional<std::string> exchange(const passes::Request& request, const std::stop_token& stop);

 private:
  oracle::Server server_;
  Bytes peak_memory_;
};

}  // namespace clshrink
