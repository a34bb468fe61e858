#include "oracle/oclgrind_plugin/images.h"

#include "oracle/oclgrind_plugin/arithmetic.h"

namespace clshrink::oracle::plugin {
namespace {

const oclgrind::Image& image_of(const Step& step) {
  return *reinterpret_cast<const oclgrind::Image*>(step.value(0).getPointer());
}

// How far the coordinates lie inside the image, in pixels from its first and last centre.
double margin_of(const cl_image_desc& shape, const oclgrind::TypedValue& coordinates, bool has_floats,
                 bool is_normalised) {
  const bool is_1d_array = shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const std::size_t extents[] = {
      shape.image_width, is_1d_array ? shape.image_array_size : shape.image_height,
      shape.image_type == CL_MEM_OBJECT_IMAGE3D ? shape.image_depth : shape.image_array_size};
  double margin = unbounded;
  for (unsigned axis = 0; axis < std::min(coordinates.num, 3U); ++axis) {
    const auto extent = static_cast<double>(extents[axis]);
    const double at = has_floats ? coordinates.getFloat(axis) * (is_normalised ? extent : 1)
                                 : static_cast<double>(coordinates.getSInt(axis));
    margin = std::isfinite(at) ? std::min({margin, std::floor(at), extent - 1 - std::floor(at)}) : -unbounded;
  }
  return margin;
}

// The largest value of a normalised channel. 0 for other channels.
double scale_of(cl_channel_type type) {
  const std::map<cl_channel_type, double> scales{
      {CL_UNORM_INT8, 255}, {CL_SNORM_INT8, 127}, {CL_UNORM_INT16, 65535}, {CL_SNORM_INT16, 32767}};
  return scales.contains(type) ? scales.at(type) : 0;
}

unsigned size_of_channel(cl_channel_type type) {
  if (type == CL_FLOAT || type == CL_SIGNED_INT32 || type == CL_UNSIGNED_INT32) return 4;
  return type == CL_UNORM_INT8 || type == CL_SNORM_INT8 || type == CL_SIGNED_INT8 || type == CL_UNSIGNED_INT8 ? 1 : 2;
}

// The lane of the colour that each channel holds.
std::string_view lanes_of(cl_channel_order order) {
  if (order == CL_BGRA) return "2103";
  if (order == CL_ARGB) return "3012";
  return order == CL_A ? "3" : order == CL_RA ? "03" : "0123";
}

// The end of the names of the built-ins that suit these channels.
const char* suffix_for(cl_channel_type type) {
  if (type == CL_SIGNED_INT8 || type == CL_SIGNED_INT16 || type == CL_SIGNED_INT32) return "i";
  return type == CL_UNSIGNED_INT8 || type == CL_UNSIGNED_INT16 || type == CL_UNSIGNED_INT32 ? "ui" : "f";
}

void call_if_valid(oclgrind::WorkItem* item, const llvm::CallInst* call, const std::string& name,
                   const std::string& overload, oclgrind::TypedValue& result, void* original) {
  const auto& image = *reinterpret_cast<const oclgrind::Image*>(item->getOperand(call->getArgOperand(0)).getPointer());
  const bool is_write = name.starts_with("write");
  const std::string suitable =
      std::string(is_write ? "write_image" : "read_image") + suffix_for(image.format.image_channel_data_type);
  if (name != suitable)
    return item->m_context->logError((name + " on an image whose channels need " + suitable).c_str());
  if (is_write && margin_of(image.desc, item->getOperand(call->getArgOperand(1)), false, false) < 0)
    return item->m_context->logError("a write outside an image");
  const auto& built_in = *static_cast<const oclgrind::BuiltinFunction*>(original);
  built_in.func(item, call, name, overload, result, built_in.op);
}

}  // namespace

void guard_image_built_ins() {
  static oclgrind::BuiltinFunctionMap originals;
  for (auto& [name, built_in] : oclgrind::workItemBuiltins) {
    if (is_among(name, "read_image* write_image*"))
      built_in = {call_if_valid, &originals.try_emplace(name, built_in).first->second};
  }
}

void follow_image_read(const Step& step, Doubt pixels, Findings& findings) {
  const unsigned coordinates = step.site.operands.size() > 2 ? 2 : 1;
  const std::uint64_t sampler =
      coordinates == 2 ? reinterpret_cast<const llvm::ConstantInt*>(step.value(1).getPointer())->getZExtValue() : 0;
  const bool is_normalised = (sampler & CLK_NORMALIZED_COORDS_TRUE) != 0,
             is_linear = (sampler & CLK_FILTER_LINEAR) != 0;
  const bool has_floats = step.site.operands[coordinates].is_float;
  const std::uint64_t addressing = sampler & CLK_ADDRESS_MASK;
  const double margin = margin_of(image_of(step).desc, step.value(coordinates), has_floats, is_normalised);
  const bool is_undefined = (addressing == CLK_ADDRESS_NONE && (margin < 0 || is_linear)) || margin < -0x1p24 ||
                            (addressing >= CLK_ADDRESS_REPEAT && !is_normalised) ||
                            (!has_floats && (is_normalised || is_linear)) || (is_linear && !step.site.result.is_float);
  if (is_undefined) return void(std::ranges::fill(step.out(), step.fresh(Why::bad_operand)));

  // The standard sets no precision for these. Texture units usually place a coordinate to 1/256 of a pixel.
  const bool is_inexact = is_normalised || is_linear;
  if (is_inexact)
    findings.unvouched("the precision of a sampler that filters or has normalised coordinates", step.site.index);
  const Slot slot = step.site.operands[coordinates];
  const std::vector<Doubt> given(step.in(coordinates).begin(), step.in(coordinates).end());
  std::vector<Doubt> registers(step.site.result.lanes + 1 + slot.lanes);
  Site site = step.site;  // with registers of its own, since constant coordinates have none
  site.result.first = 0;
  for (Slot& operand : site.operands) operand.first = site.result.lanes;
  site.operands[coordinates].first = site.result.lanes + 1;
  const Step varied{step.item, site, step.result, registers.data()};
  const double pixel = is_normalised ? 1.0 / static_cast<double>(image_of(step).desc.image_width) : 1;
  bool may_skip_pixels = false;
  for (unsigned axis = 0; axis < std::min(slot.lanes, 3U); ++axis) {
    varied.in(coordinates)[axis] = worse(given[axis], step.fresh(Why::rounding, is_inexact ? pixel / 256 : 0));
    may_skip_pixels |= given[axis].error > pixel;
  }
  vary_operands(varied, true);

  const bool is_rounded = is_linear || scale_of(image_of(step).format.image_channel_data_type) > 0;
  for (unsigned lane = 0; lane < step.result.num; ++lane) {
    Doubt doubt = may_skip_pixels ? step.worst().scrambled() : varied.out()[lane];
    const double rounding = is_rounded ? (is_linear ? 8192 : 3) * ulp_of(step.result.getFloat(lane), sizeof(float)) : 0;
    if (rounding > 0) doubt = worse(doubt, step.fresh(Why::rounding, rounding)).with_error(doubt.error + rounding);
    step.out()[lane] = worse(pixels.scrambled(), doubt);
  }
}

void follow_image_write(const Step& step, const Access& pixel, Contents& contents) {
  const cl_image_format& format = image_of(step).format;
  const cl_channel_type type = format.image_channel_data_type;
  const unsigned size = size_of_channel(type);
  for (unsigned channel = 0; channel < pixel.size / size; ++channel) {
    const unsigned lane = lanes_of(format.image_channel_order)[channel] - '0';
    Doubt doubt = operand_doubt(step, 2, lane);
    const double scale = scale_of(type);
    // A device may round a channel either way.
    if (scale > 0 || type == CL_HALF_FLOAT) {
      const double number = step.real(2, lane);
      const double error =
          scale > 0 ? (std::isnan(number) ? unbounded : doubt.error * scale + 1) : doubt.error + ulp_of(number, size);
      doubt = (doubt.is_exact() ? step.fresh(Why::rounding) : doubt).with_error(error);
    }
    contents.store({pixel.memory, pixel.address + std::size_t{channel} * size, size},
                   type == CL_FLOAT || type == CL_HALF_FLOAT, doubt);
  }
}

}  // namespace clshrink::oracle::plugin
