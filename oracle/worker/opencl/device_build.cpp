// A build through the ICD loader. It goes on to the binary and the kernels, where some drivers generate their code.
#include <cstdio>

#include "oracle/worker/opencl/launch.h"
#include "oracle/worker/opencl/opencl.h"

namespace clshrink::worker {
namespace {

// One for the life of the process: a context can cost far more than a build.
const Context& context_on(const Message& request) {
  static Context context;
  if (context.id != nullptr) return context;
  enter_stage("context");
  const Device device = choose_device(request);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(device.platform), 0};
  cl_int status = CL_SUCCESS;
  cl_context id = CL(clCreateContext)(properties, 1, &device.id, nullptr, nullptr, &status);
  check(status);
  context = {id, device.id};
  return context;
}

Owned<cl_program> create_program(const Context& context, const Message& request, const std::string& source) {
  if (request.has("spirv")) {
    if (query_text(CL(clGetDeviceInfo), context.device, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
      throw Unavailable{"this device does not take SPIR-V."};
    const std::string spirv = request.text("spirv");
    return create(CL(clCreateProgramWithIL), context.id, spirv.data(), spirv.size());
  }
  const char* text = source.c_str();
  const std::size_t size = source.size();
  return create(CL(clCreateProgramWithSource), context.id, 1, &text, &size);
}

void print_log_and_check(const Context& context, cl_program program, cl_int status) {
  die_if_crashed(status);
  if (program != nullptr) {
    const std::string log = query_text(CL(clGetProgramBuildInfo), program, context.device, CL_PROGRAM_BUILD_LOG);
    if (!log.empty()) std::printf("%s\n", log.c_str());
  }
  check(status);
}

std::vector<std::string> units_of(const std::string& source) {
  std::vector<std::string> units;
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + unit_separator.size()) {
    end = source.find(unit_separator, begin);
    units.push_back(source.substr(begin, end - begin) + (end == std::string::npos ? "" : "\n"));
  }
  return units;
}

Owned<cl_program> build_program(const Context& context, const Message& request) {
  const std::string keep_arguments = request.has("launch") ? " -cl-kernel-arg-info" : "";
  const std::string options = request.text("options") + keep_arguments;
  if (!request.has("link_options")) {
    enter_stage("build");
    Owned<cl_program> program = create_program(context, request, request.text("source"));
    print_log_and_check(context, program.get(),
                        CL(clBuildProgram)(program.get(), 1, &context.device, options.c_str(), nullptr, nullptr));
    return program;
  }

  enter_stage("compile");
  std::vector<Owned<cl_program>> owners;
  std::vector<cl_program> units;
  cl_int status = CL_SUCCESS;
  for (const std::string& source : units_of(request.text("source"))) {
    cl_program unit = units.emplace_back(owners.emplace_back(create_program(context, request, source)).get());
    status = CL(clCompileProgram)(unit, 1, &context.device, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr);
    print_log_and_check(context, unit, status);
  }

  enter_stage("link");
  const auto link = [&](const std::string& link_options) {
    return Owned<cl_program>(CL(clLinkProgram)(context.id, 1, &context.device, link_options.c_str(),
                                               static_cast<cl_uint>(units.size()), units.data(), nullptr, nullptr,
                                               &status));
  };
  // PoCL wants the flag here too, and other drivers refuse it.
  Owned<cl_program> linked = link(request.text("link_options") + keep_arguments);
  if (status == CL_INVALID_LINKER_OPTIONS && !keep_arguments.empty()) linked = link(request.text("link_options"));
  print_log_and_check(context, linked.get(), status);
  return linked;
}

std::vector<Owned<cl_kernel>> create_kernels(cl_program program) {
  enter_stage("kernel");
  cl_uint count = 0;
  check(CL(clCreateKernelsInProgram)(program, 0, nullptr, &count));
  std::vector<cl_kernel> ids(count);
  if (count > 0) check(CL(clCreateKernelsInProgram)(program, count, ids.data(), nullptr));
  return {ids.begin(), ids.end()};
}

}  // namespace

Message build_on_device(const Message& request) {
  const Context& context = context_on(request);
  const Owned<cl_program> program = build_program(context, request);

  if (request.has("run")) return run(context, program.get(), Message::decode(request.shared("run")));

  enter_stage("binary");
  std::size_t size = 0;
  check(CL(clGetProgramInfo)(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));

  if (request.text("link_options").find("-create-library") != std::string::npos) return {};
  const auto kernels = create_kernels(program.get());
  if (request.has("launch")) launch(context, kernels, Message::decode(request.text("launch")));
  return {};
}

}  // namespace clshrink::worker
