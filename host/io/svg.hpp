// Draws SVG pictures. Lengths are pixels from the top left corner, and any text stays text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace ranvier::svg {

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

inline constexpr std::string_view kInk = "#222222";
inline constexpr std::string_view kGrey = "#777777";
inline constexpr std::string_view kFaint = "#e4e4e4";

// Colours that stay apart for colour-blind readers. They repeat after ten.
std::string_view colour(std::size_t index);

struct Style {
  std::string_view stroke = "none";
  std::string_view fill = "none";
  double width = 1;
  double opacity = 1;
  bool dashed = false;
};

enum class Anchor : std::uint8_t { kStart, kMiddle, kEnd };

struct Font {
  double size = 12;
  Anchor anchor = Anchor::kStart;
  std::string_view colour = kInk;
  bool bold = false;
  bool upward = false;  // turned to read from bottom to top
};

// Enough for most texts, since the viewer chooses the typeface.
double textWidth(std::string_view text, double size);

// As it must stand in XML or HTML.
std::string escaped(std::string_view text);

// The text, or as much of it as fits with an ellipsis.
std::string shortened(std::string_view text, double size, double width);

class Picture {
 public:
  Picture(double width, double height) : width_(width), height_(height) {}

  void line(Point from, Point to, const Style& style);
  void rectangle(Box box, const Style& style, double cornerRadius = 0);
  void circle(Point centre, double radius, const Style& style);
  void polyline(std::span<const Point> points, const Style& style);
  void curve(Point from, Point control, Point to, const Style& style);
  void curve(Point from, Point firstControl, Point secondControl, Point to, const Style& style);
  void path(std::string_view commands, const Style& style);

  // A filled triangle at `tip` that points away from `from`.
  void arrowhead(Point from, Point tip, double length, std::string_view fill);

  // `at` is at half the height of the letters.
  void text(Point at, std::string_view text, const Font& font = {});

  std::string document() const;
  void save(const std::filesystem::path& file) const;

 private:
  void shape(std::string_view opening, const Style& style);

  double width_;
  double height_;
  std::string body_;
};

}  // namespace ranvier::svg
