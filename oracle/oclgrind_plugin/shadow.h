// A record beside each part of a buffer. Only the pages that are touched take memory, and a page has one record for
// each word until the kernel uses its bytes singly.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace clshrink::oracle::plugin {

template <class Cell>
class Shadow {
 public:
  static constexpr std::size_t page_size = 256;
  struct Page {
    std::vector<Cell> cells;
    unsigned grain = 4;
  };

  Shadow() = default;
  explicit Shadow(std::size_t size) : size_(size), pages_((size + page_size - 1) / page_size) {}

  std::size_t size() const { return size_; }
  const std::vector<Page>& pages() const { return pages_; }

  Cell at(std::size_t offset) const {
    const Page& page = pages_[offset / page_size];
    return page.cells.empty() ? Cell() : page.cells[offset % page_size / page.grain];
  }

  // The distance from `offset` to the next record.
  unsigned step_at(std::size_t offset) const { return pages_[offset / page_size].grain == 1 ? 1 : 4 - offset % 4; }

  // Calls `visit` with each record of the range, its offset and its size. Returns the number of new records.
  std::size_t change(std::size_t offset, std::size_t size, const auto& visit) {
    std::size_t added = 0;
    const unsigned grain = (offset | size) % 4 == 0 ? 4 : 1;
    for (const std::size_t end = offset + size; offset < end;) {
      Page& page = pages_[offset / page_size];
      if (page.cells.empty() || page.grain > grain) added += refine(page, offset / page_size, grain);
      visit(page.cells[offset % page_size / page.grain], offset, page.grain);
      offset += page.grain;
    }
    return added;
  }

 private:
  std::size_t refine(Page& page, std::size_t index, unsigned grain) const {
    std::vector<Cell> cells((std::min(page_size, size_ - index * page_size) + grain - 1) / grain);
    for (std::size_t at = 0; !page.cells.empty() && at < cells.size(); ++at) cells[at] = page.cells[at / page.grain];
    page = {std::move(cells), grain};
    return page.cells.size();
  }

  std::size_t size_ = 0;
  std::vector<Page> pages_;
};

}  // namespace clshrink::oracle::plugin
