#include "oracle/oclgrind_plugin/contents.h"

namespace clshrink::oracle::plugin {

Contents::Buffer& Contents::buffer_of(const Access& access) {
  const std::size_t index = access.buffer();
  if (index >= buffers_.size() || buffers_[index].cells.size() == 0) renew(access, at_first_);
  return buffers_[index];
}

void Contents::renew(const Access& access, Doubt at_first) {
  if (buffers_.size() <= access.buffer()) buffers_.resize(access.buffer() + 1);
  buffers_[access.buffer()] = {Shadow<Cell>(access.memory->getBuffer(access.address)->size), at_first};
}

Contents::Cell Contents::cell_at(const Buffer& buffer, std::size_t offset) {
  if (const Cell cell = buffer.cells.at(offset); cell.type != 0) return cell;
  const auto after = std::ranges::upper_bound(buffer.never_written, offset, {}, &Stretch::offset);
  if (after != buffer.never_written.begin() && offset < after[-1].offset + after[-1].size)
    return {unbounded, static_cast<std::uint32_t>(after[-1].argument), Why::never_written};
  return {buffer.at_first.error, buffer.at_first.site, buffer.at_first.why};
}

Doubt Contents::load(const Access& access, bool is_float) {
  const Buffer& buffer = buffer_of(access);
  const std::size_t begin = access.offset();
  const Cell first = cell_at(buffer, begin);
  Doubt doubt = first.doubt();
  bool is_whole = (first.type & Mark::size_bits) == access.size && begin % access.size == 0;
  for (std::size_t at = begin; (at += buffer.cells.step_at(at)) < begin + access.size;) {
    const Cell cell = cell_at(buffer, at);
    doubt = worse(doubt, cell.doubt());
    is_whole &= cell.type == first.type;
  }
  if (doubt.is_exact()) return doubt;
  const bool was_float = (first.type & Mark::floating) != 0;
  if (!is_whole || (is_float && !was_float)) return doubt.scrambled();
  doubt.is_in_float = was_float && !is_float;
  return doubt;
}

void Contents::store(const Access& access, bool is_float, Doubt doubt, std::uint8_t alias_type) {
  const bool is_number = access.size <= sizeof(double) && access.offset() % access.size == 0;
  if (!is_number) doubt = doubt.scrambled();
  const unsigned number = access.size | (is_float || doubt.is_in_float ? Mark::floating : 0);
  const Cell stored{doubt.error, doubt.site, doubt.why,
                    static_cast<std::uint8_t>(Mark::written | (is_number ? number : 0)), alias_type};
  records_ += buffer_of(access).cells.change(access.offset(), access.size,
                                             [&](Cell& cell, std::size_t, unsigned) { cell = stored; });
}

void Contents::copy(const Access& to, Contents& source, const Access& from) {
  std::vector<Cell> cells;  // first, since the two ranges may overlap
  const Buffer& origin = source.buffer_of(from);
  const bool by_words = (to.offset() | to.size) % 4 == 0;
  bool needs_bytes = !by_words;
  for (std::size_t at = 0; at < to.size; ++at) {
    Cell cell = cell_at(origin, from.offset() + at);
    const unsigned size = cell.type & Mark::size_bits;
    if (size > 1 && (to.offset() - from.offset()) % size != 0) {
      cell.error = cell.doubt().scrambled().error;
      cell.type = 0;
    }
    cell.type |= Mark::written;
    cell.alias_type = 0;
    needs_bytes |= at % 4 != 0 && (cell.type != cells.back().type || cell.error != cells.back().error);
    cells.push_back(cell);
  }
  Shadow<Cell>& target = buffer_of(to).cells;
  const auto set = [&](Cell& cell, std::size_t offset, unsigned) { cell = cells[offset - to.offset()]; };
  for (std::size_t at = 0, step = needs_bytes ? 1 : 4; at < to.size; at += step)
    records_ += target.change(to.offset() + at, step, set);
}

void Contents::worsen(const Access& access, Doubt doubt, std::uint8_t flags) {
  records_ += buffer_of(access).cells.change(access.offset(), access.size, [&](Cell& cell, std::size_t, unsigned) {
    const Doubt worst = worse(cell.doubt(), doubt);
    cell = {worst.error, worst.site, worst.why, static_cast<std::uint8_t>(cell.type | flags), cell.alias_type};
  });
}

}  // namespace clshrink::oracle::plugin
