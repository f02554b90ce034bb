// Plots in an SVG picture: axes with ticks, lines and a legend.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/svg.hpp"

namespace ranvier::svg {

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  std::string label{};
  std::optional<double> least{};  // without these, round numbers that hold the data
  std::optional<double> most{};
  std::vector<Tick> ticks{};  // without any, round numbers
  bool whole = false;         // no ticks between whole numbers
};

// Draws a title, two axes and a grid within a box, and then says where a value lies.
class Frame {
 public:
  // `data` need only reach as far as the values do.
  Frame(Picture& picture, Box box, const std::string& title, Axis x, Axis y, std::span<const Point> data = {});

  Point at(Point value) const;
  Box inside() const { return inside_; }

 private:
  Point least_;
  Point most_;
  Box inside_;
};

struct Series {
  std::string name{};  // empty: not in the legend
  std::vector<Point> points{};
  Style style{.stroke = kInk, .width = 2};
  bool markers = false;
};

struct LinePlot {
  std::string title{};
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
};

// The legend stands to the right, within the box.
void draw(Picture& picture, Box box, const LinePlot& plot);

// A picture of one plot.
Picture draw(const LinePlot& plot);

}  // namespace ranvier::svg
