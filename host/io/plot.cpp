#include "io/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ranvier::svg {
namespace {

constexpr double kFontSize = 12;
constexpr double kLineHeight = 18;
constexpr double kWidestLabel = 180;

// 1, 2 or 5 times a power of ten.
double roundStep(double atLeast) {
  const double power = std::pow(10, std::floor(std::log10(atLeast)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= atLeast) return factor * power;
  }
  return 10 * power;
}

// Fills in the ticks that the axis leaves open, and returns its ends.
std::pair<double, double> settle(Axis& axis, std::span<const Point> data, double Point::* coordinate,
                                 double mostSteps) {
  const auto [lowest, highest] = std::ranges::minmax_element(data, {}, coordinate);
  double least = axis.least.value_or(data.empty() ? 0 : (*lowest).*coordinate);
  double most = axis.most.value_or(data.empty() ? 1 : (*highest).*coordinate);
  if (!(most > least)) most = least + std::max(1.0, std::fabs(least) / 10);
  if (!axis.ticks.empty()) return {least, most};

  constexpr double kSlack = 1e-9;  // so that 0.3 counts as three steps of 0.1
  const double step = std::max(roundStep((most - least) / std::max(mostSteps, 2.0)), axis.whole ? 1.0 : 0.0);
  if (!axis.least) least = std::floor(least / step + kSlack) * step;
  if (!axis.most) most = std::ceil(most / step - kSlack) * step;
  const auto last = static_cast<std::int64_t>(std::floor(most / step + kSlack));
  for (auto count = static_cast<std::int64_t>(std::ceil(least / step - kSlack)); count <= last; ++count) {
    const double value = static_cast<double>(count) * step;
    axis.ticks.push_back({value, fmt::format("{:.10g}", value)});
  }
  return {least, most};
}

void drawLegend(Picture& picture, Box box, std::span<const Series> all) {
  auto left = std::ranges::count_if(all, [](const Series& series) { return !series.name.empty(); });
  double y = box.top + kLineHeight / 2;
  for (const Series& series : all) {
    if (series.name.empty()) continue;
    if (left > 1 && y + kLineHeight > box.top + box.height) {
      return picture.text({box.left, y}, fmt::format("and {} more", left), {.colour = kGrey});
    }
    picture.line({box.left, y}, {box.left + 20, y}, series.style);
    picture.text({box.left + 26, y}, shortened(series.name, kFontSize, kWidestLabel));
    y += kLineHeight;
    --left;
  }
}

}  // namespace

Frame::Frame(Picture& picture, Box box, const std::string& title, Axis x, Axis y, std::span<const Point> data) {
  inside_.top = box.top + (title.empty() ? 12 : 34);
  inside_.height = box.top + box.height - inside_.top - (x.label.empty() ? 26 : 44);
  std::tie(least_.y, most_.y) = settle(y, data, &Point::y, inside_.height / 36);
  double labelWidth = 30;  // a least width lines up plots that stand above each other
  for (const Tick& tick : y.ticks) labelWidth = std::clamp(textWidth(tick.label, kFontSize), labelWidth, kWidestLabel);
  inside_.left = box.left + labelWidth + (y.label.empty() ? 12 : 30);
  inside_.width = box.left + box.width - inside_.left - 16;
  std::tie(least_.x, most_.x) = settle(x, data, &Point::x, inside_.width / 56);

  const double bottom = inside_.top + inside_.height;
  for (const Tick& tick : x.ticks) {
    const double place = at({tick.value, 0}).x;
    picture.line({place, inside_.top}, {place, bottom}, {.stroke = kFaint});
    picture.text({place, bottom + 13}, tick.label, {.anchor = Anchor::kMiddle});
  }
  for (const Tick& tick : y.ticks) {
    const double place = at({0, tick.value}).y;
    picture.line({inside_.left, place}, {inside_.left + inside_.width, place}, {.stroke = kFaint});
    picture.text({inside_.left - 6, place}, shortened(tick.label, kFontSize, kWidestLabel), {.anchor = Anchor::kEnd});
  }
  picture.rectangle(inside_, {.stroke = kGrey});
  if (!title.empty()) {
    picture.text({inside_.left, box.top + 18}, shortened(title, 14, inside_.width), {.size = 14, .bold = true});
  }
  if (!x.label.empty()) {
    picture.text({inside_.left + inside_.width / 2, bottom + 32}, x.label, {.anchor = Anchor::kMiddle});
  }
  if (!y.label.empty()) {
    picture.text({box.left + 14, inside_.top + inside_.height / 2}, y.label,
                 {.anchor = Anchor::kMiddle, .upward = true});
  }
}

Point Frame::at(Point value) const {
  return {inside_.left + inside_.width * (value.x - least_.x) / (most_.x - least_.x),
          inside_.top + inside_.height * (most_.y - value.y) / (most_.y - least_.y)};
}

void draw(Picture& picture, Box box, const LinePlot& plot) {
  std::vector<Point> data;
  double legendWidth = 0;
  for (const Series& series : plot.series) {
    data.insert(data.end(), series.points.begin(), series.points.end());
    if (series.name.empty()) continue;
    legendWidth = std::max(legendWidth, 36 + std::min(textWidth(series.name, kFontSize), kWidestLabel));
  }
  box.width -= legendWidth;
  const Frame frame(picture, box, plot.title, plot.x, plot.y, data);
  for (const Series& series : plot.series) {
    std::vector<Point> places = series.points;
    for (Point& place : places) place = frame.at(place);
    picture.polyline(places, series.style);
    if (!series.markers) continue;
    for (const Point& place : places) picture.circle(place, 3, {.fill = series.style.stroke});
  }
  drawLegend(picture, {box.left + box.width, frame.inside().top, legendWidth, frame.inside().height}, plot.series);
}

Picture draw(const LinePlot& plot) {
  constexpr Box kPage{0, 0, 720, 420};
  Picture picture(kPage.width, kPage.height);
  draw(picture, kPage, plot);
  return picture;
}

}  // namespace ranvier::svg
