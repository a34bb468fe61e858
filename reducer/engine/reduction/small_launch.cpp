#include "reducer/engine/reduction/small_launch.h"

#include <algorithm>
#include <deque>

namespace clshrink {
namespace {

using oracle::LaunchData;

bool try_change(LaunchData& launch, const LaunchTest& fails, const std::function<void(LaunchData&)>& change) {
  LaunchData changed = launch;
  change(changed);
  if (!fails(changed)) return false;
  launch = std::move(changed);
  return true;
}

void keep_first_bytes(oracle::Argument& argument, std::uint64_t size) {
  argument.bytes.resize(size);
  std::erase_if(argument.unset, [&](const oracle::ByteRange& range) { return range.offset >= size; });
  for (oracle::ByteRange& range : argument.unset) range.size = std::min(range.size, size - range.offset);
}

// Keeps the first half of an image's width, height or depth.
void halve_image(LaunchData& launch, std::size_t index, std::uint64_t oracle::Image::* side) {
  oracle::Argument& argument = launch.arguments[index];
  const oracle::Image whole = *argument.image;
  oracle::Image& half = *argument.image;
  half.*side /= 2;
  std::string pixels;
  for (std::uint64_t z = 0; z < half.depth; ++z)
    for (std::uint64_t y = 0; y < half.height; ++y)
      pixels.append(argument.bytes, (z * whole.height + y) * whole.width * argument.element_size,
                    half.width * argument.element_size);
  keep_first_bytes(argument, pixels.size());
  argument.bytes = std::move(pixels);
  for (oracle::Argument& other : launch.arguments)
    if (other.same_as == index) other.image = half;
}

void crop_image(LaunchData& launch, std::size_t index, const LaunchTest& fails) {
  for (const auto side : {&oracle::Image::depth, &oracle::Image::height, &oracle::Image::width}) {
    const auto halve = [&](LaunchData& changed) { halve_image(changed, index, side); };
    // An array or a 3D image may be refused with a single layer, and the test then says no.
    while ((*launch.arguments[index].image).*side > 1 && try_change(launch, fails, halve)) {
    }
  }
}

// Also in the sub-buffers that share these bytes.
void clear_bytes(LaunchData& launch, std::size_t index, std::uint64_t begin, std::uint64_t size) {
  launch.arguments[index].bytes.replace(begin, size, size, '\0');
  const std::optional<oracle::SubBuffer> own = launch.arguments[index].sub_buffer;
  for (oracle::Argument& other : launch.arguments) {
    if (!own || !other.sub_buffer || other.sub_buffer->parent != own->parent) continue;
    const std::uint64_t start = other.sub_buffer->offset, from = std::max(own->offset + begin, start),
                        to = std::min(own->offset + begin + size, start + other.bytes.size());
    if (from < to) other.bytes.replace(from - start, to - from, to - from, '\0');
  }
}

void shorten_buffer(LaunchData& launch, std::size_t index, const LaunchTest& fails) {
  const std::uint64_t element = launch.arguments[index].element_size;
  const auto elements = [&] { return launch.arguments[index].bytes.size() / element; };
  const auto try_length = [&](std::uint64_t length) {
    const auto shorten = [&](LaunchData& changed) { keep_first_bytes(changed.arguments[index], length * element); };
    return length > 0 && length < elements() && try_change(launch, fails, shorten);
  };
  try_length(launch.work_items());
  while (try_length(elements() / 2)) {
  }
}

// One field in all elements. A kernel that copies a whole struct reads even the fields that it does not use.
void clear_fields(LaunchData& launch, std::size_t index, const LaunchTest& fails, int max_tries) {
  const oracle::Argument argument = launch.arguments[index];
  for (std::size_t at = 0; argument.fields.size() > 1 && at < argument.fields.size() && max_tries > 0; ++at) {
    const std::uint64_t begin = argument.fields[at].offset;
    const std::uint64_t end = at + 1 < argument.fields.size() ? argument.fields[at + 1].offset : argument.element_size;
    LaunchData changed = launch;
    for (std::uint64_t element = 0; element + end <= argument.bytes.size(); element += argument.element_size)
      clear_bytes(changed, index, element + begin, end - begin);
    if (changed.arguments[index].bytes == launch.arguments[index].bytes) continue;
    --max_tries;
    if (fails(changed)) launch = std::move(changed);
  }
}

// The whole of it, then halves, and so on.
void clear_data(LaunchData& launch, std::size_t index, const LaunchTest& fails, int max_tries) {
  const std::uint64_t element = std::min<std::uint64_t>(launch.arguments[index].element_size, sizeof(float));
  std::deque<std::pair<std::size_t, std::size_t>> parts{{0, launch.arguments[index].bytes.size()}};
  for (int tries = 0; !parts.empty() && tries < max_tries; parts.pop_front()) {
    const std::size_t begin = parts.front().first, size = parts.front().second;
    if (is_all_zeros(std::string_view(launch.arguments[index].bytes).substr(begin, size))) continue;
    ++tries;
    const auto clear = [&](LaunchData& changed) { clear_bytes(changed, index, begin, size); };
    if (const std::size_t half = size / element / 2 * element; !try_change(launch, fails, clear) && half > 0)
      parts.insert(parts.end(), {{begin, half}, {begin + half, size - half}});
  }
}

}  // namespace

LaunchData with_fewer_groups(LaunchData launch, const LaunchTest& fails) {
  for (std::size_t axis = 0; axis < launch.global_size.size(); ++axis) {
    const std::uint64_t group = launch.local_size.empty() ? 1 : launch.local_size[axis];
    for (std::uint64_t groups = 1; groups * group < launch.global_size[axis]; groups *= 2)
      try_change(launch, fails, [&](LaunchData& changed) { changed.global_size[axis] = groups * group; });
  }
  return launch;
}

LaunchData without_unread_bytes(LaunchData launch, const std::vector<std::vector<oracle::ByteRange>>& reads) {
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    oracle::Argument& argument = launch.arguments[index];
    if (argument.kind == "value") continue;
    std::string kept(argument.bytes.size(), '\0');
    for (const auto& [offset, size] : reads.at(index)) kept.replace(offset, size, argument.bytes, offset, size);
    argument.bytes = std::move(kept);
  }
  return launch;
}

LaunchData smallest_launch(LaunchData launch, const LaunchTest& fails, int tries) {
  launch = with_fewer_groups(std::move(launch), fails);
  for (std::size_t axis = 0; axis < launch.local_size.size(); ++axis) {
    const auto halve = [&](LaunchData& changed) { changed.local_size[axis] /= 2, changed.global_size[axis] /= 2; };
    while (launch.local_size[axis] % 2 == 0 && try_change(launch, fails, halve)) {
    }
  }
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    if (launch.arguments[index].kind == "buffer") shorten_buffer(launch, index, fails);
    if (launch.arguments[index].image && !launch.arguments[index].same_as) crop_image(launch, index, fails);
    clear_data(launch, index, fails, tries);
    clear_fields(launch, index, fails, tries);
  }
  return launch;
}

}  // namespace clshrink
