#include <array>
#include <nlohmann/json.hpp>

#include "oracle/compilers/command.h"
#include "oracle/compilers/device.h"
#include "oracle/compilers/nvrtc.h"
#include "oracle/compilers/ocloc.h"
#include "oracle/compilers/script.h"

namespace clshrink::oracle {
namespace {

// A kind has two static functions, parse() and from_json(), as CompilerKind describes them.
template <class Kind>
constexpr CompilerKind row(const char* name, const char* value_name, const char* help) {
  return {name, value_name, help,
          [](const std::string& value, const std::filesystem::path& folder) {
            return AnyCompiler(Kind::parse(value, folder));
          },
          [](const nlohmann::json& stored) { return AnyCompiler(Kind::from_json(stored)); }};
}

constexpr std::array table{
    row<Device>("device", "NAME",
                "An OpenCL device, by index or part of its name. Default: the first GPU, else the first device"),
    row<Ocloc>("ocloc", "DEVICE", "Intel's GPU compiler, for a device such as skl or dg2. It needs no GPU"),
    row<Nvrtc>("nvrtc", "ARCH",
               "NVIDIA's run-time compiler for CUDA, for an architecture such as sm_90. It needs no GPU. "
               "Name expressions may follow: 'sm_90;scale<float>'"),
    row<Command>("command", "'CC {options} {}'", "Any offline compiler. {} is the kernel's file. No shell is used"),
    row<Script>("test", "SCRIPT",
                "Your own test script, as for C-Reduce. It exits with 0 if the kernel in its working directory fails"),
};

}  // namespace

std::span<const CompilerKind> compiler_kinds() { return table; }

AnyCompiler::AnyCompiler() : AnyCompiler(Device()) {}

}  // namespace clshrink::oracle
