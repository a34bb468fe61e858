#include <cairo.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>

#include "reducer/commands/report/formats.h"

namespace clshrink {
namespace {

// From 0 to a round number, in about five round steps.
struct Axis {
  Axis(double largest, double from, double to) : from(from), to(to) {
    const double power = std::pow(10, std::floor(std::log10(largest / 5)));
    step = power * (largest <= 12 * power ? 2 : largest <= 30 * power ? 5 : 10);
    steps = static_cast<int>(std::ceil(1.05 * largest / step));
  }
  double place_of(double value) const { return from + (to - from) * value / (step * steps); }

  double from, to, step = 1;  // the first two are in pixels
  int steps = 1;
};

class Canvas {
 public:
  static constexpr int width = 760, height = 420;

  Canvas() {
    cairo_set_source_rgb(pen(), 1, 1, 1);
    cairo_paint(pen());
    cairo_select_font_face(pen(), "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen(), 14);
  }

  cairo_t* pen() const { return pen_.get(); }

  void line(double x, double y, double end_x, double end_y) const {
    cairo_move_to(pen(), x, y);
    cairo_line_to(pen(), end_x, end_y);
    cairo_stroke(pen());
  }

  // `align` is 0 for the left end at x, and 1 for the right end.
  void label(double x, double y, double align, const std::string& text) const {
    cairo_text_extents_t size;
    cairo_text_extents(pen(), text.c_str(), &size);
    cairo_set_source_rgb(pen(), 0.15, 0.17, 0.2);
    cairo_move_to(pen(), x - align * size.x_advance, y);
    cairo_show_text(pen(), text.c_str());
    cairo_new_path(pen());
  }

  std::string png() const {
    const auto append = [](void* file, const unsigned char* bytes, unsigned size) {
      static_cast<std::string*>(file)->append(bytes, bytes + size);
      return CAIRO_STATUS_SUCCESS;
    };
    std::string file;
    cairo_surface_write_to_png_stream(surface_.get(), append, &file);
    return file;
  }

 private:
  std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface_{
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height), &cairo_surface_destroy};
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> pen_{cairo_create(surface_.get()), &cairo_destroy};
};

void draw_grid(const Canvas& canvas, const Axis& across, const Axis& up) {
  for (int step = 0; step <= up.steps; ++step) {
    const double y = up.place_of(step * up.step);
    cairo_set_source_rgb(canvas.pen(), 0.88, 0.89, 0.91);
    canvas.line(across.from, y, across.to, y);
    canvas.label(across.from - 8, y + 5, 1, fmt::format("{:g}", step * up.step));
  }
  for (int step = 0; step <= across.steps; ++step)
    canvas.label(across.place_of(step * across.step), up.from + 22, 0.5, fmt::format("{:g}", step * across.step));
}

}  // namespace

std::string plot_of(const GrowthLaw& law) {
  const auto value_of = [&](const Cost& cost) {
    return amount_of(law.resource(), cost) / (law.is_of_memory ? 1 << 20 : 1);
  };
  double most_copies = 5, highest = 1;
  for (const GrowthLaw::Row& row : law.rows) {
    most_copies = std::max(most_copies, static_cast<double>(row.copies));
    highest = std::max(highest, value_of(row.cost));
  }
  const Canvas canvas;
  const Axis across(most_copies + 1, 70, Canvas::width - 30), up(highest, Canvas::height - 60, 50);
  draw_grid(canvas, across, up);
  canvas.label(20, 28, 0, law.is_of_memory ? "Memory for the build, in MB" : "CPU time for the build, in seconds");
  canvas.label((across.from + across.to) / 2, Canvas::height - 12, 0.5, fmt::format("The size ({})", law.knob));

  double last_x = across.from, last_y = up.place_of(value_of(law.empty_cost));
  for (const GrowthLaw::Row& row : law.rows) {
    const double x = across.place_of(static_cast<double>(row.copies)), y = up.place_of(value_of(row.cost));
    cairo_set_source_rgb(canvas.pen(), 0.04, 0.36, 0.77);
    canvas.line(std::exchange(last_x, x), std::exchange(last_y, y), x, y);
    cairo_arc(canvas.pen(), x, y, 4.5, 0, 2 * std::numbers::pi);
    cairo_fill(canvas.pen());
    if (row.failed) canvas.label(x - 10, y - 6, 1, "stopped here");
  }
  return canvas.png();
}

}  // namespace clshrink
