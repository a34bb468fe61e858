// The options of nvcc that take a value, or that clshrink has to know. They are from `nvcc --help` of CUDA 13.0, with
// the undocumented ones that pass options to its stages.
#pragma once

#include <string_view>

namespace clshrink::oracle {

struct NvccOption {
  std::string_view name, short_name;  // after two dashes, and after one
  bool has_value = true;
};

// clang-format off
constexpr NvccOption nvcc_options[] = {
    // Macros and headers
    {"define-macro", "D"}, {"undefine-macro", "U"}, {"include-path", "I"}, {"system-include", "isystem"},
    {"pre-include", "include"},
    // Outputs
    {"output-file", "o"}, {"output-directory", "odir"}, {"dependency-output", "MF"}, {"dependency-target-name", "MT"},
    {"generate-dependencies-with-compile", "MD", false}, {"generate-nonsystem-dependencies-with-compile", "MMD", false},
    {"generate-dependency-targets", "MP", false}, {"keep", "keep", false}, {"keep-dir", "keep-dir"},
    {"save-temps", "save-temps", false}, {"objdir-as-tempdir", "objtemp", false}, {"time", "time"},
    {"fdevice-time-trace", "fdevice-time-trace"},
    // Where the build ends
    {"compile", "c", false}, {"device-c", "dc", false}, {"device-w", "dw", false}, {"fatbin", "fatbin", false},
    {"cubin", "cubin", false}, {"ptx", "ptx", false}, {"optix-ir", "optix-ir", false}, {"ltoir", "ltoir", false},
    {"run", "run", false},
    // Options for other programs
    {"compiler-options", "Xcompiler"}, {"linker-options", "Xlinker"}, {"archive-options", "Xarchive"},
    {"ptxas-options", "Xptxas"}, {"nvlink-options", "Xnvlink"}, {"cicc-options", "Xcicc"},
    {"cudafe-options", "Xcudafe"}, {"fatbin-options", "Xfatbin"}, {"nvvm-options", "Xnvvm"}, {"run-args", "run-args"},
    // Architectures
    {"gpu-architecture", "arch"}, {"gpu-code", "code"}, {"generate-code", "gencode"},
    // The rest
    {"options-file", "optf"}, {"x", "x"}, {"std", "std"}, {"optimize", "O"}, {"machine", "m"}, {"library", "l"},
    {"library-path", "L"}, {"compiler-bindir", "ccbin"}, {"archiver-binary", "arbin"}, {"cudart", "cudart"},
    {"cudadevrt", "cudadevrt"}, {"libdevice-directory", "ldir"}, {"target-directory", "target-dir"},
    {"device-debug", "G", false}, {"optimization-info", "opt-info"}, {"Ofast-compile", "Ofc"}, {"dopt", "dopt"},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit"}, {"ftemplate-depth", "ftemplate-depth"},
    {"static-global-template-stub", "static-global-template-stub"},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility"}, {"threads", "t"},
    {"split-compile", "split-compile"}, {"split-compile-extended", "split-compile-extended"},
    {"input-drive-prefix", "idp"}, {"dependency-drive-prefix", "ddp"}, {"drive-prefix", "dp"},
    {"relocatable-device-code", "rdc"}, {"entries", "e"}, {"maxrregcount", "maxrregcount"}, {"ftz", "ftz"},
    {"prec-div", "prec-div"}, {"prec-sqrt", "prec-sqrt"}, {"fmad", "fmad"}, {"default-stream", "default-stream"},
    {"Werror", "Werror"}, {"diag-error", "diag-error"}, {"diag-suppress", "diag-suppress"}, {"diag-warn", "diag-warn"},
    {"host-linker-script", "hls"}, {"brief-diagnostics", "brief-diag"}, {"jump-table-density", "jtd"},
    {"device-stack-protector", "device-stack-protector"}, {"compress-mode", "compress-mode"},
    {"frandom-seed", "frandom-seed"}, {"sanitize", "sanitize"}, {"qpp-config", "qpp-config"}};
// clang-format on

}  // namespace clshrink::oracle
